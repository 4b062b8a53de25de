"""`nsmt annotate` as a method of recovery, so that it is scored beside those that are trained."""

from collections.abc import Sequence

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.recovery.empties import Empty
from nsmt_assets.recovery.methods import Example, Method
from nsmt_assets.recovery.writing_in import dropped_subjects


class Judged(Method):
    def train(self, examples: Sequence[Example]) -> None:
        """It learns nothing from a study."""

    def recover(self, sentences: Sequence[Sentence]) -> list[list[Empty]]:
        lines, alone = [sentence.text for sentence in sentences], [None] * len(sentences)
        found = dropped_subjects(lines, Parser(self.language), alone, trees=sentences)
        return [[subject.empty for subject in own] for own in found]

"""Recovery by the scorer's detector. It knows which clauses lack a subject but not where one would
stand, so a CRF over the gaps learns that."""

from collections.abc import Iterator, Sequence

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.recovery.crf import Crf, Features
from nsmt_assets.recovery.nodes import nodes
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.detection.detector import detector_for


def _found(clause: Clause) -> list[str]:
    probability = round(
        4 * clause.probabilities.get(SubjectKind.NULL, clause.kind == SubjectKind.NULL)
    )
    return [f"kind={clause.kind}", f"chance={probability}"]


class DetectorCrf(Crf):
    def _each(self, sentences: Sequence[Sentence]) -> Iterator[Features]:
        detected = detector_for(self.language).clauses(sentences)
        for sentence, clauses in zip(sentences, detected, strict=True):
            of_word = {word: c for c in clauses for word in (c.verb, c.predicate)}
            features = self._features(sentence)
            for gap, (own, node) in enumerate(zip(features, nodes(sentence), strict=True)):
                following = next((c for c in clauses if c.verb.index >= gap), None)
                opens = bool(node and node.subtree()[0].index == gap)
                for name, clause in (("own", node and of_word.get(node)), ("next", following)):
                    found = _found(clause) if clause else ["none"]
                    own += [f"{name} {opens} {gap == 0} {part}" for part in found]
            yield features

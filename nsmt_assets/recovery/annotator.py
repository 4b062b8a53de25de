"""Restoring empty categories from the source alone, with the models in a folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.files import read_stamped, write_json
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.progress import Report
from nsmt_assets.recovery import pronoun_choice
from nsmt_assets.recovery.empties import DROPPED, Empty
from nsmt_assets.recovery.methods import ANY, BEST, JUDGE, load_method
from nsmt_assets.recovery.writing_in import dropped_subjects
from nsmt_assets.subjects.detection.detector import Documents, stretches
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.languages.registry import rules_for

_FORMAT = 1
"""Of a folder of models. It stands for the features that each was trained on too: those of `crf`,
`detected` and `pronoun_choice`. A change in any of them needs a new format."""
_SENTENCES_AT_ONCE = 5000


def save_index(folder: Path, methods: Sequence[str], best: Mapping[str, str]) -> None:
    write_json(
        folder / "recovery.json", {"format": _FORMAT, "methods": list(methods), "best": best}
    )


class Annotator:
    def __init__(self, folder: Path | None, parser: Parser, chosen: Mapping[str, str]) -> None:
        """`chosen` names a method by category, or under "any"; by default the best.

        `folder` is None unless they need models.
        """
        self.folder, self.parser, self.methods = folder, parser, {DROPPED: JUDGE}
        if folder is None:
            return
        stored = read_stamped(folder / "recovery.json", _FORMAT)
        for name in set(chosen.values()) - {BEST, JUDGE, *stored["methods"]}:
            raise NsmtError(unknown("trained recovery method", name, stored["methods"]))
        named = {c: chosen.get(c, chosen.get(ANY, BEST)) for c in stored["best"]}
        self.methods = {c: stored["best"][c] if name == BEST else name for c, name in named.items()}

    @property
    def reads_context(self) -> bool:
        return self.methods.get(DROPPED) == JUDGE

    def annotate(
        self,
        lines: Sequence[str],
        documents: Documents | None = None,
        speakers: Sequence[str | None] = (),
        report: Report = lambda message: None,
    ) -> list[list[Empty]]:
        """Only the judge reads the documents and the speakers."""
        documents = documents if documents and self.reads_context else [None] * len(lines)
        found: list[list[Empty]] = []
        for rows in stretches(documents, _SENTENCES_AT_ONCE):
            if rows.start:
                report(f"annotated {rows.start:,} of {len(lines):,} sentences")
            found += self._annotate(lines[rows], documents[rows], speakers[rows])
        return found

    def _annotate(
        self, lines: Sequence[str], documents: Documents, speakers: Sequence[str | None]
    ) -> list[list[Empty]]:
        merged: list[list[Empty]] = [[] for _ in lines]
        if self.reads_context:
            subjects = dropped_subjects(lines, self.parser, documents, speakers)
            merged = [[subject.empty for subject in own] for own in subjects]
        if self.folder is None:
            return merged
        sentences = parse_source(lines, self.parser)
        for name in sorted(set(self.methods.values()) - {JUDGE}):
            recovered = load_method(name, self.folder, self.parser.language).recover(sentences)
            for sentence, own, empties in zip(sentences, merged, recovered, strict=True):
                own += [
                    e for e in empties if sentence.words and self.methods.get(e.category) == name
                ]
        ordered = [sorted(own, key=lambda e: (e.offset, e.role != "subject")) for own in merged]
        rules = rules_for(self.parser.language)
        return pronoun_choice.named(list(zip(sentences, ordered, strict=True)), rules, self.folder)

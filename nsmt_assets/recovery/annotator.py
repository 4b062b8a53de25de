"""Restoring empty categories from the source alone, with the models in a folder."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.files import read_stamped, write_json
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.recovery import pronoun_choice
from nsmt_assets.recovery.empties import Empty
from nsmt_assets.recovery.methods import ANY, BEST, load_method
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.languages.registry import rules_for

_FORMAT, _SENTENCES_AT_ONCE = 1, 5000


def save_index(folder: Path, methods: Sequence[str], best: Mapping[str, str]) -> None:
    write_json(
        folder / "recovery.json", {"format": _FORMAT, "methods": list(methods), "best": best}
    )


class Annotator:
    def __init__(self, folder: Path, parser: Parser, chosen: Mapping[str, str]) -> None:
        """`chosen` names a method by category, or under "any"; by default the best."""
        self.folder, self.parser = folder, parser
        stored = read_stamped(folder / "recovery.json", _FORMAT)
        for name in set(chosen.values()) - {BEST, *stored["methods"]}:
            raise NsmtError(unknown("trained recovery method", name, stored["methods"]))
        named = {c: chosen.get(c, chosen.get(ANY, BEST)) for c in stored["best"]}
        self.methods = {c: stored["best"][c] if name == BEST else name for c, name in named.items()}

    def annotate(
        self, lines: Sequence[str], report: Callable[[str], None] = lambda message: None
    ) -> list[list[Empty]]:
        found: list[list[Empty]] = []
        for at in range(0, len(lines), _SENTENCES_AT_ONCE):
            if at:
                report(f"annotated {at:,} of {len(lines):,} sentences")
            found += self._annotate(lines[at : at + _SENTENCES_AT_ONCE])
        return found

    def _annotate(self, lines: Sequence[str]) -> list[list[Empty]]:
        sentences = parse_source(lines, self.parser)
        merged: list[list[Empty]] = [[] for _ in lines]
        for name in sorted(set(self.methods.values())):
            recovered = load_method(name, self.folder, self.parser.language).recover(sentences)
            for sentence, own, empties in zip(sentences, merged, recovered, strict=True):
                own += [
                    e for e in empties if sentence.words and self.methods.get(e.category) == name
                ]
        ordered = [sorted(own, key=lambda e: (e.offset, e.role != "subject")) for own in merged]
        rules = rules_for(self.parser.language)
        return pronoun_choice.named(list(zip(sentences, ordered, strict=True)), rules, self.folder)

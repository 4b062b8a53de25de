"""A training set as lines of text, for the backends that segment it themselves."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import numpy as np

from nsmt_assets.backends.backend import Form, Source
from nsmt_assets.backends.trainable import SEPARATOR, Prepared, TrainingText
from nsmt_assets.files import read_stamped, write_json
from nsmt_assets.parsing.tokens import tokenise
from nsmt_assets.recovery.empties import inserted_at

_FORMAT = 1
_SIDES = ("foreign", "english")


@dataclass(frozen=True)
class Reading:
    """How a model's lines were made, so that new text can be read alike."""

    languages: Sequence[str]
    """Of the source and of the target."""
    lowercased: Sequence[bool]
    form: Form

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_stamped(folder / "text.json", _FORMAT)
        return cls(stored["languages"], stored["lowercased"], Form(**stored["form"]))

    def cased(self, text: str, side: int) -> str:
        return text.lower() if self.lowercased[side] else text

    def tokens(self, source: Source) -> list[tuple[str, int | None]]:
        """Each with its index among the text's own, or None for a label."""
        plain = tokenise(self.cased(source.text, 0), self.languages[0])
        return inserted_at(source.text, plain, source.empties, self.form.labels)

    def with_context(self, sources: Sequence[Source]) -> Iterator[list[str]]:
        history: list[list[str]] = []
        for row, source in enumerate(sources):
            if not (row and source.doc and source.doc == sources[row - 1].doc):
                history = []
            own = [token for token, _ in self.tokens(source)]
            yield [*chain(*history), *own]
            if self.form.context:
                history = [*history, [*own, SEPARATOR]][-self.form.context :]


def write_lines(text: TrainingText, language: str, form: Form, folder: Path) -> Prepared:
    """For each split and role, the tokens, and the text as it was written."""
    folder.mkdir()
    order = slice(None, None, -1 if form.from_english else 1)
    for split, pairs in (("train", text.pairs), ("valid", text.valid)):
        for role, side in zip(("source", "target"), _SIDES[order], strict=True):
            for kind, lines in (("tokens", text.streams[split][role]), ("text", pairs[side])):
                with (folder / f"{split}.{role}.{kind}").open("w", encoding="utf-8") as file:
                    file.writelines(f"{' '.join(line.split())}\n" for line in lines)
    lowercased = [text.lowercased[side] for side in _SIDES[order]]
    reading = Reading([language, "en"][order], lowercased, form)
    write_json(folder / "text.json", {"format": _FORMAT, **asdict(reading)})
    np.save(folder / "seen.npy", text.seen)
    words = [text.streams["train"][role].str.split(" ").explode() for role in ("source", "target")]
    return Prepared(len(words[0]), len(words[1]), len({*words[0].unique(), *words[1].unique()}))


def read_lines(folder: Path, name: str) -> list[str]:
    return (folder / name).read_text(encoding="utf-8").split("\n")[:-1]


def copy_reading(folder: Path, checkpoint: Path) -> None:
    for name in ("text.json", "seen.npy"):
        shutil.copyfile(folder / name, checkpoint / name)

"""What a method of recovery does, and the registry of methods (Chung and Gildea 2010)."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name

from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.recovery.empties import Empty, gap_of, offset_of

METHODS = {
    "patterns_minimal": ("patterns:Patterns", 0),
    "patterns_context": ("patterns:Patterns", 1),
    "patterns_words": ("patterns:Patterns", 2),
    "crf_words": ("crf:Crf", 0),
    "crf_tags": ("crf:Crf", 1),
    "crf_parent": ("crf:Crf", 2),
    "parser": ("parser:LabelledParser", 0),
    "detector": ("detected:DetectorCrf", 2),
    "judge": ("judged:Judged", 0),
}
JUDGE = "judge"
"""The one method that a study does not train."""
USUAL_METHODS = [name for name in METHODS if name not in ("detector", JUDGE)]
"""Frozen, since a change would make the models that learnt from their labels stale."""
BEST, ANY = "best", "any"
"""In a choice of methods: the best on held-out data, and every category not named."""
NOTHING = "-"

Example = tuple[Sentence, list[Empty]]


class Method(ABC):
    """Finds the empty categories of a sentence. What it learns is kept in its folder."""

    def __init__(self, folder: Path, level: int, language: str) -> None:
        self.folder, self.level, self.language = folder, level, language

    @abstractmethod
    def train(self, examples: Sequence[Example]) -> None: ...

    @abstractmethod
    def recover(self, sentences: Sequence[Sentence]) -> list[list[Empty]]: ...


class Tagger(Method):
    """Gives each gap a tag: before every word, and after the last."""

    @abstractmethod
    def learn(self, sentences: Sequence[Sentence], tags: Sequence[list[str]]) -> None:
        """Write the model into the folder."""

    @abstractmethod
    def tag(self, sentences: Sequence[Sentence]) -> list[list[str]]: ...

    def train(self, examples: Sequence[Example]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self.learn(
            [sentence for sentence, _ in examples], [_tags(*example) for example in examples]
        )

    def recover(self, sentences: Sequence[Sentence]) -> list[list[Empty]]:
        return [
            [
                Empty(offset_of(sentence, gap), *part.rsplit(":", 1))
                for gap, tag in enumerate(tags)
                if tag != NOTHING
                for part in tag.split(" ")
            ]
            for sentence, tags in zip(sentences, self.tag(sentences), strict=True)
        ]


def _tags(sentence: Sentence, empties: Sequence[Empty]) -> list[str]:
    """Such as "*pro*:subject *pro*:object", for two in one gap."""
    parts: list[list[str]] = [[] for _ in range(len(sentence.words) + 1)]
    for empty in empties:
        parts[gap_of(sentence, empty.offset)].append(f"{empty.category}:{empty.role}")
    return [" ".join(own) or NOTHING for own in parts]


def needs_models(chosen: Mapping[str, str]) -> bool:
    """Tell whether any of the chosen methods is one that a study trains."""
    return dict(chosen) != {ANY: JUDGE}


def load_method(name: str, folder: Path, language: str) -> Method:
    kind, level = METHODS[name]
    return resolve_name(f"nsmt_assets.recovery.{kind}")(folder / name, level, language)

"""Lines into parsed sentences, by a spaCy pipeline or by a command that prints CoNLL-U."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from nsmt_assets.errors import NsmtError
from nsmt_assets.parsing import pipelines, unspaced
from nsmt_assets.parsing.plain_text import plain_text
from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.parsing.treebank import fit_to_lines, read_conllu
from nsmt_assets.text.commands import run_on_lines


@cache
def load_pipeline(name: str) -> Any:
    import spacy

    located = pipelines.locate(name)
    try:
        pipeline = spacy.load(located, exclude=["ner", "senter"])
    except (OSError, ImportError, ValueError) as error:
        raise NsmtError(f"The spaCy pipeline {name} does not load: {error}") from None
    if "parser" not in pipeline.pipe_names:
        raise NsmtError(f"The spaCy pipeline {name} has no dependency parser. Name another.")
    return pipeline


@dataclass(frozen=True)
class Parser:
    language: str
    pipeline: str | None = None
    command: str | None = None

    @property
    def name(self) -> str:
        return self.pipeline or pipelines.default_pipeline(self.language)

    @property
    def identity(self) -> str:
        return self.command or pipelines.identity(self.name)

    def parse(
        self, lines: Sequence[str], is_common_word: Callable[[str], bool] = lambda word: False
    ) -> list[Sentence]:
        if self.command:
            return self._by_command(self.command, list(lines))
        distinct = list(dict.fromkeys(lines))
        if not distinct:
            return []
        unspaced.require_packages(self.language)
        plain = [plain_text(line, self.language, is_common_word) for line in distinct]
        documents = load_pipeline(self.name).pipe((text for text, _, _ in plain), batch_size=128)
        parsed = {
            line: _sentence(line, document, starts, ends)
            for line, document, (_, starts, ends) in zip(distinct, documents, plain, strict=True)
        }
        return [parsed[line] for line in lines]

    @staticmethod
    def _by_command(command: str, lines: list[str]) -> list[Sentence]:
        name = f"The output of `{command}`"
        # A blank line between sentences stops the parser from joining them.
        spaced = [part for line in lines if line.strip() for part in (" ".join(line.split()), "")]
        return fit_to_lines(read_conllu(run_on_lines(command, spaced), name, False), lines, name)


def _sentence(line: str, document: Any, starts: list[int], ends: list[int]) -> Sentence:
    tokens = [token for token in document if not token.is_space]
    places = {token.i: place for place, token in enumerate(tokens)}
    words = [
        Word(
            index=place,
            text=token.text,
            lemma=token.lemma_.lower(),
            pos=token.pos_,
            tag=token.tag_,
            features=token.morph.to_dict(),
            relation=token.dep_.lower(),
            start=starts[token.idx],
            end=ends[token.idx + len(token) - 1],
        )
        for place, token in enumerate(tokens)
    ]
    heads = [None if token.head.i == token.i else places.get(token.head.i) for token in tokens]
    return Sentence(line, words).link(heads)

"""Lines into parsed sentences, by a spaCy pipeline or by a command that prints CoNLL-U."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from nsmt_assets.line_cache import cached
from nsmt_assets.parsing import pipelines, unspaced
from nsmt_assets.parsing.plain_text import plain_text
from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.parsing.spacy_tokens import Token, tokens_of
from nsmt_assets.parsing.treebank import fit_to_lines, read_conllu
from nsmt_assets.text.commands import files_named, run_on_lines

_MOST_CHARACTERS = 2000
"""Parsed at once. Sudachi refuses 49 kB, and a parser's time grows faster than a long line."""


@dataclass(frozen=True)
class Parser:
    language: str
    pipeline: str | None = None
    command: str | None = None
    folder: Path | None = None
    """Where the command runs, unless the files that it names are only in the current folder."""
    max_minutes: float | None = None

    @property
    def name(self) -> str:
        return self.pipeline or pipelines.default_pipeline(self.language)

    @property
    def edition(self) -> str:
        """What the user chose: the command, or the pipeline's name and version."""
        return self.command or pipelines.identity(self.name)

    @property
    def identity(self) -> str:
        """The edition, and a digest of the user's own files that make the parser, if any do."""
        if self.command:
            files = files_named(self.command, self._place(self.command))
        else:
            files = pipelines.own_files(self.name)
        digests = [f"{name} {_digest(path, _stamp(path))}" for name, path in files.items()]
        joint = hashlib.sha256("\n".join(sorted(digests)).encode()).hexdigest()
        return f"{self.edition}+{joint[:8]}" if files else self.edition

    def _place(self, command: str) -> Path:
        here = Path.cwd()
        if self.folder is None:
            return here
        is_here = len(files_named(command, here)) > len(files_named(command, self.folder))
        return here if is_here else self.folder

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
        pieces = [_pieces(text) for text, _, _ in plain]
        texts = [piece for own in pieces for _, piece in own]
        tokens = iter(cached(f"spacy {self.identity}", texts, partial(tokens_of, self.name)))
        parsed = {
            line: _sentence(line, [(at, next(tokens)) for at, _ in own], starts, ends)
            for line, own, (_, starts, ends) in zip(distinct, pieces, plain, strict=True)
        }
        return [parsed[line] for line in lines]

    def _by_command(self, command: str, lines: list[str]) -> list[Sentence]:
        name = f"The output of `{command}`"
        # A blank line between sentences stops the parser from joining them.
        spaced = [part for line in lines if line.strip() for part in (" ".join(line.split()), "")]
        printed = run_on_lines(command, spaced, self._place(command), self.max_minutes)
        return fit_to_lines(read_conllu(printed, name, False), lines, name)


def _stamp(path: Path) -> tuple[int, int]:
    return path.stat().st_mtime_ns, path.stat().st_size


@cache
def _digest(path: Path, stamp: tuple[int, int]) -> str:
    """`stamp` is there so that an edited file is read again."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _pieces(text: str) -> list[tuple[int, str]]:
    """Each with its offset, cut after a sentence if one ends, else at a comma or a space."""
    pieces, start = [], 0
    while len(text) - start > _MOST_CHARACTERS:
        stretch = text[start : start + _MOST_CHARACTERS]
        cuts = (
            re.match(f".+(?:{mark})", stretch) for mark in ("[.!?] |[。！？]", ", |[，、]", " ")
        )
        pieces.append((start, next((cut[0] for cut in cuts if cut), stretch)))
        start += len(pieces[-1][1])
    return [*pieces, (start, text[start:])]


def _sentence(
    line: str, pieces: list[tuple[int, list[Any]]], starts: list[int], ends: list[int]
) -> Sentence:
    """From each piece's offset and tokens."""
    words, heads = list[Word](), list[int | None]()
    for at, tokens in pieces:
        before = len(words)
        for token in map(Token._make, tokens):
            heads.append(None if token.head is None else before + token.head)
            word = Word(
                index=len(words),
                text=token.text,
                lemma=token.lemma,
                pos=token.pos,
                tag=token.tag,
                features=token.features,
                relation=token.relation,
                start=starts[at + token.start],
                end=ends[at + token.start + len(token.text) - 1],
            )
            words.append(word)
    return Sentence(line, words).link(heads)

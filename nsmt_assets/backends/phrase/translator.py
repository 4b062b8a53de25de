"""Translating raw text with a phrase-based checkpoint."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from nsmt_assets.backends.attention import AttentionMap, Side
from nsmt_assets.backends.backend import Search, Source, Translator
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.lines import Reading
from nsmt_assets.backends.phrase import casing
from nsmt_assets.backends.phrase.process import in_thot_process
from nsmt_assets.backends.phrase.tuned import Tuned
from nsmt_assets.corpus.detokeniser import Detokeniser
from nsmt_assets.progress import Report

_MOST_WORDS = 60

_Written = list[tuple[str, range]]
"""Each word of a translation, with the source tokens of its phrase."""


class PhraseTranslator(Translator):
    def __init__(self, checkpoint: Path, device: Device, report: Report) -> None:
        self.folder, self.device, self.report = checkpoint / "model", device, report
        self.reading = Reading.load(checkpoint)
        self.form, self.forms = self.reading.form, Tuned.load(self.folder).forms
        self.detokenised = Detokeniser(checkpoint, self.reading.languages[1])

    def _decoded(self, sources: Sequence[Source]) -> list[_Written]:
        """An overlong source is translated in parts."""
        tokens = [[token for token, _ in self.reading.tokens(source)] for source in sources]
        parts = [(r, at) for r, own in enumerate(tokens) for at in range(0, len(own), _MOST_WORDS)]
        lines = [" ".join(casing.folded(tokens[r][at : at + _MOST_WORDS])) for r, at in parts]
        found = in_thot_process("decoder:decode", self.device, self.report, self.folder, lines)
        written: list[_Written] = [[] for _ in sources]
        for (row, at), phrases in zip(parts, found, strict=True):
            for start, end, words in phrases:
                # A mark that no phrase holds is copied like any unknown word.
                written[row] += (
                    (w, range(at + start, at + end)) for w in words if not casing.is_mark(w)
                )
        capitals = not self.reading.lowercased[1]
        return [
            list(zip(cased, (span for _, span in own), strict=True))
            for own, read in zip(written, tokens, strict=True)
            for cased in [casing.recased([w for w, _ in own], self.forms, read, capitals)]
        ]

    def translate(self, sources: Sequence[Source], search: Search) -> list[str]:
        """Its search has stacks in place of a beam, and its own tuned weight for length."""
        return [self.detokenised([word for word, _ in own]) for own in self._decoded(sources)]

    def attention(
        self, sources: Sequence[Source], outputs: Mapping[int, str]
    ) -> Iterator[tuple[int, AttentionMap]]:
        """The phrase alignment: a word's weight is spread evenly over its source phrase."""
        for row, written in zip(outputs, self._decoded([sources[r] for r in outputs]), strict=True):
            words, read = [word for word, _ in written], self.reading.tokens(sources[row])
            if self.detokenised(words) != outputs[row]:
                continue
            weights = np.zeros((len(words), len(read) + 1))
            for own, (_, span) in zip(weights, written, strict=True):
                own[span] = 1 / len(span)
            plain = [token for token, index in read if index is not None]
            source = Side(sources[row].text, plain, [*(f"{t} " for t, _ in read), "</s>"])
            output = Side(outputs[row], words, [f"{word} " for word in words])
            owners = [*("label" if index is None else index for _, index in read), None]
            yield row, AttentionMap(source, output, weights, owners, list(range(len(words))))

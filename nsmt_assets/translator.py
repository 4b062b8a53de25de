"""Translating raw text with a checkpoint."""

from collections.abc import Sequence
from pathlib import Path

from nsmt_assets.corpus.codec import Codec
from nsmt_assets.corpus.tokenise import detokenise, is_tokenised
from nsmt_assets.files import read_stamped
from nsmt_assets.nmt.engine import Device, load_engine

CHECKPOINT_FORMAT = 1
_MOST_TOKENS = 250


class Translator:
    def __init__(self, checkpoint: Path, device: Device, engine: str | None = None) -> None:
        """Any checkpoint can be read by the torch engine, whichever trained it."""
        self.checkpoint, self.device = checkpoint, device
        self.codec = Codec(checkpoint / "codec")
        stamped = read_stamped(checkpoint / "checkpoint.json", CHECKPOINT_FORMAT)
        self.engine = load_engine(engine or stamped["engine"])

    def translate(self, lines: Sequence[str], beam: int, length_penalty: float) -> list[str]:
        """One output for each line, in order. An overlong line is translated in parts."""
        if is_tokenised(lines):
            lines = [detokenise(line.split(), self.codec.language) for line in lines]
        owners, sources = [], []
        for number, line in enumerate(lines):
            tokens = self.codec.tokens(line, "foreign")
            for start in range(0, len(tokens), _MOST_TOKENS):
                owners.append(number)
                sources.append(
                    self.codec.encode_tokens(tokens[start : start + _MOST_TOKENS], "foreign")
                )
        parts: list[list[str]] = [[] for _ in lines]
        found = self.engine.search(self.checkpoint, sources, beam, length_penalty, self.device)
        for number, symbols in zip(owners, found, strict=True):
            parts[number].append(self.codec.decode(symbols))
        return [" ".join(pieces) for pieces in parts]

    def log_probabilities(self, sources: Sequence[str], targets: Sequence[str]) -> list[float]:
        """Of each target, given its source."""

        def encoded(lines: Sequence[str], side: str) -> list[list[int]]:
            return [self.codec.encode_tokens(self.codec.tokens(line, side), side) for line in lines]

        return self.engine.score(
            self.checkpoint, encoded(sources, "foreign"), encoded(targets, "english"), self.device
        )

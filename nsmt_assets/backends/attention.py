"""What a model attends to as it writes a sentence, whichever backend it is of."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nsmt_assets.recovery.empties import token_at


@dataclass(frozen=True)
class Side:
    text: str
    tokens: list[str]
    symbols: list[str]


@dataclass(frozen=True)
class AttentionMap:
    source: Side
    output: Side
    weights: np.ndarray
    """(output symbols, source symbols)."""
    owners: list[int | str | None]
    """For each source symbol its token's index, or "earlier", or "label", or None for an end."""
    starts: list[int]
    """For each output token, its first symbol."""

    def at(self, start: int) -> np.ndarray:
        """The weights with which the output's word at this offset is begun."""
        return self.weights[self.starts[token_at(self.output.text, self.output.tokens, start)]]

    def parts(self, verb: tuple[int, int], cues: Sequence[int]) -> dict[str, list[int]]:
        """The source symbols of each part. The ending is the verb's last, in each encoder."""
        text, tokens, owners = self.source.text, self.source.tokens, self.owners
        first, last = token_at(text, tokens, verb[0]), token_at(text, tokens, verb[1] - 1)
        wanted: dict[str, Sequence[int | str]] = {
            "verb": range(first, last + 1),
            "gender_cue": [token_at(text, tokens, offset) for offset in cues],
            "earlier_sentences": ["earlier"],
            "restored_pronoun": ["label"],
        }
        parts = {
            name: [at for at, owner in enumerate(owners) if owner in own]
            for name, own in wanted.items()
        }
        endings = [at for at in parts["verb"] if owners[at] == last != owners[at + 1]]
        # Among characters, the last symbol is only the space that ends the word.
        endings += [at - 1 for at in endings if self.source.symbols[at] == " "]
        return {"verb_ending": endings, **parts}

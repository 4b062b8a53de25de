"""Reconstructors (Wang et al. 2018): attentional decoders that rebuild the labelled source."""

import torch
from torch import Tensor, nn

from nsmt_assets.backends.native.models.matmul import LSTM, Linear
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq, embeddings, shifted


class Reconstructor(nn.Module):
    """One recurrent layer with attention.

    Sharing the translation's embeddings, or reading what its output layer reads, would leave a
    narrow model too little room to translate.
    """

    def __init__(self, symbols: int, width: int, memory_width: int) -> None:
        super().__init__()
        self.embedding, self.embedding_scale = embeddings(symbols, width), width**0.5
        self.recurrence = LSTM(width, width, batch_first=True)
        self.key_value = Linear(memory_width, 2 * width)
        self.combine = Linear(2 * width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, wanted: Tensor, memory: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """States for (batch, steps) symbols, and the weight that turns them into logits.

        It attends over the `real` states of a (batch, length, width) memory.
        """
        hidden = self.recurrence(self.embedding(shifted(wanted)) * self.embedding_scale)[0]
        keys, values = self.key_value(memory).chunk(2, dim=2)
        weights = (hidden @ keys.mT).masked_fill(~real[:, None], -torch.inf).softmax(dim=2)
        states = self.norm(self.combine(torch.cat([hidden, weights @ values], dim=2)))
        return states, self.embedding.weight


def attach(model: Seq2Seq) -> None:
    """They draw on a generator of their own, so the rest trains as it would without them."""
    config = model.config
    widths = {"encoder": model.encoded_width, "decoder": config.width}
    with torch.random.fork_rng(devices=[]):
        for side in widths if config.reconstruct == "both" else [str(config.reconstruct)]:
            model.reconstructors[side] = Reconstructor(
                config.vocabulary_size, config.width, widths[side]
            )

"""The LSTMs as fairseq builds them (Luong et al. 2015), which the thesis trained."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from nsmt_assets.backends.native.config import PAD, ModelConfig
from nsmt_assets.backends.native.models.matmul import Linear
from nsmt_assets.backends.native.models.seq2seq import DecoderState, Dropout, Seq2Seq

_MOST_LENGTHS_APART = 8
"""A search's sources come by length. Those of each length are read apart, with no padding."""


class Lstm(Seq2Seq):
    """The source reaches the decoder only as its first state. Each output is fed back in."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        width, later = config.width, config.layers - 1
        self.embedding_scale = 1.0
        self.dropout = Dropout(config.dropout)
        self.encoder = nn.ModuleList(
            nn.LSTM(n, width, bidirectional=True) for n in [width] + [2 * width] * later
        )
        self.first_hidden = Linear(2 * width, width)
        self.first_cell = Linear(2 * width, width)
        # The embedding's share of the first gates needs no earlier step, so it stands apart.
        self.from_symbol = Linear(width, 4 * width)
        self.decoder = nn.ModuleList(
            Linear(2 * width, 4 * width, bias=index > 0) for index in range(config.layers)
        )

    def encode(self, source: Tensor) -> DecoderState:
        mask = source != PAD
        lengths, counts = mask.sum(1).unique_consecutive(return_counts=True)
        if self.training or source.is_cuda or len(lengths) > _MOST_LENGTHS_APART:
            states, start = self._read(source)
        else:
            groups = zip(source.split(counts.tolist()), lengths.tolist(), strict=True)
            parts, starts = zip(*(self._read(rows[:, :n]) for rows, n in groups), strict=True)
            states = torch.cat([F.pad(x, (0, 0, 0, source.size(1) - x.size(1))) for x in parts])
            start = list(map(torch.cat, zip(*starts, strict=True)))
        return DecoderState(self._remember(states, mask), [torch.zeros_like(start[0]), *start])

    def _read(self, source: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The top layer's states, and the first hidden state and cell of each decoder layer."""
        lengths = (source != PAD).sum(1).cpu()
        x, start = self.dropout(self.embed_source(source.T)), []
        is_padded = int(lengths.min()) < source.size(1)
        for layer in self.encoder:
            # Packing loses the CPU's fused kernel, so it is kept for batches that need it.
            x, (hidden, cell) = layer(
                pack_padded_sequence(x, lengths, enforce_sorted=False) if is_padded else x
            )
            x = self.dropout(pad_packed_sequence(x)[0] if is_padded else x)
            start += [
                self.first_hidden(hidden.transpose(0, 1).flatten(1)),
                self.first_cell(cell.transpose(0, 1).flatten(1)),
            ]
        return x.transpose(0, 1), start

    def _remember(self, states: Tensor, mask: Tensor) -> list[Tensor]:
        return []

    def _output(self, hidden: Tensor, state: DecoderState) -> Tensor:
        return hidden

    def decode(self, previous: Tensor, state: DecoderState) -> Tensor:
        fed, *carried = state.per_hypothesis
        outputs = []
        for symbol in self.from_symbol(self.dropout(self.embed_target(previous.T))).unbind():
            for index, layer in enumerate(self.decoder):
                hidden, cell = carried[2 * index : 2 * index + 2]
                both = torch.cat(
                    [self.dropout(carried[2 * index - 2]) if index else fed, hidden], 1
                )
                gates = layer(both) if index else layer(both).add_(symbol)
                opened, candidate = gates.split([3 * cell.size(1), cell.size(1)], dim=1)
                keep, forget, show = opened.sigmoid().chunk(3, dim=1)
                cell = torch.addcmul(forget * cell, keep, candidate.contiguous().tanh())
                carried[2 * index : 2 * index + 2] = show * cell.tanh(), cell
            fed = self.dropout(self._output(carried[-2], state))
            outputs.append(fed)
        state.per_hypothesis = [fed, *carried]
        return torch.stack(outputs, dim=1)


class AttentionLstm(Lstm):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.key_value = Linear(2 * config.width, 2 * config.width, bias=False)
        self.combine = Linear(config.width, config.width, bias=False)

    def _remember(self, states: Tensor, mask: Tensor) -> list[Tensor]:
        """Both projections of the source are made once, not at each step."""
        keys, values = self.key_value(states).chunk(2, dim=2)
        return [keys.contiguous(), values.contiguous(), ~mask[:, None]]

    def _output(self, hidden: Tensor, state: DecoderState) -> Tensor:
        keys, values, padding = state.per_sentence
        queries = hidden.view(len(keys), -1, hidden.size(1))
        if self.training:
            # A product of matrices that have one row is slower than this.
            scores = (queries * keys).sum(2).masked_fill(padding[:, 0], -torch.inf)
            context = (F.softmax(scores, dim=1)[:, :, None] * values).sum(1)
        else:
            scores = (queries @ keys.mT).masked_fill(padding, -torch.inf)
            weights = F.softmax(scores, dim=2)
            context = (weights @ values).flatten(0, 1)
            if state.attention is not None:
                state.attention.append(weights)
        return self.combine(hidden).add_(context).tanh()

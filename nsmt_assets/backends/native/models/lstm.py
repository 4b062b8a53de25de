"""The LSTM encoder-decoder, plain and with Luong's attention (the thesis's 3.3.2 and 3.3.3)."""

import torch
from torch import Tensor, nn

from nsmt_assets.backends.native.config import PAD, ModelConfig
from nsmt_assets.backends.native.models.matmul import LSTM, Linear
from nsmt_assets.backends.native.models.seq2seq import DecoderState, Dropout, Seq2Seq, two_sources


def _layer(inputs: int, width: int) -> nn.LSTM:
    layer = LSTM(inputs, width, batch_first=True)
    for name, parameter in layer.named_parameters():
        if name.startswith("weight"):
            nn.init.uniform_(parameter, -0.1, 0.1)
        else:
            nn.init.zeros_(parameter)
            # An open forget gate lets the source reach the decoder from the first update.
            nn.init.constant_(parameter[width : 2 * width], 0.5)
    return layer


class _Bidirectional(nn.Module):
    """Two LSTMs over right-padded rows. Packed sequences would lose the CPU's fused kernel."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.rightward = _layer(inputs, width)
        self.leftward = _layer(inputs, width)

    def forward(self, x: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """The states (batch, length, 2 * width), and each direction's last (batch, 2 * width)."""
        rows = torch.arange(len(x), device=x.device)
        steps = torch.arange(x.size(1), device=x.device)
        mirror = (lengths[:, None] - 1 - steps) % x.size(1) + rows[:, None] * x.size(1)

        def mirrored(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirror.flatten()).view_as(states)

        right, left = self.rightward(x)[0], mirrored(self.leftward(mirrored(x))[0])
        return torch.cat([right, left], 2), torch.cat([right[rows, lengths - 1], left[:, 0]], 1)


class Lstm(Seq2Seq):
    """The decoder sees the source only through the encoder's last states."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        width, later = config.width, config.layers - 1
        first = 2 * width if config.input_feeding else width
        self.dropout = Dropout(config.dropout)
        self.encoder = nn.ModuleList(
            _Bidirectional(n, width) for n in [width] + [2 * width] * later
        )
        self.bridge = Linear(2 * width, 2 * width)
        self.decoder = nn.ModuleList(_layer(n, width) for n in [first] + [width] * later)
        self.combine = Linear(3 * width, width)
        self.norm = nn.LayerNorm(width)
        self.encoded_width = 2 * width
        second_inputs = [width, *[2 * width] * later] if config.second_encoder else []
        self.second_encoder = nn.ModuleList(_Bidirectional(n, width) for n in second_inputs)

    def _read(self, source: Tensor, layers: nn.ModuleList) -> tuple[Tensor, list[Tensor]]:
        """The top layer's states, and each layer's last."""
        x, lasts = self.embed_source(source), []
        for layer in layers:
            x, last = layer(self.dropout(x), (source != PAD).sum(1))
            lasts.append(last)
        return x, lasts

    def encode(self, source: Tensor) -> DecoderState:
        if self.config.second_encoder:
            (first, second), joined = two_sources(source)
            (x, lasts), (y, others) = (
                self._read(first, self.encoder),
                self._read(second, self.second_encoder),
            )
            x, lasts = joined(x, y), [(a + b) / 2 for a, b in zip(lasts, others, strict=True)]
        else:
            x, lasts = self._read(source, self.encoder)
        start = []
        for last in lasts:
            hidden, cell = self.bridge(last).chunk(2, dim=1)
            start += [hidden.tanh(), cell]
        fed = torch.zeros_like(start[0])[:, None]
        return DecoderState(self._remember(x, lasts[-1], source != PAD), [fed, *start], x)

    def _remember(self, states: Tensor, last: Tensor, mask: Tensor) -> list[Tensor]:
        return [last[:, None]]

    def _context(self, queries: Tensor, state: DecoderState) -> Tensor:
        """(sentences, queries, width) -> what each query sees of the source (.., 2 * width)."""
        return state.per_sentence[0].expand(-1, queries.size(1), -1)

    def decode(self, previous: Tensor, state: DecoderState) -> Tensor:
        x = self.dropout(self.embed_target(previous))
        if not self.config.input_feeding:
            output, state.decoded = self._advance(x, state)
            return output
        steps = [
            self._advance(torch.cat([step, state.per_hypothesis[0]], 2), state)
            for step in x.split(1, dim=1)
        ]
        output, state.decoded = (torch.cat(parts, dim=1) for parts in zip(*steps, strict=True))
        return output

    def _advance(self, x: Tensor, state: DecoderState) -> tuple[Tensor, Tensor]:
        """What the output layer reads, and the top layer's states."""
        before, after = state.per_hypothesis[1:], []
        for index, layer in enumerate(self.decoder):
            hidden, cell = (t[None].contiguous() for t in before[2 * index : 2 * index + 2])
            x, (hidden, cell) = layer(self.dropout(x) if index else x, (hidden, cell))
            after += [hidden[0], cell[0]]
        queries = x.reshape(len(state.per_sentence[0]), -1, x.size(2))
        context = self._context(queries, state).reshape(*x.shape[:2], -1)
        output = self.norm(self.combine(self.dropout(torch.cat([x, context], 2))))
        state.per_hypothesis = [output[:, -1:], *after]
        return output, x


class AttentionLstm(Lstm):
    """Each decoder step weighs all the encoder's states."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.key = Linear(2 * config.width, config.width, bias=False)

    def _remember(self, states: Tensor, last: Tensor, mask: Tensor) -> list[Tensor]:
        return [states, self.key(states), ~mask[:, None]]

    def _context(self, queries: Tensor, state: DecoderState) -> Tensor:
        states, keys, padding = state.per_sentence
        weights = (queries @ keys.mT).masked_fill(padding, -torch.inf).softmax(dim=2)
        if state.attention is not None:
            state.attention.append(weights)
        return weights @ states

"""The Transformer (Vaswani et al. 2017; the thesis's section 3.3.4)."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nsmt_assets.backends.native.config import PAD, ModelConfig
from nsmt_assets.backends.native.models.key_cache import History
from nsmt_assets.backends.native.models.matmul import Linear
from nsmt_assets.backends.native.models.seq2seq import DecoderState, Dropout, Seq2Seq, two_sources

_LOCAL_BASE, _LOCAL_GAIN = 30, 0.6


def positions(start: int, count: int, config: ModelConfig, device: torch.device) -> Tensor:
    """Sinusoids of shape (count, width): all the sines, then all the cosines.

    Half of Vaswani's barely move within a sentence, so a model that starts local has shorter
    ones, which are as strong as its embeddings.
    """
    # fairseq counts positions from the number after its padding symbol's.
    start, half = start + 2 * config.like_fairseq, config.width // 2
    base, strength = (_LOCAL_BASE, 2**0.5) if config.starts_local else (10_000, 1)
    rates = torch.exp(torch.arange(half, device=device) * (-math.log(base) / max(half - 1, 1)))
    angles = torch.arange(start, start + count, device=device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1) * strength


def _linear(inputs: int, outputs: int) -> Linear:
    layer = Linear(inputs, outputs)
    nn.init.xavier_uniform_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def _attended(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None, causal: bool
) -> Tensor:
    """On a CPU it stays in float32, since torch's bfloat16 kernel is the slower one there."""
    if not (queries.is_cpu and torch.is_autocast_enabled("cpu")):
        return F.scaled_dot_product_attention(queries, keys, values, mask, is_causal=causal)
    with torch.autocast("cpu", enabled=False):
        return _attended(queries.float(), keys.float(), values.float(), mask, causal)


class _Sublayer(nn.Module):
    """The residual connection, dropout and normalisation around each part of a layer."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.pre_norm = config.pre_norm
        self.norm = nn.LayerNorm(config.width)
        self.dropout = Dropout(config.dropout)

    def enter(self, x: Tensor) -> Tensor:
        return self.norm(x) if self.pre_norm else x

    def leave(self, x: Tensor, change: Tensor) -> Tensor:
        x = x + self.dropout(change)
        return x if self.pre_norm else self.norm(x)


class _FeedForward(_Sublayer):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.expand = _linear(config.width, config.feed_forward)
        self.output = _linear(config.feed_forward, config.width)

    def forward(self, x: Tensor) -> Tensor:
        return self.leave(x, self.output(self.expand(self.enter(x)).relu_()))


class _Attention(_Sublayer):
    def __init__(self, config: ModelConfig, copies: bool = False) -> None:
        super().__init__(config)
        self.heads = config.heads
        self.query = _linear(config.width, config.width)
        self.key_value = _linear(config.width, 2 * config.width)
        self.output = _linear(config.width, config.width)
        if config.starts_local:
            self._start_local(copies)

    @torch.no_grad()
    def _start_local(self, copies: bool) -> None:
        """After Trockman and Kolter (2023). With keys equal to queries, like states attract."""
        keys, values = self.key_value.weight.chunk(2)
        keys.copy_(nn.init.orthogonal_(self.query.weight, _LOCAL_GAIN))
        if copies:
            self.output.weight.copy_(nn.init.orthogonal_(values).T)

    def keys_and_values(self, x: Tensor) -> Tensor:
        """(batch, length, width) -> (batch, length, 2, heads, head width)."""
        return self.key_value(x).unflatten(2, (2, self.heads, -1))

    def weights(self, x: Tensor, memory: Tensor, mask: Tensor) -> Tensor:
        """The mean over heads, (batch, steps, length), which the fused kernel does not give."""
        queries = self.query(x).unflatten(2, (self.heads, -1))
        scores = torch.einsum("bqhd,bkhd->bhqk", queries, memory[:, :, 0]) / queries.size(3) ** 0.5
        return scores.masked_fill(~mask, -torch.inf).softmax(dim=3).mean(dim=1)

    def attend(self, x: Tensor, memory: Tensor, mask: Tensor | None, causal: bool) -> Tensor:
        # Hypotheses that share a memory become further queries into it, so it is never copied.
        queries = self.query(x).view(len(memory), -1, *memory.shape[3:]).transpose(1, 2)
        keys, values = (part.transpose(1, 2) for part in memory.unbind(2))
        mixed = _attended(queries, keys, values, mask, causal)
        return self.output(mixed.transpose(1, 2).reshape(x.shape))

    def step(self, x: Tensor, history: History, rows: Tensor) -> Tensor:
        """One new symbol for each hypothesis attends to itself and to those before it."""
        history.add(self.keys_and_values(x)[:, 0])
        queries = self.query(x).view(len(x), self.heads, -1)
        return self.output(history.attend(queries, rows).view(x.shape))


class _EncoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.attention = _Attention(config)
        self.feed_forward = _FeedForward(config)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        own = self.attention
        entered = own.enter(x)
        x = own.leave(x, own.attend(entered, own.keys_and_values(entered), mask, causal=False))
        return self.feed_forward(x)


class _DecoderLayer(nn.Module):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.attention = _Attention(config)
        self.source_attention = _Attention(config, copies=True)
        self.feed_forward = _FeedForward(config)

    def forward(
        self,
        x: Tensor,
        past: tuple[History, Tensor] | None,
        source: Tensor,
        mask: Tensor,
        seen: list[Tensor] | None,
    ) -> tuple[Tensor, Tensor]:
        """The layer's output, and its states that query the source."""
        own, cross = self.attention, self.source_attention
        entered = own.enter(x)
        if past:
            x = own.leave(x, own.step(entered, *past))
        else:
            x = own.leave(x, own.attend(entered, own.keys_and_values(entered), None, causal=True))
        asking = cross.enter(x)
        if seen is not None:
            seen.append(cross.weights(asking, source, mask))
        x = cross.leave(x, cross.attend(asking, source, mask, causal=False))
        return self.feed_forward(x), asking


class Transformer(Seq2Seq):
    def __init__(self, config: ModelConfig) -> None:
        super().__init__(config)
        self.dropout = Dropout(config.dropout)
        self.encoder = nn.ModuleList(_EncoderLayer(config) for _ in range(config.layers))
        self.decoder = nn.ModuleList(_DecoderLayer(config) for _ in range(config.layers))
        final_norm = nn.LayerNorm if config.pre_norm else nn.Identity
        self.encoder_norm = final_norm(config.width)
        self.decoder_norm = final_norm(config.width)
        second_layers = range(config.layers * config.second_encoder)
        self.second_encoder = nn.ModuleList(_EncoderLayer(config) for _ in second_layers)

    def _placed(self, x: Tensor, start: int) -> Tensor:
        return self.dropout(x + positions(start, x.size(1), self.config, x.device))

    def _read(self, source: Tensor, layers: nn.ModuleList) -> Tensor:
        x, mask = self._placed(self.embed_source(source), 0), (source != PAD)[:, None, None, :]
        for layer in layers:
            x = layer(x, mask)
        return self.encoder_norm(x)

    def encode(self, source: Tensor) -> DecoderState:
        if self.config.second_encoder:
            (first, second), joined = two_sources(source)
            x = joined(self._read(first, self.encoder), self._read(second, self.second_encoder))
        else:
            x = self._read(source, self.encoder)
        layers = [layer for layer in self.decoder if isinstance(layer, _DecoderLayer)]
        memories = (layer.source_attention.keys_and_values(x) for layer in layers)
        return DecoderState([(source != PAD)[:, None, None, :], *memories], [], x)

    def decode(self, previous: Tensor, state: DecoderState) -> Tensor:
        mask, *sources = state.per_sentence
        rows = None if self.training or previous.size(1) > 1 else self._rows(previous, state)
        x = self._placed(self.embed_target(previous), 0 if rows is None else rows.size(1) - 1)
        for index, layer in enumerate(self.decoder):
            seen = state.attention if layer is self.decoder[-1] else None
            past = None if rows is None else (state.histories[index], rows)
            x, state.decoded = layer(x, past, sources[index], mask, seen)
        return self.decoder_norm(x)

    def _rows(self, previous: Tensor, state: DecoderState) -> Tensor:
        """Each hypothesis's rows of the histories, the one that this step adds included."""
        state.histories = state.histories or [History() for _ in self.decoder]
        new = torch.arange(len(previous), device=previous.device) + state.histories[0].used
        state.per_hypothesis = [torch.cat([*state.per_hypothesis, new[:, None]], dim=1)]
        return state.per_hypothesis[0]

"""What the trainer and the search need from an architecture."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from nsmt_assets.backends.native.config import EOS, PAD, ModelConfig
from nsmt_assets.backends.native.models.key_cache import History
from nsmt_assets.backends.native.models.matmul import LayerOfWeights, float_layer


def shifted(target: Tensor) -> Tensor:
    """What a decoder reads in order to write (batch, length) targets."""
    return nn.functional.pad(target[:, :-1], (1, 0), value=EOS)


def embeddings(rows: int, width: int) -> nn.Embedding:
    """Of a size that suits an output layer too, so what is read from them is scaled up."""
    table = nn.Embedding(rows, width)
    nn.init.normal_(table.weight, std=width**-0.5)
    return table


def two_sources(source: Tensor) -> tuple[Tensor, Callable[[Tensor, Tensor], Tensor]]:
    """Splits each row after its first end symbol, giving (2, batch, length), padded on the right.

    Also gives what lays the two encoders' states end to end again, as the symbols lay.
    """
    columns = torch.arange(source.size(1), device=source.device)
    lengths = (source == EOS).int().argmax(dim=1, keepdim=True) + 1
    is_first = columns < lengths
    second = nn.functional.pad(source, (0, source.size(1)), value=PAD).gather(1, columns + lengths)

    def joined(first: Tensor, second: Tensor) -> Tensor:
        places = (columns - lengths).clamp(min=0)[:, :, None].expand_as(second)
        return torch.where(is_first[:, :, None], first, second.gather(1, places))

    return torch.stack([source.masked_fill(~is_first, PAD), second]), joined


@dataclass
class DecoderState:
    """Cached tensors. A sentence's hypotheses lie in consecutive rows and share its encoding."""

    per_sentence: list[Tensor]
    per_hypothesis: list[Tensor]
    encoded: Tensor | None = None
    """The encoder's last layer, (sentences, source length, width), for a reconstructor."""
    decoded: Tensor | None = None
    """Likewise the decoder's latest states that query the source, (hypotheses, steps, width)."""
    attention: list[Tensor] | None = None
    """If a list, decoding adds to it the weights on the source: (sentences, steps, length)."""
    histories: list[History] = field(default_factory=list)
    """For each layer of a Transformer, what all hypotheses share."""

    def keep(self, hypotheses: Tensor, sentences: Tensor | None = None) -> None:
        self.per_hypothesis = [t.index_select(0, hypotheses) for t in self.per_hypothesis]
        if sentences is not None:
            self.per_sentence = [t.index_select(0, sentences) for t in self.per_sentence]


class Seq2Seq(nn.Module, ABC):
    """An encoder and a decoder, whose output layer is tied to the target embeddings."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        self.config = config
        self.embedding_scale: float = config.width**0.5
        self.encoded_width = config.width
        self.output_layer: LayerOfWeights = float_layer
        """Makes the layer that gives a search its logits."""
        self.reconstructors = nn.ModuleDict()
        shared = config.share_embeddings
        rows = config.vocabulary_size if shared else config.target_size
        self.embedding = embeddings(rows, config.width)
        self.source_embedding = None if shared else embeddings(config.vocabulary_size, config.width)

    def embed_source(self, source: Tensor) -> Tensor:
        return (self.source_embedding or self.embedding)(source) * self.embedding_scale

    def embed_target(self, target: Tensor) -> Tensor:
        return self.embedding(target) * self.embedding_scale

    @property
    def output_weight(self) -> Tensor:
        return self.embedding.weight[: self.config.target_size]

    @abstractmethod
    def encode(self, source: Tensor) -> DecoderState:
        """Read (sentences, source length), giving one empty hypothesis a sentence."""

    @abstractmethod
    def decode(self, previous: Tensor, state: DecoderState) -> Tensor:
        """Advance `state` by (hypotheses, steps) symbols, giving (hypotheses, steps, width).

        Training passes a whole target at once; search passes one symbol at a time.
        """

    def forward(self, source: Tensor, previous: Tensor) -> Tensor:
        return self.decode(previous, self.encode(source))


_generator = ContextVar[torch.Generator | None]("generator", default=None)


@contextmanager
def own_dropout(seed: int) -> Iterator[None]:
    """In this thread, dropout draws the same whatever other threads draw meanwhile."""
    earlier = _generator.set(torch.Generator().manual_seed(seed))
    try:
        yield
    finally:
        _generator.reset(earlier)


class Dropout(nn.Dropout):
    """Dropout that, on the CPU, cuts four decisions from each random number.

    torch draws one number a decision, on one thread, which can cost as much as the model.
    """

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or self.p == 0 or input.is_cuda:
            return super().forward(input)
        count, compiling = input.numel(), torch.compiler.is_compiling()
        bits = torch.empty((count + 3) // 4, dtype=torch.int64)
        bits.random_(-(2**63), None, generator=None if compiling else _generator.get())
        draws = bits.view(torch.int16)[:count].view(input.shape)
        kept = draws >= round(self.p * 2**16) - 2**15
        return input * kept.view(torch.uint8).to(input.dtype).mul_(1 / (1 - self.p))

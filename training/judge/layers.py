"""The parts that the judge's network uses on both sides: words into states, and their likeness."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from nsmt_assets.subjects.judge.batch import LANGUAGES, Words
from nsmt_assets.subjects.judge.facts import BUCKETS

NEVER = -1e4
_ENCODER_WIDTH, _FACT_WIDTH, _METRIC_WIDTH = 768, 32, 48
_TEMPERATURE = 0.05


class Embedded(NamedTuple):
    states: Tensor
    """[texts, words, width]"""
    directions: tuple[Tensor, Tensor]
    """Vectors of length 1: the encoder's own, and a learned view of them."""
    weights: Tensor
    mask: Tensor


def as_tensors(arrays: Any) -> Any:
    """A batch of numpy's arrays as one of torch's."""
    if not isinstance(arrays, tuple):
        return torch.from_numpy(arrays)
    return type(arrays)(*map(as_tensors, arrays))


def perceptron(inputs: int, width: int, outputs: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, width), nn.GELU(), nn.Dropout(dropout), nn.Linear(width, outputs)
    )


def pooled(states: Tensor, mask: Tensor) -> Tensor:
    return states.masked_fill(~mask[..., None], NEVER).max(1).values


def summed(table: nn.Embedding, hashed: Tensor) -> Tensor:
    """The sum of each word's facts' vectors, where fact 0 is padding.

    An EmbeddingBag would do the same, but is exported as a slow loop.
    """
    return (table(hashed) * (hashed > 0)[..., None]).sum(-2)


class Embedding(nn.Module):
    means: Tensor
    """Each language's mean vector. Left in, it would hide how alike two words' senses are."""
    deviations: Tensor

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("means", torch.zeros(len(LANGUAGES), _ENCODER_WIDTH))
        self.register_buffer("deviations", torch.ones(_ENCODER_WIDTH))
        self.project = nn.Linear(_ENCODER_WIDTH, width + _METRIC_WIDTH, bias=False)
        self.facts = nn.Embedding(BUCKETS, _FACT_WIDTH)
        nn.init.normal_(self.facts.weight, std=0.02)
        self.from_facts = nn.Linear(_FACT_WIDTH, width)
        self.norm = nn.LayerNorm(width)
        # One mask a text costs far fewer random numbers than one a word.
        self.dropout = dropout

    def _dropped(self, states: Tensor) -> Tensor:
        mask = functional.dropout(torch.ones_like(states[:, :1]), self.dropout, self.training)
        return states * mask

    def forward(self, words: Words[Tensor]) -> Embedded:
        centred = (words.vectors - self.means[words.languages, None]) / self.deviations
        projected = self.project(self._dropped(centred))
        states, metric = projected[..., :-_METRIC_WIDTH], projected[..., -_METRIC_WIDTH:]
        facts = summed(self.facts, words.facts)
        return Embedded(
            self._dropped(self.norm(0.5 * states + self.from_facts(4 * facts))),
            (functional.normalize(centred, dim=-1), functional.normalize(metric, dim=-1)),
            words.weights.to(centred.dtype),
            words.mask,
        )


class BothWays(nn.Module):
    """A bidirectional LSTM that reads no padding, added to its input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, width // 2, batch_first=True)
        self.backwards = nn.LSTM(width, width // 2, batch_first=True)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        # Packed sequences would do the same, but have no fast kernel on a CPU.
        places = torch.arange(mask.shape[1])
        turned = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)
        order = turned[..., None].expand_as(states)
        back = self.backwards(states.gather(1, order))[0]
        back = back.gather(1, order[..., : back.shape[-1]])
        return states + torch.cat([self.forwards(states)[0], back], -1)


def _cosines(left: Tensor, rows: Tensor, right: Tensor, columns: Tensor) -> Tensor:
    """[pairs, left words, right words]. Each two texts are multiplied once."""
    if len(left) == len(right) == 1:
        return (left @ right.mT)[rows]
    couples, couple = torch.stack([rows, columns]).unique(dim=1, return_inverse=True)
    return (left[couples[0]] @ right[couples[1]].mT)[couple]


def likeness(
    known: Embedded, rows: Tensor, kernels: Tensor, english: Embedded, columns: Tensor
) -> tuple[Tensor, Tensor]:
    """How the words of a translation answer to parts of a text that is already understood.

    Each of the pairs has a row of `known`, a column of `english`, and `kernels` [pairs, parts,
    known words] that weigh the words of each part. The first part is the site's predicate. The
    results are [pairs, English words, 6 * parts + 3] and [pairs, 2 * parts + 3].
    """
    ours, theirs = known.mask[rows], english.mask[columns]
    shares = kernels / kernels.sum(-1, keepdim=True).clamp(min=1e-6)
    said = english.weights[columns]
    by_word, overall = [], []
    for left, right in zip(known.directions, english.directions, strict=True):
        cosines = _cosines(left, rows, right, columns)
        down = cosines.masked_fill(~ours[..., None], -1)
        across = cosines.masked_fill(~theirs[:, None], -1)
        best = down.max(1, keepdim=True).values
        by_word += [
            2 * shares @ cosines,
            kernels @ (down / _TEMPERATURE).softmax(1),
            shares @ (across / _TEMPERATURE).softmax(2),
            2 * best,
        ]
        explained = (best[:, 0] * said).sum(-1, keepdim=True) / (said.sum(-1, keepdim=True) + 1e-6)
        overall += [
            4 * (shares @ across.max(2, keepdim=True).values)[..., 0] - 2,
            4 * explained - 2,
        ]
    counts = ours.sum(1, keepdim=True).to(said.dtype), theirs.sum(1, keepdim=True).to(said.dtype)
    place = (shares[:, 0] * (torch.arange(ours.shape[1]) + 0.5)).sum(-1, keepdim=True) / counts[0]
    apart = (torch.arange(theirs.shape[1]) + 0.5) / counts[1] - place
    by_word.append(2 * apart.abs()[:, None])
    overall.append((counts[1] / counts[0]).log())
    return torch.cat(by_word, 1).mT, torch.cat(overall, -1)

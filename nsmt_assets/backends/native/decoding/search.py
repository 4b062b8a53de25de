"""Batched beam search over cached decoder states, and forced scoring."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from nsmt_assets.backends.native.config import EOS, PAD
from nsmt_assets.backends.native.decoding.next_symbols import Extender
from nsmt_assets.backends.native.models.matmul import linear
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq, shifted

_FREE_SYMBOLS = 3


class Hypothesis(NamedTuple):
    score: float
    symbols: list[int]
    """Without the end symbol."""


def padded(sentences: Sequence[Sequence[int]], device: torch.device) -> Tensor:
    rows = np.full((len(sentences), max(map(len, sentences))), PAD, dtype=np.int64)
    for row, sentence in zip(rows, sentences, strict=True):
        row[: len(sentence)] = sentence
    return torch.from_numpy(rows).to(device)


@torch.inference_mode()
def forced_scores(
    model: Seq2Seq, sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]
) -> list[float]:
    """The log-probability of each target, its end symbol included."""
    device = model.output_weight.device
    target = padded(targets, device)
    states = model(padded(sources, device), shifted(target))
    logs = linear(states, model.output_weight).log_softmax(dim=2).gather(2, target[:, :, None])
    return logs[:, :, 0].masked_fill(target == PAD, 0).sum(dim=1).tolist()


@torch.inference_mode()
def attention_weights(
    model: Seq2Seq, sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]
) -> list[np.ndarray]:
    """For each pair, (target length, source length): the weights as each symbol is written."""
    device = model.output_weight.device
    state = model.encode(padded(sources, device))
    state.attention = []
    model.decode(shifted(padded(targets, device)), state)
    weights = torch.cat(state.attention, dim=1).cpu().numpy()
    return [w[: len(t), : len(s)] for w, s, t in zip(weights, sources, targets, strict=True)]


@torch.inference_mode()
def beam_search(
    model: Seq2Seq,
    sources: Sequence[Sequence[int]],
    beam: int,
    length_penalty: float,
    only_best: bool = False,
) -> list[list[Hypothesis]]:
    """The best translations of each source, best first: at most `beam` of them.

    A hypothesis scores its log-probability over length ** length_penalty. It holds at least one
    symbol, and at most twice its source's plus ten. A sentence leaves the batch once `beam`
    hypotheses have ended and, unless the model is fairseq's, the best of them outscores every open
    one as it stands. With `only_best` it also leaves once no open one could catch up, though it
    wrote a few more symbols at no cost.
    """
    device, extender = model.output_weight.device, Extender(model.output_weight, model.output_layer)
    state = model.encode(padded(sources, device))
    limits = torch.tensor([2 * len(source) + 10 for source in sources], device=device)
    sentences = torch.arange(len(sources), device=device)
    ended = torch.zeros_like(sentences)
    best_scores = torch.full((len(sources),), -torch.inf, device=device)
    found: list[list[Hypothesis]] = [[] for _ in sources]
    prefixes = torch.full((len(sources), 1), EOS, device=device)
    scores = torch.zeros(len(sources), 1, device=device)

    while len(sentences):
        length, width = prefixes.size(1), scores.size(1)
        states, at_limit = model.decode(prefixes[:, -1:], state)[:, 0], limits < length
        # Twice the beam, so that a full beam is left even if every hypothesis proposes to end.
        top, parents, symbols = extender.best(states, scores, at_limit, length > 1, 2 * beam)
        parents += torch.arange(len(sentences), device=device)[:, None] * width

        ending = ((symbols == EOS) & top.isfinite())[:, :beam]
        ended += ending.sum(dim=1)
        finals = top[:, :beam].masked_fill(~ending, -torch.inf) / length**length_penalty
        best_scores = torch.maximum(best_scores, finals.amax(dim=1))
        rows, ranks = ending.nonzero(as_tuple=True)
        for sentence, score, prefix in zip(
            sentences[rows].tolist(),
            finals[rows, ranks].tolist(),
            prefixes[parents[rows, ranks], 1:].tolist(),
            strict=True,
        ):
            found[sentence].append(Hypothesis(score, prefix))

        scores, chosen = top.masked_fill(symbols == EOS, -torch.inf).topk(min(beam, top.size(1)))
        settled = ended >= beam
        if not model.config.like_fairseq:
            settled &= best_scores >= scores[:, 0] / length**length_penalty
        if only_best:
            settled |= best_scores >= scores[:, 0] / (length + _FREE_SYMBOLS) ** length_penalty
        going = (~(settled | at_limit)).nonzero()[:, 0]
        parents = parents.gather(1, chosen)[going].flatten()
        symbols = symbols.gather(1, chosen)[going].reshape(-1, 1)
        prefixes = torch.cat([prefixes[parents], symbols], dim=1)
        state.keep(parents, going if len(going) < len(sentences) else None)
        scores, sentences, limits = scores[going], sentences[going], limits[going]
        ended, best_scores = ended[going], best_scores[going]
    return [sorted(own, key=lambda hypothesis: -hypothesis.score)[:beam] for own in found]

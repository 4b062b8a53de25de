"""Batched beam search over cached decoder states, and forced scoring."""

from collections.abc import Sequence

import torch
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from nsmt_assets.nmt.config import EOS, PAD, UNK
from nsmt_assets.nmt.model import Seq2Seq


def _padded(sentences: Sequence[Sequence[int]], device: torch.device) -> torch.Tensor:
    rows = [torch.tensor(sentence) for sentence in sentences]
    return pad_sequence(rows, batch_first=True, padding_value=PAD).to(device)


@torch.inference_mode()
def forced_scores(
    model: Seq2Seq, sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]
) -> list[float]:
    """The log-probability of each target, its end symbol included."""
    device = model.output_weight.device
    target = _padded(targets, device)
    states = model(_padded(sources, device), F.pad(target[:, :-1], (1, 0), value=EOS))
    logs = F.linear(states, model.output_weight).log_softmax(dim=2).gather(2, target[:, :, None])
    return logs[:, :, 0].masked_fill(target == PAD, 0).sum(dim=1).tolist()


@torch.inference_mode()
def beam_search(
    model: Seq2Seq, sources: Sequence[Sequence[int]], beam: int, length_penalty: float
) -> list[list[int]]:
    """The best translation of each source, without its end symbol.

    A hypothesis scores its log-probability over length ** length_penalty. It holds at least one
    symbol, and at most twice its source's plus ten. A sentence leaves the batch once `beam`
    hypotheses have ended and the best of them outscores every open one as it stands.
    """
    device = model.output_weight.device
    state = model.encode(_padded(sources, device))
    limits = torch.tensor([2 * len(source) + 10 for source in sources], device=device)
    sentences = torch.arange(len(sources), device=device)
    ended = torch.zeros_like(sentences)
    best_scores = torch.full((len(sources),), -torch.inf, device=device)
    best: list[list[int]] = [[] for _ in sources]
    prefixes = torch.full((len(sources), 1), EOS, device=device)
    scores = torch.zeros(len(sources), 1, device=device)

    while len(sentences):
        length, width = prefixes.size(1), scores.size(1)
        states = model.decode(prefixes[:, -1:], state)[:, 0]
        logs = F.linear(states, model.output_weight).log_softmax(dim=1)
        logs[:, [PAD, UNK, EOS] if length == 1 else [PAD, UNK]] = -torch.inf
        logs = logs.unflatten(0, (-1, width)) + scores[:, :, None]
        at_limit = limits < length
        logs[at_limit, :, EOS + 1 :] = -torch.inf

        # Twice the beam, so that a full beam is left even if every hypothesis proposes to end.
        top, places = logs.flatten(1).topk(min(2 * beam, logs[0].numel()), dim=1)
        first_rows = torch.arange(len(sentences), device=device)[:, None] * width
        parents, symbols = places // logs.size(2) + first_rows, places % logs.size(2)

        ending = ((symbols == EOS) & top.isfinite())[:, :beam]
        ended += ending.sum(dim=1)
        finals, ranks = top[:, :beam].masked_fill(~ending, -torch.inf).max(dim=1)
        finals = finals / length**length_penalty
        for row in (finals > best_scores).nonzero()[:, 0].tolist():
            best[sentences[row]] = prefixes[parents[row, ranks[row]], 1:].tolist()
        best_scores = torch.maximum(best_scores, finals)

        scores, chosen = top.masked_fill(symbols == EOS, -torch.inf).topk(min(beam, top.size(1)))
        settled = (ended >= beam) & (best_scores >= scores[:, 0] / length**length_penalty)
        going = (~(settled | at_limit)).nonzero()[:, 0]
        parents = parents.gather(1, chosen)[going].flatten()
        symbols = symbols.gather(1, chosen)[going].reshape(-1, 1)
        prefixes = torch.cat([prefixes[parents], symbols], dim=1)
        state.keep(parents, going if len(going) < len(sentences) else None)
        scores, sentences, limits = scores[going], sentences[going], limits[going]
        ended, best_scores = ended[going], best_scores[going]
    return best

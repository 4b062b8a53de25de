"""Batches, the losses, and the updates. A run that is stopped goes on from its last checkpoint."""

import logging
import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence

from nsmt_assets.backends.precision import processor_has_bfloat16
from nsmt_assets.files import written_aside
from nsmt_assets.subjects.detection.features import FORM_FACTS
from training.detector.instances import Instance
from training.detector.network import Network, Scores

_BATCH_SUBWORDS, _BATCHES_AN_UPDATE = 288, 2
_RATES = {"layers": 7e-4, "features": 6e-3}
_HEAD_RATE = 1.2e-3
_WARM_UP, _UPDATES_A_CHECKPOINT = 0.03, 200
_WITHOUT_PARSER = 0.15
"""The share of passages that lose the parser's facts, so that the tagger never leans on them."""
_log = logging.getLogger(__name__)
Batch = list[Instance]


def _unparsed(one: Instance) -> Instance:
    kept = [row[:FORM_FACTS] + [0] * (len(row) - FORM_FACTS) for row in one.passage.features]
    return replace(one, passage=replace(one.passage, features=kept))


def batches(instances: Sequence[Instance], draw: random.Random) -> list[Batch]:
    """Of like length, so that little is padding, and of mixed languages."""
    found: list[Batch] = [[]]
    for one in sorted(instances, key=lambda one: (len(one.frozen), draw.random())):
        if (len(found[-1]) + 1) * len(one.frozen) > _BATCH_SUBWORDS:
            found.append([])
        found[-1].append(_unparsed(one) if draw.random() < _WITHOUT_PARSER else one)
    draw.shuffle(found)
    return [batch for batch in found if batch]


def partial_loss(scores: Tensor, allowed: Tensor) -> Tensor:
    """Minus the log of the probability of all the allowed labels together (Jin and Ghahramani)."""
    return (scores.logsumexp(-1) - scores.masked_fill(~allowed, -1e4).logsumexp(-1)).sum()


def _padded(rows: Iterator[Sequence[object]], value: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], True, value)


def _site_loss(scores: Scores, batch: Batch) -> Tensor:
    who = _padded((one.who for one in batch), False)
    is_marked = _padded(([one.marks_sites] * len(one.who) for one in batch), False)
    is_site = who.any(-1)
    elsewhere = scores.sites[is_marked & ~is_site].clamp(max=-1e-6).expm1().neg().log()
    meant = functional.binary_cross_entropy_with_logits(
        scores.who[is_site], who[is_site].float(), reduction="sum"
    )
    return 0.3 * meant - 1.5 * (scores.sites[is_site].sum() + elsewhere.sum())


def _loss(network: Network, batch: Batch) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16, enabled=processor_has_bfloat16()):
        rough = network([one.passage for one in batch], [one.frozen for one in batch])
    scores = Scores(*(own.float() for own in rough))
    subjects = _padded((one.subjects for one in batch), -1)
    pointing = functional.cross_entropy(
        scores.subjects.mT, subjects, ignore_index=-1, reduction="sum"
    )
    labels = partial_loss(scores.labels, _padded((one.labels for one in batch), True))
    agreeing = partial_loss(scores.agreements, _padded((one.agreements for one in batch), True))
    total = labels + 0.4 * agreeing + 0.3 * pointing + _site_loss(scores, batch)
    return total * 16 / (_BATCH_SUBWORDS * _BATCHES_AN_UPDATE)


def fit(network: Network, ordered: Sequence[Batch], checkpoint: Path) -> None:
    """The rate warms up and then falls to nothing. An update's batches run on a core each.

    The frozen weights may lose precision, so save the network and load it again to tag with it.
    """
    learnt, groups = network.learnt(), dict[float, list[Tensor]]()
    for name, weights in learnt.items():
        groups.setdefault(_RATES.get(name.partition(".")[0], _HEAD_RATE), []).append(weights)
    optimiser = torch.optim.AdamW(
        [{"params": weights} for weights in groups.values()], betas=(0.9, 0.98), fused=True
    )
    first, total = 0, len(ordered) // _BATCHES_AN_UPDATE
    if checkpoint.exists():
        first, weights_so_far, moments = torch.load(checkpoint)
        for name, weights in learnt.items():
            weights.data.copy_(weights_so_far[name].data)
        optimiser.load_state_dict(moments)

    def gradients(batch: Batch) -> tuple[Tensor, ...]:
        loss = _loss(network, batch)
        return loss.detach(), *torch.autograd.grad(loss, list(learnt.values()))

    if processor_has_bfloat16():
        # Autocast would convert the frozen weights again for each batch.
        for name, module in network.named_modules():
            if name.endswith("base_layer"):
                module.bfloat16()
    network.train()
    started, losses = time.monotonic(), []
    # In bfloat16, the fused attention kernel is far slower on sentences as short as these.
    with ThreadPoolExecutor(_BATCHES_AN_UPDATE) as pool, sdpa_kernel(SDPBackend.MATH):
        for update in range(first, total):
            share = min((update + 1) / (_WARM_UP * total), 1.4 * (1 - update / total), 1)
            for group, rate in zip(optimiser.param_groups, groups, strict=True):
                group["lr"] = rate * share
            own = ordered[update * _BATCHES_AN_UPDATE : (update + 1) * _BATCHES_AN_UPDATE]
            loss, *summed = (
                sum(rest, one) for one, *rest in zip(*pool.map(gradients, own), strict=True)
            )
            for weights, gradient in zip(learnt.values(), summed, strict=True):
                weights.grad = gradient.contiguous()
            torch.nn.utils.clip_grad_norm_(learnt.values(), 2.0)
            optimiser.step()
            losses.append(loss.item())
            if (update + 1) % _UPDATES_A_CHECKPOINT == 0:
                minutes, mean = (time.monotonic() - started) / 60, sum(losses) / len(losses)
                _log.info("update %d of %d: loss %.3f, %.1f min", update + 1, total, mean, minutes)
                losses.clear()
                with written_aside(checkpoint) as aside:
                    torch.save((update + 1, learnt, optimiser.state_dict()), aside)
    network.eval()

"""Batches and updates. A run that is stopped goes on from the end of its last epoch."""

import logging
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from nsmt_assets.files import written_aside
from nsmt_assets.subjects.judge.batch import LANGUAGES
from nsmt_assets.subjects.judge.vectors import Vectors, key_of
from training.judge.examples import Example
from training.judge.losses import batch_loss
from training.judge.network import Network, Shape

_WORDS_A_BATCH = 1500
_SHARE_WITHOUT_SITES = 0.5
"""Of the lines that have no site, in each epoch. They weigh that much more."""
_log = logging.getLogger(__name__)
Batch = list[tuple[Example, float]]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    seed: int = 1
    epochs: int = 5
    rate: float = 2e-3
    weight_decay: float = 0.1
    average: float = 0.995
    """How much of the running average of the weights each update keeps."""
    shape: Shape = Shape()  # noqa: RUF009


def _length(example: Example) -> int:
    return max(len(own.text.spans) for own in example.translations)


def batches(examples: Sequence[Example], draw: random.Random) -> list[Batch]:
    """Of like length, so that little is padding, and of mixed languages."""
    drawn = [own for own in examples if own.who or draw.random() < _SHARE_WITHOUT_SITES]
    found, rows = list[Batch]([[]]), 0
    for own in sorted(drawn, key=lambda own: _length(own) * draw.uniform(0.9, 1.1)):
        more = 2 + len(own.who) * len(own.translations)
        if found[-1] and (rows + more) * max(_length(own), 14) > _WORDS_A_BATCH:
            found.append([])
            rows = 0
        found[-1].append((own, 1.0 if own.who else 1 / _SHARE_WITHOUT_SITES))
        rows += more
    draw.shuffle(found)
    return found


def _new_network(examples: Sequence[Example], vectors: Vectors, recipe: Recipe) -> Network:
    """With the means and the deviations of the encoder's vectors."""
    torch.manual_seed(recipe.seed)
    network, by_language = Network(recipe.shape), dict[str, list[np.ndarray]]()
    for own in random.Random(1).sample(examples, min(len(examples), 4000)):
        by_language.setdefault(own.scene.language, []).append(vectors[key_of(own.scene.source)])
        by_language.setdefault("en", []).append(vectors[key_of(own.translations[0].text)])
    words = {code: torch.tensor(np.concatenate(own)).float() for code, own in by_language.items()}
    means = {code: own.mean(0) for code, own in words.items()}
    overall = torch.stack(list(means.values())).mean(0)
    network.embedding.means = torch.stack([means.get(code, overall) for code in LANGUAGES])
    network.embedding.deviations = torch.cat([words[c] - means[c] for c in words]).std(0)
    return network


def fit(
    examples: Sequence[Example],
    vectors: Vectors,
    recipe: Recipe,
    checkpoint: Path,
    after_epoch: Callable[[Network], None] = lambda network: None,
) -> Network:
    """The running average of the weights. The rate warms up, and then falls to nothing."""
    network = _new_network(examples, vectors, recipe)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(recipe.average))
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=recipe.weight_decay, fused=True
    )
    parts: dict[str, Any] = {"network": network, "average": average, "optimiser": optimiser}
    averaged, first = cast(Network, average.module.eval()), 0
    if checkpoint.exists():
        state = torch.load(checkpoint)
        first = state["epochs"]
        for name, part in parts.items():
            part.load_state_dict(state[name])
    for epoch in range(first, recipe.epochs):
        draw, started, total = random.Random(f"{recipe.seed} {epoch}"), time.monotonic(), 0.0
        torch.manual_seed(draw.getrandbits(32))
        ordered = batches(examples, draw)
        network.train()
        for at, own in enumerate(ordered):
            done = (epoch + at / len(ordered)) / recipe.epochs
            optimiser.param_groups[0]["lr"] = recipe.rate * min(done / 0.03, 1, (1 - done) / 0.7)
            loss = batch_loss(network, own, vectors, draw) / 60
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
            optimiser.step()
            optimiser.zero_grad()
            average.update_parameters(network)
            total += loss.item()
        seconds = time.monotonic() - started
        _log.info("epoch %d: loss %.3f, %d s", epoch + 1, total / len(ordered), seconds)
        with written_aside(checkpoint) as aside:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save(state | {"epochs": epoch + 1}, aside)
        after_epoch(averaged)
    return averaged

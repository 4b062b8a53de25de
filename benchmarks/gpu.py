"""Checks a GPU against the CPU, and times each option against a plain torch.nn.Transformer.

It needs only torch, numpy and safetensors: python -m benchmarks.gpu
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native.config import EOS, PAD, ModelConfig, TrainConfig
from nsmt_assets.backends.native.engine import TrainingJob
from nsmt_assets.backends.native.models.architectures import ARCHITECTURES
from nsmt_assets.backends.native.models.seq2seq import shifted
from nsmt_assets.backends.native.models.transformer import positions
from nsmt_assets.backends.native.torch_engine import TorchEngine
from nsmt_assets.backends.native.training.dataset import Pairs, as_part, write_sentences
from nsmt_assets.backends.native.training.trainer import Trainer

_THESIS = ModelConfig("transformer", 32_000, 24_000, 6, 512, 0.3, False, 1024, 4, False)
_TRAINING = TrainConfig(1, 64, "sentences", 5e-4, 4000, "inverse_sqrt", 0.1, 1e-4, 0, 25)
_OPTIONS = ("mixed_precision", "prefetch", "compile")


def _write(folder: Path, symbols: int, mean_length: int) -> list[list[int]]:
    """A copying task. Gives its validation sentences."""
    draw = np.random.default_rng(1)
    for split, count in (("train", 8000), ("valid", 200)):
        lengths = draw.gamma(3, mean_length / 3, count).clip(1, 200).astype(int)
        sentences = [[*draw.integers(3, symbols, length).tolist(), EOS] for length in lengths]
        for side in ("source", "target"):
            write_sentences(folder, f"{split}.{side}", [as_part(sentences)])
    return sentences


def check(folder: Path, device: Device, architecture: str, updates: int) -> dict[str, float]:
    sources, cpu = _write(folder, 30, 5), replace(device, name="cpu")
    model = ModelConfig(architecture, 30, 30, 2, 64, 0, True, 128, 4, False)
    training = replace(_TRAINING, learning_rate=3e-3, warmup_updates=50, max_updates=updates)
    job, engine = TrainingJob(model, training, folder, folder, folder), TorchEngine()
    losses = [
        [trainer.update(rows, 1e-4)[0] for rows in trainer.batches(0)[:5]]
        for trainer in (Trainer(job, cpu), Trainer(job, device))
    ]
    engine.train(job, device, lambda message: None)
    here, there = (engine.search(folder, sources, 5, 1.0, d) for d in (cpu, device))
    return {
        "largest_relative_loss_difference": float(np.abs(np.divide(*losses) - 1).max()),
        "same_translations": float(np.mean([a == b for a, b in zip(here, there, strict=True)])),
    }


def _plain(job: TrainingJob, device: str) -> Callable[[np.ndarray], object]:
    c, pairs = job.model, Pairs(job.data, "train")
    tables = [nn.Embedding(size, c.width) for size in (c.vocabulary_size, c.target_size)]
    core = nn.Transformer(
        c.width, c.heads, c.layers, c.layers, c.feed_forward, c.dropout, batch_first=True
    )
    optimizer = torch.optim.AdamW(nn.ModuleList([*tables, core]).to(device).parameters(), 1e-4)

    def update(rows: np.ndarray) -> float:
        source, target = (torch.from_numpy(side).to(device) for side in pairs.padded(rows))
        inputs = [
            table(x) + positions(0, x.size(1), c, x.device)
            for table, x in zip(tables, (source, shifted(target)), strict=True)
        ]
        future = core.generate_square_subsequent_mask(target.size(1), target.device)
        masks = dict.fromkeys(("src_key_padding_mask", "memory_key_padding_mask"), source == PAD)
        logits = F.linear(core(*inputs, tgt_mask=future, **masks), tables[1].weight)
        loss = F.cross_entropy(
            logits.flatten(0, 1), target.flatten(), ignore_index=PAD, label_smoothing=0.1
        )
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss.item()

    return update


def speeds(
    folder: Path, device: Device, model: ModelConfig, updates: int, options: list[str]
) -> dict[str, float]:
    """Target symbols a second, on a second pass over the batches. Each option joins the last."""
    _write(folder, model.target_size, 30)
    job, pairs = TrainingJob(model, _TRAINING, folder, folder, folder), Pairs(folder, "train")
    batches = pairs.batches(64, "sentences", (1,))[:updates]

    def rate(
        update: Callable[[np.ndarray], object], expect: Callable[[np.ndarray], object]
    ) -> float:
        for _ in range(2):
            started = time.perf_counter()
            for rows, following in zip(batches, [*batches[1:], batches[0]], strict=True):
                expect(following)
                update(rows)
        return int(pairs.target.lengths[np.concatenate(batches)].sum()) / (
            time.perf_counter() - started
        )

    found = {"plain": rate(_plain(job, device.name), len)}
    for count in range(len(options) + 1):
        trainer = Trainer(job, replace(device, **dict.fromkeys(options[:count], True)))
        name = " + ".join(["ours", *options[:count]])
        found[name] = rate(lambda rows, own=trainer: own.update(rows, 1e-4), trainer.expect)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--rehearse", action="store_true", help="a tiny model on the CPU, only to see that it runs"
    )
    parser.add_argument("--options", nargs="*", choices=_OPTIONS, default=list(_OPTIONS))
    given = parser.parse_args()
    if not (given.rehearse or torch.cuda.is_available()):
        raise SystemExit("torch sees no GPU. --rehearse runs a tiny model on the CPU.")
    device = Device("cpu" if given.rehearse else "cuda", torch.get_num_threads())
    tiny = replace(_THESIS, vocabulary_size=50, target_size=50, layers=1, width=16, feed_forward=16)
    found = {}
    for name in ARCHITECTURES:
        with tempfile.TemporaryDirectory() as folder:
            found[name] = check(Path(folder), device, name, 3 if given.rehearse else 600)
    with tempfile.TemporaryDirectory() as folder:
        model, updates = (tiny, 2) if given.rehearse else (_THESIS, 100)
        found["tokens_a_second"] = speeds(Path(folder), device, model, updates, given.options)
    print(json.dumps(found, indent=1))


if __name__ == "__main__":
    main()

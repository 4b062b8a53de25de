"""Measurements that run in a process of their own, so that no engine's settings reach another."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.fairseq.convert import converted_config, converted_weights
from nsmt_assets.backends.native.decoding import ctranslate
from nsmt_assets.backends.native.engine import TrainingJob
from nsmt_assets.backends.native.models.architectures import build_model
from nsmt_assets.backends.native.models.weights import load_model
from nsmt_assets.backends.native.torch_engine import best_translations, configure
from nsmt_assets.backends.native.training.schedule import learning_rate
from nsmt_assets.backends.native.training.trainer import Trainer

Report = Callable[[str], None]
Sentences = Sequence[Sequence[int]]


def _learner(engine: str, job: TrainingJob, device: Device) -> Any:
    if engine == "torch":
        configure(device)
        return Trainer(job, device)
    from nsmt_assets.backends.fairseq.learner import FairseqLearner

    torch.set_num_threads(device.threads)
    return FairseqLearner(job, device)


def fairseq_batches(job: TrainingJob, device: Device, count: int, _: Report) -> list[np.ndarray]:
    return _learner("fairseq", job, device).batches(0)[:count]


def speed(
    engine: str, job: TrainingJob, device: Device, batches: list[np.ndarray], _: Report
) -> float:
    """The first batch warms up."""
    learner = _learner(engine, job, device)
    learner.update(batches[0], 1e-4)
    started = time.perf_counter()
    tokens = sum(learner.update(rows, 1e-4)[1] for rows in batches[1:])
    return tokens / (time.perf_counter() - started)


def search(
    checkpoint: Path, sources: Sentences, device: Device, _: Report
) -> tuple[float, Sentences]:
    configure(device)
    model, started = load_model(checkpoint), time.perf_counter()
    found = best_translations(model, sources, 5, 1.0, only_best=True)
    return time.perf_counter() - started, [own[0].symbols for own in found]


def ctranslate_search(
    checkpoint: Path, sources: Sentences, device: Device, _: Report
) -> tuple[float, Sentences]:
    translator, started = ctranslate.load(checkpoint, device), time.perf_counter()
    found = ctranslate.search(translator, sources, 5, 1.0)
    return time.perf_counter() - started, found


def time_to_bleu(
    engine: str,
    job: TrainingJob,
    device: Device,
    test: Sequence[tuple[str, str]],
    wanted: float,
    report: Report,
) -> float:
    """Training seconds until BLEU is reached, by interpolation. Evaluating is not counted."""
    from sacrebleu import corpus_bleu

    from nsmt_assets.backends.native.codec import Codec

    codec, learner = Codec(job.data / "codec"), _learner(engine, job, device)
    sources = [
        codec.encode_tokens(codec.tokens(source, "foreign"), "foreign") for source, _ in test
    ]
    model = build_model(job.model if engine == "torch" else converted_config(job.model)).eval()
    at, before = learner.at, (0.0, 0.0)
    for at.epoch in range(20):
        batches = learner.batches(at.epoch)
        for at.batch, rows in enumerate(batches):
            started = time.perf_counter()
            learner.update(rows, learning_rate(job.training, at, len(batches)))
            at.seconds, at.updates = at.seconds + time.perf_counter() - started, at.updates + 1
            # An untrained model writes to the length limit, which takes long and tells nothing.
            if at.updates >= 400 and at.updates % 100 == 0:
                model.load_state_dict(
                    learner.kept.state_dict()
                    if engine == "torch"
                    else converted_weights(job.model, learner.model.state_dict())
                )
                outputs = [
                    codec.decode(own[0].symbols)
                    for own in best_translations(model, sources, 5, 1.0)
                ]
                bleu = corpus_bleu(outputs, [[reference for _, reference in test]]).score
                report(f"{engine}: BLEU {bleu:.1f} after {at.updates} updates, {at.seconds:.0f} s")
                if bleu >= wanted:
                    return float(np.interp(wanted, [before[0], bleu], [before[1], at.seconds]))
                before = bleu, at.seconds
    raise SystemExit(f"{engine} did not reach BLEU {wanted} in 20 epochs.")

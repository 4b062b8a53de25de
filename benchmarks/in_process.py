"""Measurements that run in a process of their own, so that no engine's settings reach another."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import torch

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.fairseq.convert import converted_config, converted_weights
from nsmt_assets.backends.native import ctranslate_engine
from nsmt_assets.backends.native.config import EOS
from nsmt_assets.backends.native.engine import TrainingJob, load_engine
from nsmt_assets.backends.native.models.architectures import build_model
from nsmt_assets.backends.native.torch_engine import best_translations, configure
from nsmt_assets.backends.native.training.schedule import learning_rate
from nsmt_assets.backends.native.training.trainer import Trainer
from nsmt_assets.progress import Report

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
    engine: str, checkpoint: Path, sources: Sentences, device: Device, _: Report
) -> tuple[float, Sentences]:
    searcher, started = load_engine(engine).searcher(checkpoint, device), time.perf_counter()
    found = searcher(sources, 5, 1.0, True)
    return time.perf_counter() - started, [own[0].symbols for own in found]


def ctranslate_search(
    checkpoint: Path, sources: Sentences, device: Device, _: Report
) -> tuple[float, Sentences]:
    """CTranslate2 as its guide sets it up: its own int8, and a translator on each core."""
    with tempfile.TemporaryDirectory() as folder:
        ctranslate_engine.convert(checkpoint, Path(folder))
        translator = ctranslate2.Translator(
            folder, compute_type="int8", inter_threads=device.threads, intra_threads=1
        )
    named = [["</s>" if number == EOS else str(number) for number in own] for own in sources]
    limit, started = 2 * max(map(len, sources)) + 10, time.perf_counter()
    found = translator.translate_batch(
        named,
        beam_size=5,
        max_batch_size=64,
        max_decoding_length=limit,
        disable_unk=True,
        suppress_sequences=[["<s>"]],
    )
    return time.perf_counter() - started, [[*map(int, own.hypotheses[0])] for own in found]


def rereading(
    checkpoint: Path, texts: Sequence[str], beam: int, device: Device, report: Report
) -> dict[str, float]:
    """The seconds of a plain translation, and of one with rereading. The first lines warm up."""
    from nsmt_assets.backends.backend import Search, Source
    from nsmt_assets.backends.native.translator import NativeTranslator
    from nsmt_assets.parsing.parsers import Parser
    from nsmt_assets.recovery.choosing import reread
    from nsmt_assets.subjects.analysis import Parsers

    translator, parsers = (
        NativeTranslator(checkpoint, device, "int8"),
        Parsers(Parser("es"), Parser("en")),
    )
    for lines in (texts[:20], texts[20:]):
        sources, started = list(map(Source, lines)), time.perf_counter()
        translator.translate(sources, Search())
        plain, options = time.perf_counter(), translator.candidates(sources, Search(beam))
        reread(lines, [None] * len(lines), options, parsers, report)
    return {"peer": plain - started, "ours": time.perf_counter() - plain}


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

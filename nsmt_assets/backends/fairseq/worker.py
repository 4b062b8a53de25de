"""What the fairseq process does: train, search and score."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import groupby
from pathlib import Path
from typing import Any

import torch
from dagster_pipes import DAGSTER_PIPES_CONTEXT_ENV_VAR, open_dagster_pipes
from safetensors.torch import load_file, save_file
from torch import Tensor

from nsmt_assets.backends import interruption
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.fairseq.convert import converted_config, converted_weights
from nsmt_assets.backends.fairseq.learner import FairseqLearner, Shifted, build
from nsmt_assets.backends.memory import in_parts
from nsmt_assets.backends.native.engine import TrainingJob
from nsmt_assets.backends.native.models.weights import load_config, save_model
from nsmt_assets.backends.native.torch_engine import configure
from nsmt_assets.backends.precision import autocast
from nsmt_assets.backends.trainable import Point, Trained
from nsmt_assets.progress import Report

WEIGHTS = "fairseq.safetensors"
_SYMBOLS_IN_A_SEARCH = 12_000
_UNUSED_COPY = re.compile(r"(in_proj|out_proj|fc[12])_(weight|bias)$")

Sentences = Sequence[Sequence[int]]


@contextmanager
def _pipes() -> Iterator[Callable[[Point], None]]:
    """Under Dagster, fairseq's log goes to the run. Yields what sends it a point of the curve."""
    if DAGSTER_PIPES_CONTEXT_ENV_VAR not in os.environ:
        yield lambda point: None
        return
    with open_dagster_pipes() as pipes:
        logger = logging.getLogger("fairseq")
        logger.setLevel(logging.INFO)
        logger.addHandler(pipes.log.handlers[0])
        yield pipes.report_custom_message


def train(job: TrainingJob, device: Device, report: Report) -> Trained:
    configure(device)
    with _pipes() as send:
        learner = FairseqLearner(job, device)
        curve, sent = learner.at.curve, len(learner.at.curve)

        def report_and_send(message: str) -> None:
            nonlocal sent
            for point in curve[sent:]:
                send(point)
            sent = len(curve)
            report(message)

        stopped_by = learner.run(report_and_send)
    weights = {n: t for n, t in learner.best_weights.items() if not _UNUSED_COPY.search(n)}
    # A buffer that only marks the device, and that fairseq leaves uninitialised.
    weights |= {n: torch.zeros_like(t) for n, t in weights.items() if n.endswith("._float_tensor")}
    save_file(weights, job.output / WEIGHTS)
    save_model(job.output, converted_config(job.model), converted_weights(job.model, weights))
    named = learner.model.named_parameters()
    return Trained(sum(p.numel() for n, p in named if n in weights), stopped_by, curve)


def load(checkpoint: Path, device: Device) -> tuple[Any, Any, Any]:
    settings, task, model = build(load_config(checkpoint), device, [])
    model.load_state_dict(load_file(checkpoint / WEIGHTS))
    return settings, task, model.to(device.name).eval()


def _of_one_length(sources: Sentences, symbols: int) -> Iterator[list[int]]:
    """fairseq limits an output by its batch's longest source, so a mixed batch would change it."""
    order = sorted(range(len(sources)), key=lambda row: len(sources[row]))
    for length, group in groupby(order, key=lambda row: len(sources[row])):
        rows, size = list(group), max(symbols // length, 1)
        for at in range(0, len(rows), size):
            interruption.stop_if_asked()
            yield rows[at : at + size]


def _input(sources: Sentences, rows: list[int], device: Device) -> dict[str, Tensor]:
    tokens = torch.stack([Shifted(sources)[row] for row in rows]).to(device.name)
    return {"src_tokens": tokens, "src_lengths": torch.full((len(rows),), tokens.size(1))}


def search(
    checkpoint: Path,
    sources: Sentences,
    beam: int,
    length_penalty: float,
    device: Device,
    report: Report,
) -> list[list[int]]:
    configure(device)
    settings, task, model = load(checkpoint, device)
    model.prepare_for_inference_(settings)
    options = settings.generation
    options.beam, options.lenpen, options.unkpen = beam, length_penalty, torch.inf
    options.max_len_a, options.max_len_b = 2, 10
    generator = task.build_generator(
        [model], options, extra_gen_cls_kwargs={"tokens_to_suppress": ["<s>"]}
    )

    def best(rows: list[int]) -> list[list[int]]:
        # fairseq's own mixed precision is for GPUs alone.
        with autocast(device) if device.name == "cuda" else nullcontext():
            sample = {"net_input": _input(sources, rows, device)}
            found = task.inference_step(generator, [model], sample)
        return [(hypotheses[0]["tokens"][:-1] - 1).tolist() for hypotheses in found]

    outputs = dict[int, list[int]]()
    for rows in _of_one_length(sources, _SYMBOLS_IN_A_SEARCH // beam):
        outputs.update(zip(rows, in_parts(best, rows), strict=True))
    return [outputs[row] for row in range(len(sources))]


@torch.no_grad()
def logits(model: Any, source: Sequence[int], target: Sequence[int], device: Device) -> Tensor:
    previous = Shifted([target])[0].roll(1)[None].to(device.name)
    return model(**_input([source], [0], device), prev_output_tokens=previous)[0][0].cpu()


def score(
    checkpoint: Path, sources: Sentences, targets: Sentences, device: Device, report: Report
) -> list[float]:
    configure(device)
    model, scores = load(checkpoint, device)[2], []
    for source, target in zip(sources, targets, strict=True):
        logs = logits(model, source, target, device).log_softmax(dim=1)
        scores.append(float(logs.gather(1, Shifted([target])[0][:, None]).sum()))
    return scores

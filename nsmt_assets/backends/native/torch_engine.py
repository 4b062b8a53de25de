"""The engine that trains and searches with this package's own models."""

import ctypes
import os
import platform
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import torch
from torch import distributed as ranks

from nsmt_assets.backends import interruption, subprocesses
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.memory import in_parts
from nsmt_assets.backends.native.decoding.search import Hypothesis, beam_search, forced_scores
from nsmt_assets.backends.native.engine import TrainingJob
from nsmt_assets.backends.native.models.seq2seq import Seq2Seq
from nsmt_assets.backends.native.models.weights import load_model, save_model
from nsmt_assets.backends.native.training.dataset import cuts_by_tokens
from nsmt_assets.backends.native.training.trainer import Trainer
from nsmt_assets.backends.precision import autocast
from nsmt_assets.backends.trainable import Trained
from nsmt_assets.progress import Report

_SYMBOLS_IN_A_SEARCH = 14_000
_PAIRS_IN_A_SCORING = 32
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8

Searcher = Callable[[Sequence[Sequence[int]], int, float, bool], list[list[Hypothesis]]]
"""Takes sources, the beam, the length penalty, and whether only the best of each is wanted."""


class TorchEngine:
    def train(self, job: TrainingJob, device: Device, report: Report) -> Trained:
        if device.processes == 1:
            return _train(job, device, report)
        meeting = job.scratch / f"meeting-{uuid.uuid4().hex}"
        environments = [{"RANK": str(rank)} for rank in range(device.processes)]
        return subprocesses.call(
            f"{__name__}:train_as_rank", (job, device, meeting), report, environments
        )

    def search(
        self,
        checkpoint: Path,
        sources: Sequence[Sequence[int]],
        beam: int,
        length_penalty: float,
        device: Device,
    ) -> list[list[int]]:
        found = self.searcher(checkpoint, device)(sources, beam, length_penalty, True)
        return [own[0].symbols if own else [] for own in found]

    def searcher(self, checkpoint: Path, device: Device) -> Searcher:
        """Load the model, ready to search."""
        configure(device)
        model = self._to_search(load_model(checkpoint, device.name), device)
        return lambda sources, beam, length_penalty, only_best: best_translations(
            model, sources, beam, length_penalty, device, only_best
        )

    def _to_search(self, model: Seq2Seq, device: Device) -> Seq2Seq:
        return model

    def score(
        self,
        checkpoint: Path,
        sources: Sequence[Sequence[int]],
        targets: Sequence[Sequence[int]],
        device: Device,
    ) -> list[float]:
        configure(device)
        model, size = load_model(checkpoint, device.name), _PAIRS_IN_A_SCORING

        def score(rows: list[int]) -> list[float]:
            return forced_scores(model, *([side[r] for r in rows] for side in (sources, targets)))

        rows = range(len(sources))
        return [s for at in rows[::size] for s in in_parts(score, rows[at : at + size])]


def by_length(sources: Sequence[Sequence[int]], symbols: int) -> Iterator[list[int]]:
    """The rows, in batches of like lengths that hold at most so many symbols."""
    lengths = np.array([len(source) for source in sources])
    order = lengths.argsort(kind="stable")
    if not sources:
        return
    for rows in np.split(order, cuts_by_tokens(lengths[order].tolist(), symbols)):
        interruption.stop_if_asked()
        yield rows.tolist()


def best_translations(
    model: Seq2Seq,
    sources: Sequence[Sequence[int]],
    beam: int,
    length_penalty: float,
    device: Device | None = None,
    only_best: bool = False,
) -> list[list[Hypothesis]]:
    """On a CPU each thread takes whole batches, since a step is too small to share well."""
    threads, outputs = torch.get_num_threads(), dict[int, list[Hypothesis]]()
    batches = list(by_length(sources, _SYMBOLS_IN_A_SEARCH // beam))[::-1]

    def search_part(rows: list[int]) -> list[list[Hypothesis]]:
        with autocast(device) if device else nullcontext():
            return beam_search(
                model, [sources[row] for row in rows], beam, length_penalty, only_best
            )

    def search(rows: list[int]) -> None:
        interruption.stop_if_asked()
        outputs.update(zip(rows, in_parts(search_part, rows), strict=True))

    is_shared = len(batches) >= threads > 1 and not model.output_weight.is_cuda
    pool = ThreadPoolExecutor(threads, initializer=configure, initargs=(Device("cpu", 1),))
    try:
        list((pool.map if is_shared else map)(search, batches))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)
    return [outputs[row] for row in range(len(sources))]


def _train(job: TrainingJob, device: Device, report: Report) -> Trained:
    configure(device)
    trainer = Trainer(job, device)
    stopped_by = trainer.run(report)
    if trainer.rank == 0:
        save_model(job.output, job.model, trainer.best_weights)
    parameters = sum(parameter.numel() for parameter in trainer.model.parameters())
    return Trained(parameters, stopped_by, trainer.at.curve)


def train_as_rank(job: TrainingJob, device: Device, meeting: Path, report: Report) -> Trained:
    rank = int(os.environ["RANK"])
    if device.name == "cuda":
        torch.cuda.set_device(rank)
    elif platform.system() == "Linux":
        # All processes are on one machine, so nothing need listen on its network.
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    backend = "nccl" if device.name == "cuda" else "gloo"
    ranks.init_process_group(backend, f"file://{meeting}", rank=rank, world_size=device.processes)
    try:
        return _train(job, device, report)
    finally:
        ranks.destroy_process_group()


def configure(device: Device) -> None:
    torch.set_num_threads(max(device.threads // device.processes, 1))
    # Saturated gates and softmaxes yield denormal numbers, which slow a CPU many times over.
    torch.set_flush_denormal(True)
    if platform.libc_ver()[0] == "glibc":
        # Else each large tensor goes back to the system, and its pages are faulted in again.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(_M_ARENA_MAX, 1)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**30)

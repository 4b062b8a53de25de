"""The engine that trains and searches in this process."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file

from nsmt_assets.files import read_stamped, write_json
from nsmt_assets.nmt.architectures import build_model
from nsmt_assets.nmt.config import ModelConfig
from nsmt_assets.nmt.dataset import cuts_by_tokens
from nsmt_assets.nmt.engine import Device, Trained, TrainingJob
from nsmt_assets.nmt.model import Seq2Seq
from nsmt_assets.nmt.search import beam_search, forced_scores
from nsmt_assets.nmt.trainer import Trainer

_FORMAT = 1
_SYMBOLS_IN_A_SEARCH = 8_000
_PAIRS_IN_A_SCORING = 32


class TorchEngine:
    def train(self, job: TrainingJob, device: Device, report: Callable[[str], None]) -> Trained:
        _configure(device)
        state_file = job.scratch / f"state.v{_FORMAT}.safetensors"
        trainer = Trainer(job.model, job.training, job.data, state_file, device.name)
        stopped_by = trainer.run(report)
        save_file(trainer.best_weights, job.output / "model.safetensors")
        write_json(job.output / "model.json", {"format": _FORMAT, "model": asdict(job.model)})
        parameters = sum(parameter.numel() for parameter in trainer.model.parameters())
        return Trained(parameters, stopped_by, trainer.at.curve)

    def search(
        self,
        checkpoint: Path,
        sources: Sequence[Sequence[int]],
        beam: int,
        length_penalty: float,
        device: Device,
    ) -> list[list[int]]:
        if not sources:
            return []
        model = _load(checkpoint, device)
        lengths = np.array([len(source) for source in sources])
        order = lengths.argsort(kind="stable")
        outputs: dict[int, list[int]] = {}
        cuts = cuts_by_tokens(lengths[order].tolist(), _SYMBOLS_IN_A_SEARCH // beam)
        for rows in np.split(order, cuts):
            found = beam_search(model, [sources[row] for row in rows], beam, length_penalty)
            outputs.update(zip(rows.tolist(), found, strict=True))
        return [outputs[row] for row in range(len(sources))]

    def score(
        self,
        checkpoint: Path,
        sources: Sequence[Sequence[int]],
        targets: Sequence[Sequence[int]],
        device: Device,
    ) -> list[float]:
        model, size = _load(checkpoint, device), _PAIRS_IN_A_SCORING
        batches = (
            (sources[at : at + size], targets[at : at + size])
            for at in range(0, len(sources), size)
        )
        return [score for batch in batches for score in forced_scores(model, *batch)]


def _load(checkpoint: Path, device: Device) -> Seq2Seq:
    _configure(device)
    model = build_model(ModelConfig(**read_stamped(checkpoint / "model.json", _FORMAT)["model"]))
    model.load_state_dict(load_file(checkpoint / "model.safetensors"))
    return model.to(device.name).eval()


def _configure(device: Device) -> None:
    torch.set_num_threads(device.threads)
    # Saturated gates and softmaxes yield denormal numbers, which slow a CPU many times over.
    torch.set_flush_denormal(True)

"""The training loop of the torch engine."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.nmt.architectures import build_model
from nsmt_assets.nmt.config import ModelConfig, TrainConfig
from nsmt_assets.nmt.dataset import Pairs
from nsmt_assets.nmt.loss import summed_loss
from nsmt_assets.nmt.schedule import Progress, learning_rate, reason_to_stop

_SECONDS_BETWEEN_REPORTS = 15
_SECONDS_BETWEEN_SAVES = 300


class Trainer:
    """Trains on the splits in `data`, keeping in `state_file` all it needs to carry on."""

    def __init__(
        self, model: ModelConfig, config: TrainConfig, data: Path, state_file: Path, device: str
    ) -> None:
        torch.manual_seed(config.seed)
        self.config, self.state_file, self.device = config, state_file, torch.device(device)
        self.train_pairs, self.valid_pairs = Pairs(data, "train"), Pairs(data, "valid")
        self.model = build_model(model).to(self.device)
        self.optimizer = torch.optim.AdamW(
            self.model.parameters(), betas=(0.9, 0.98), weight_decay=config.weight_decay, fused=True
        )
        self.on_gpu = self.device.type == "cuda"
        # Cards before Ampere, the thesis's V100 among them, have no bfloat16 and need loss scaling.
        needs_scaling = self.on_gpu and not torch.cuda.is_bf16_supported(including_emulation=False)
        self.half = torch.float16 if needs_scaling else torch.bfloat16
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=needs_scaling)
        self.at = Progress()
        self.best_weights: dict[str, Tensor] = {}
        if state_file.exists():
            self._restore()

    def run(self, report: Callable[[str], None]) -> str:
        """Train to the end, and give the setting that ended it. `report` may raise to cancel."""
        at, config = self.at, self.config
        if at.updates:
            report(f"resuming at update {at.updates:,}")
        batches = self._batches()
        reported = saved = time.monotonic()
        while not (reason := reason_to_stop(config, at, len(batches))):
            started = time.monotonic()
            self._update(batches[at.batch], learning_rate(config, at, len(batches)))
            now = time.monotonic()
            at.seconds += now - started
            at.batch += 1
            if at.batch == len(batches) or reason_to_stop(config, at, len(batches)):
                self._validate(at.epoch + at.batch / len(batches))
                at.seconds += time.monotonic() - now
                if at.batch == len(batches):
                    at.epoch, at.batch = at.epoch + 1, 0
                    batches = self._batches()
                self._save()
                reported = saved = time.monotonic()
                report(_describe(at.curve[-1]))
            elif now - saved > _SECONDS_BETWEEN_SAVES:
                self._save()
                saved = now
            elif now - reported > _SECONDS_BETWEEN_REPORTS:
                reported = now
                report(
                    f"epoch {at.epoch + at.batch / len(batches):.2f}, update {at.updates:,}, "
                    f"{at.seconds:.0f} s: loss {at.loss_sum / at.loss_tokens:.3f}"
                )
        return reason

    def _batches(self) -> list[np.ndarray]:
        config = self.config
        seed = (config.seed, self.at.epoch)
        return self.train_pairs.batches(config.batch_size, config.batch_unit, seed)

    def _loss(self, pairs: Pairs, rows: np.ndarray) -> Tensor:
        source = torch.from_numpy(pairs.source.padded(rows)).to(self.device)
        target = torch.from_numpy(pairs.target.padded(rows)).to(self.device)
        with torch.autocast(self.device.type, self.half, enabled=self.on_gpu):
            return summed_loss(self.model, source, target, self.config.label_smoothing)

    def _update(self, rows: np.ndarray, rate: float) -> None:
        tokens = int(self.train_pairs.target.lengths[rows].sum())
        loss = self._take_gradient(rows, tokens)
        if not math.isfinite(loss):
            raise NsmtError(
                f"Training diverged at update {self.at.updates + 1:,}: the loss is {loss}. "
                "Lower training.learning_rate or raise training.warmup_updates."
            )
        if self.config.clip_norm:
            self.scaler.unscale_(self.optimizer)
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.config.clip_norm)
        self.optimizer.param_groups[0]["lr"] = rate
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.at.updates += 1
        self.at.loss_sum += loss
        self.at.loss_tokens += tokens

    def _take_gradient(self, rows: np.ndarray, tokens: int) -> float:
        """A batch that does not fit in memory is taken in parts, never skipped."""
        parts = 1
        while True:
            self.optimizer.zero_grad()
            try:
                total = 0.0
                for part in np.array_split(rows, parts):
                    loss = self._loss(self.train_pairs, part)
                    self.scaler.scale(loss / tokens).backward()
                    total += loss.item()
                return total
            except torch.OutOfMemoryError:
                if parts == len(rows):
                    raise NsmtError(
                        "One sentence pair does not fit in the device's memory. "
                        "Lower cleaning.max_tokens or choose a smaller size."
                    ) from None
                parts = min(2 * parts, len(rows))

    @torch.no_grad()
    def _validate(self, epoch: float) -> None:
        at, valid = self.at, self.valid_pairs
        self.model.eval()
        batches = valid.batches(self.config.batch_size, self.config.batch_unit, (0,))
        loss = sum(self._loss(valid, rows).item() for rows in batches)
        loss /= int(valid.target.lengths.sum())
        self.model.train()
        at.epochs_since_best += 1
        if at.best_loss is None or loss < at.best_loss:
            at.best_loss, at.epochs_since_best = loss, 0
            weights = self.model.state_dict()
            self.best_weights = {name: t.to("cpu", copy=True) for name, t in weights.items()}
        at.curve.append(
            {
                "epoch": epoch,
                "updates": at.updates,
                "seconds": at.seconds,
                "train_loss": at.loss_sum / at.loss_tokens,
                "valid_loss": loss,
                "learning_rate": self.optimizer.param_groups[0]["lr"],
            }
        )
        at.loss_sum, at.loss_tokens = 0.0, 0

    def _save(self) -> None:
        groups = {
            "model": self.model.state_dict(),
            "best": self.best_weights,
            "random": {"cpu": torch.get_rng_state()},
            **{f"adam{n}": state for n, state in self.optimizer.state_dict()["state"].items()},
        }
        if self.on_gpu:
            groups["random"]["cuda"] = torch.cuda.get_rng_state(self.device)
        tensors = {f"{g}/{name}": t for g, group in groups.items() for name, t in group.items()}
        notes = {"progress": asdict(self.at), "scaler": self.scaler.state_dict()}
        with written_aside(self.state_file) as aside:
            save_file(tensors, aside, {name: json.dumps(note) for name, note in notes.items()})

    def _restore(self) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in load_file(self.state_file).items():
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = tensor.clone()
        with safe_open(self.state_file, "pt") as file:
            notes = {name: json.loads(note) for name, note in file.metadata().items()}
        self.at = Progress(**notes["progress"])
        self.model.load_state_dict(groups["model"])
        self.best_weights = groups.get("best", {})
        adam = {int(g.removeprefix("adam")): t for g, t in groups.items() if g.startswith("adam")}
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": adam})
        if notes["scaler"]:
            self.scaler.load_state_dict(notes["scaler"])
        torch.set_rng_state(groups["random"]["cpu"])
        if self.on_gpu and "cuda" in groups["random"]:
            torch.cuda.set_rng_state(groups["random"]["cuda"], self.device)


def _describe(point: dict[str, float]) -> str:
    return (
        f"epoch {point['epoch']:.2f}, update {point['updates']:,}, {point['seconds']:.0f} s: "
        f"loss {point['train_loss']:.3f}, validation loss {point['valid_loss']:.3f}"
    )

"""The torch engine's learner, in one process or in several that share each batch."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from copy import deepcopy
from dataclasses import asdict

import numpy as np
import torch
from torch import Tensor, nn
from torch import distributed as ranks
from torch.nn.parallel import DistributedDataParallel

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.memory import in_parts
from nsmt_assets.backends.native.config import TrainConfig
from nsmt_assets.backends.native.engine import TrainingJob
from nsmt_assets.backends.native.models.architectures import build_model
from nsmt_assets.backends.native.models.weights import take_up
from nsmt_assets.backends.native.training import state_file
from nsmt_assets.backends.native.training.dataset import Pairs
from nsmt_assets.backends.native.training.lanes import LANES, Lanes
from nsmt_assets.backends.native.training.loop import Learner
from nsmt_assets.backends.native.training.loss import Objective
from nsmt_assets.backends.native.training.muon import ADAM_BESIDE_IT, Muon, hidden_matrices
from nsmt_assets.backends.native.training.schedule import Progress
from nsmt_assets.backends.precision import half_type
from nsmt_assets.errors import NsmtError

_AVERAGED_ONE_IN = 10
"""The running mean is mostly of the last tenth of the updates so far."""


def _optimizers(model: nn.Module, config: TrainConfig) -> dict[str, torch.optim.Optimizer]:
    matrices = hidden_matrices(model) if config.optimiser == "muon" else []
    others = [weights for weights in model.parameters() if all(weights is not m for m in matrices)]
    decay = config.weight_decay
    adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=decay, fused=True)
    return {"adam": adam, "muon": Muon(matrices, decay)} if matrices else {"adam": adam}


class Trainer(Learner):
    def __init__(self, job: TrainingJob, device: Device) -> None:
        torch.manual_seed(job.training.seed)
        self.config, self.device = job.training, torch.device(device.name)
        self.state_path = job.scratch / state_file.NAME
        self.train_pairs, self.valid_pairs = Pairs(job.data, "train"), Pairs(job.data, "valid")
        self.model = build_model(job.model).to(self.device)
        self.model.reconstructors.requires_grad_(bool(self.config.reconstruction_weight))
        if job.start:
            take_up(self.model, job.start)
        self.kept = deepcopy(self.model) if self.config.averaged else self.model
        self.optimizers = _optimizers(self.model, self.config)
        self.on_gpu, self.mixed = self.device.type == "cuda", device.mixed_precision
        self.half = half_type(device)
        scales = self.mixed and self.half == torch.float16
        self.scaler = torch.amp.GradScaler(self.device.type, enabled=scales)
        self.at = Progress()
        self.best_weights: dict[str, Tensor] = {}
        if self.state_path.exists():
            self._restore()
        shared = ranks.is_available() and ranks.is_initialized()
        self.rank, self.processes = (ranks.get_rank(), ranks.get_world_size()) if shared else (0, 1)
        self.objective = Objective(self.model, self.config)
        self._validated = Objective(self.kept, self.config)
        self._forward: Callable[..., Tensor] = (
            DistributedDataParallel(self.objective) if shared else self.objective
        )
        if device.compile:
            self._forward = torch.compile(self._forward, dynamic=True)
        self._fetcher = ThreadPoolExecutor(1) if device.prefetch else None
        self._fetched: dict[bytes, Future[list[Tensor]]] = {}
        is_plain_cpu = not (self.on_gpu or shared or device.compile or device.prefetch)
        learning = [weights for weights in self.model.parameters() if weights.requires_grad]
        has_lanes = is_plain_cpu and device.threads % LANES == 0
        self._lanes = Lanes(learning, device.threads) if has_lanes else None
        if self._lanes and isinstance(muon := self.optimizers.get("muon"), Muon):
            muon.each = self._lanes.pool.map

    def batches(self, epoch: int) -> list[np.ndarray]:
        config = self.config
        return self.train_pairs.batches(config.batch_size, config.batch_unit, (config.seed, epoch))

    def agreed(self, *values: float) -> Sequence[float]:
        return self._reduced(values, ranks.ReduceOp.MAX) if self.processes > 1 else values

    def _reduced(self, values: Sequence[float], how: ranks.ReduceOp.RedOpType) -> list[float]:
        tensor = torch.tensor(values, dtype=torch.float64, device=self.device)
        ranks.all_reduce(tensor, how)
        return tensor.tolist()

    def _share(self, rows: np.ndarray) -> np.ndarray:
        """A process that has no share repeats a row, which it then gives no weight."""
        return rows[min(self.rank, len(rows) - 1) :: self.processes]

    def _tensors(self, pairs: Pairs, rows: np.ndarray) -> list[Tensor]:
        tensors = list(map(torch.from_numpy, pairs.padded(rows)))
        return [t.pin_memory() for t in tensors] if self._fetcher and self.on_gpu else tensors

    def expect(self, rows: np.ndarray) -> None:
        if self._fetcher:
            own = self._share(rows)
            coming = self._fetcher.submit(self._tensors, self.train_pairs, own)
            self._fetched = dict([*list(self._fetched.items())[-1:], (own.tobytes(), coming)])

    def _loss(self, pairs: Pairs, rows: np.ndarray) -> Tensor:
        training = pairs is self.train_pairs
        ready = self._fetched.get(rows.tobytes()) if training else None
        tensors = ready.result() if ready else self._tensors(pairs, rows)
        with torch.autocast(self.device.type, self.half, enabled=self.mixed):
            forward = self._forward if training else self._validated
            return forward(*(t.to(self.device, non_blocking=True) for t in tensors))

    def update(self, rows: np.ndarray, rate: float) -> tuple[float, int]:
        tokens = int(self.train_pairs.target.lengths[rows].sum())
        if self.processes > 1:
            # Each process needs dropout of its own, and the same again after a resumption.
            torch.manual_seed(hash((self.config.seed, self.at.updates, self.rank)))
        # DistributedDataParallel averages the gradients, where the batch's are their sum.
        weight = self.processes * (self.rank < len(rows))
        loss = self._take_gradient(self._share(rows), weight / tokens)
        for optimizer in self.optimizers.values():
            self.scaler.unscale_(optimizer)
        if not self._has_overflowed():
            self._step(rate)
        self.scaler.update()
        if self.config.averaged:
            share = _AVERAGED_ONE_IN / (self.at.updates + _AVERAGED_ONE_IN)
            for mean, weights in zip(self.kept.parameters(), self.model.parameters(), strict=True):
                mean.data.lerp_(weights.data, share)
        if self.processes > 1:
            return self._reduced([float(loss) * bool(weight)], ranks.ReduceOp.SUM)[0], tokens
        return float(loss), tokens

    def _has_overflowed(self) -> bool:
        """Tell whether any float16 gradient has, in which case no optimiser may step.

        The scaler would skip only the optimiser that holds it, but the clipping is shared, and
        turns the other's gradients into zeros or NaN.
        """
        if not self.scaler.is_enabled():
            return False
        gradients = [p.grad for p in self.model.parameters() if p.grad is not None]
        return not torch.nn.utils.get_total_norm(gradients).isfinite()

    def _step(self, rate: float) -> None:
        if self.config.clip_norm:
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.config.clip_norm)
        rates = {"muon": rate, "adam": rate * (ADAM_BESIDE_IT if "muon" in self.optimizers else 1)}
        for name, optimizer in self.optimizers.items():
            optimizer.param_groups[0]["lr"] = rates[name]
            self.scaler.step(optimizer)

    def _take_gradient(self, rows: np.ndarray, weight: float) -> Tensor:
        """A batch that does not fit in memory is taken in parts, never skipped."""

        def losses(part: np.ndarray) -> tuple[Tensor, Tensor]:
            loss = self._loss(self.train_pairs, part)
            joint = loss[0] + self.config.reconstruction_weight * loss[1:].sum()
            return self.scaler.scale(joint * weight), loss[0].detach()

        if self._lanes:
            return self._lanes.take_gradient(rows, losses)
        parts = 1
        while True:
            self.model.zero_grad()
            try:
                reported = []
                for part in np.array_split(rows, parts):
                    joint, loss = losses(part)
                    joint.backward()
                    reported.append(loss)
                return torch.stack(reported).sum()
            except torch.OutOfMemoryError:
                if self.processes > 1:
                    raise NsmtError(
                        "A device's share of a batch does not fit in its memory. "
                        "Lower training.batch_size, or use more devices."
                    ) from None
                if parts == len(rows):
                    raise NsmtError(
                        "One sentence pair does not fit in the device's memory. "
                        "Lower cleaning.max_tokens or choose a smaller size."
                    ) from None
                parts = min(2 * parts, len(rows))

    @torch.no_grad()
    def validation_loss(self) -> float:
        valid = self.valid_pairs
        self._validated.eval()
        batches = valid.batches(self.config.batch_size, self.config.batch_unit, (0,))

        def summed(rows: list[int]) -> list[float]:
            return [self._loss(valid, np.array(rows))[0].item()]

        loss = sum(part for rows in batches for part in in_parts(summed, rows.tolist()))
        self.objective.train()
        return loss / int(valid.target.lengths.sum())

    def keep_as_best(self) -> None:
        self.best_weights = state_file.on_cpu(self.kept.state_dict())

    def save(self) -> None:
        groups = {
            "model": self.model.state_dict(),
            "best": self.best_weights,
            "random": {"cpu": torch.get_rng_state()},
        }
        if self.config.averaged:
            groups["mean"] = self.kept.state_dict()
        for name, optimizer in self.optimizers.items():
            groups |= state_file.optimizer_groups(name, optimizer.state_dict())
        if self.on_gpu:
            groups["random"]["cuda"] = torch.cuda.get_rng_state(self.device)
        if self.rank == 0:
            notes = {"progress": asdict(self.at), "scaler": self.scaler.state_dict()}
            state_file.save(self.state_path, groups, notes)
        # A process that left now would take the first one down in the middle of writing.
        self.agreed(0)

    def _restore(self) -> None:
        groups, notes = state_file.load(self.state_path)
        self.at = Progress(**notes["progress"])
        self.model.load_state_dict(groups["model"])
        self.kept.load_state_dict(groups.get("mean", groups["model"]))
        self.best_weights = groups.get("best", {})
        for name, optimizer in self.optimizers.items():
            states = state_file.optimizer_states(name, groups)
            optimizer.load_state_dict({**optimizer.state_dict(), "state": states})
        if notes["scaler"]:
            self.scaler.load_state_dict(notes["scaler"])
        torch.set_rng_state(groups["random"]["cpu"])
        if self.on_gpu and "cuda" in groups["random"]:
            torch.cuda.set_rng_state(groups["random"]["cuda"], self.device)

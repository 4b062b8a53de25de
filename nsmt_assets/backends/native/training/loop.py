"""The course of a training, whichever engine does its sums."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from nsmt_assets.backends import interruption
from nsmt_assets.backends.native.config import TrainConfig
from nsmt_assets.backends.native.training.schedule import Progress, learning_rate, reason_to_stop
from nsmt_assets.backends.trainable import Point
from nsmt_assets.errors import Cancelled, NsmtError
from nsmt_assets.progress import Report

_SECONDS_BETWEEN_REPORTS = 15
_SECONDS_BETWEEN_SAVES = 300


class Learner(ABC):
    """A model with its optimiser and data. One that finds a saved state carries on from it."""

    config: TrainConfig
    at: Progress

    @abstractmethod
    def batches(self, epoch: int) -> Sequence[np.ndarray]:
        """The rows of each batch, in the order of that epoch."""

    @abstractmethod
    def update(self, rows: np.ndarray, rate: float) -> tuple[float, int]:
        """Take one step. Gives the summed loss in nats, and the number of target symbols."""

    @abstractmethod
    def validation_loss(self) -> float:
        """For each target symbol, in nats."""

    @abstractmethod
    def keep_as_best(self) -> None: ...

    @abstractmethod
    def save(self) -> None: ...

    def expect(self, rows: np.ndarray) -> None:  # noqa: B027
        """A hint that this batch follows the one about to be taken."""

    def agreed(self, *values: float) -> Sequence[float]:
        """The largest that any process has of each value, so that all decide alike."""
        return values

    def run(self, report: Report) -> str:
        """Train to the end, and give the setting that ended it. `report` may raise to cancel."""
        try:
            return self._run(report)
        except Cancelled:
            self.save()
            raise

    def _run(self, report: Report) -> str:
        at, config = self.at, self.config
        if at.updates:
            report(f"resuming at update {at.updates:,}")
        batches, reported, saved = self.batches(at.epoch), at.seconds, at.seconds
        while not (reason := reason_to_stop(config, at, len(batches))):
            started, rate = time.monotonic(), learning_rate(config, at, len(batches))
            self.expect(batches[(at.batch + 1) % len(batches)])
            self._count(*self.update(batches[at.batch], rate))
            seconds, must_stop = self.agreed(time.monotonic() - started, interruption.asked())
            at.seconds += seconds
            if at.batch == len(batches) or reason_to_stop(config, at, len(batches)):
                self._validate(at.epoch + at.batch / len(batches), rate)
                if at.batch == len(batches):
                    at.epoch, at.batch = at.epoch + 1, 0
                    batches = self.batches(at.epoch)
                self.save()
                reported = saved = at.seconds
                report(_describe(at.curve[-1]))
            elif at.seconds - saved > _SECONDS_BETWEEN_SAVES:
                self.save()
                saved = at.seconds
            elif at.seconds - reported > _SECONDS_BETWEEN_REPORTS:
                reported = at.seconds
                report(
                    f"epoch {at.epoch + at.batch / len(batches):.2f}, update {at.updates:,}, "
                    f"{at.seconds:.0f} s: loss {at.loss_sum / at.loss_tokens:.3f}"
                )
            if must_stop:
                raise Cancelled(f"Stopped at update {at.updates:,}. The next run resumes there.")
        return reason

    def _count(self, loss: float, tokens: int) -> None:
        at = self.at
        if not math.isfinite(loss):
            raise NsmtError(
                f"Training diverged at update {at.updates + 1:,}: the loss is {loss}. "
                "Lower training.learning_rate or raise training.warmup_updates."
            )
        at.updates, at.batch = at.updates + 1, at.batch + 1
        at.loss_sum, at.loss_tokens = at.loss_sum + loss, at.loss_tokens + tokens

    def _validate(self, epoch: float, rate: float) -> None:
        at, started = self.at, time.monotonic()
        loss, seconds = self.agreed(self.validation_loss(), time.monotonic() - started)
        at.seconds += seconds
        at.epochs_since_best += 1
        if at.best_loss is None or loss < at.best_loss:
            at.best_loss, at.epochs_since_best = loss, 0
            self.keep_as_best()
        at.curve.append(
            {
                "epoch": epoch,
                "updates": at.updates,
                "seconds": at.seconds,
                "train_loss": at.loss_sum / at.loss_tokens,
                "valid_loss": loss,
                "learning_rate": rate,
            }
        )
        at.loss_sum, at.loss_tokens = 0.0, 0


def _describe(point: Point) -> str:
    return (
        f"epoch {point['epoch']:.2f}, update {point['updates']:,}, {point['seconds']:.0f} s: "
        f"loss {point['train_loss']:.3f}, validation loss {point['valid_loss']:.3f}"
    )

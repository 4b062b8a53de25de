"""How far a training has come, when it ends, and its learning rate."""

from dataclasses import dataclass, field

from nsmt_assets.backends.native.config import TrainConfig
from nsmt_assets.backends.trainable import Point

_DECAYING_SHARE = 0.7


@dataclass
class Progress:
    """All that a resumed training needs beside its tensors."""

    epoch: int = 0
    batch: int = 0
    updates: int = 0
    seconds: float = 0.0
    loss_sum: float = 0.0
    loss_tokens: int = 0
    best_loss: float | None = None
    epochs_since_best: int = 0
    curve: list[Point] = field(default_factory=list)


def budgets_spent(config: TrainConfig, at: Progress, batches_an_epoch: int) -> dict[str, float]:
    """The share spent of each budget that is set, by the name of its setting."""
    spent = {
        "max_updates": (at.updates, config.max_updates),
        "max_epochs": (at.epoch + at.batch / batches_an_epoch, config.max_epochs),
        "max_minutes": (at.seconds / 60, config.max_minutes),
    }
    return {name: used / budget for name, (used, budget) in spent.items() if budget}


def reason_to_stop(config: TrainConfig, at: Progress, batches_an_epoch: int) -> str | None:
    if at.epochs_since_best >= config.patience:
        return "patience"
    spent = budgets_spent(config, at, batches_an_epoch)
    return next((name for name, share in spent.items() if share >= 1), None)


def learning_rate(config: TrainConfig, at: Progress, batches_an_epoch: int) -> float:
    """Rise linearly, then fall: by the inverse square root, or to zero as the budget ends."""
    warmth = (at.updates + 1) / config.warmup_updates
    if config.schedule == "inverse_sqrt":
        return config.learning_rate * min(warmth, warmth**-0.5)
    left = 1 - max(budgets_spent(config, at, batches_an_epoch).values(), default=0)
    return config.learning_rate * min(warmth, 1, left / _DECAYING_SHARE)

"""Where a backend does its sums."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Device:
    name: str
    threads: int
    processes: int = 1
    """How many share each batch of a training: one for each GPU, or for a share of the threads."""
    mixed_precision: bool = False
    prefetch: bool = False
    compile: bool = False
    full_precision: bool = False
    """Whether the study forbids mixed precision to a backend that would choose it by itself."""

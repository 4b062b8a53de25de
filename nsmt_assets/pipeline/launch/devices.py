"""This machine's cores and GPUs, and the queue for them that all of a user's studies share."""

import getpass
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nsmt_assets.backends.device import Device
from nsmt_assets.errors import NsmtError
from nsmt_assets.hardware import MOST_USEFUL_THREADS, cores
from nsmt_assets.pipeline.launch.cuda_build import require_fitting_build
from nsmt_assets.pipeline.store.locks import holding_some, periodic_report
from nsmt_assets.pipeline.study.machine import Compute
from nsmt_assets.progress import Report


def cards(compute: Compute) -> list[str]:
    """The GPUs that the study may use, as CUDA_VISIBLE_DEVICES names them."""
    if compute.device == "cpu":
        return []
    import torch

    count = torch.cuda.device_count()
    if compute.device == "cuda" and not count:
        why = "" if torch.version.cuda else ", since this build of torch has no CUDA"
        raise NsmtError(f"compute.device is cuda, but torch sees no GPU{why}. Use `auto` or `cpu`.")
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return [c.strip() for c in visible.split(",")][:count] if visible else [*map(str, range(count))]


def free_device(compute: Compute, processes: int = 1) -> Device:
    """The device to use, without queueing for it."""
    found = cards(compute)
    if found:
        require_fitting_build()
    if 0 < len(found) < processes:
        raise NsmtError(
            f"A training is to use {processes} GPUs, but torch sees {len(found)}. "
            "Lower compute.processes."
        )
    return Device(
        "cuda" if found else "cpu",
        min(compute.threads or MOST_USEFUL_THREADS, len(cores())),
        processes,
        bool(compute.mixed_precision),
        compute.prefetch,
        compute.compile,
        compute.mixed_precision is False,
    )


@contextmanager
def queued_device(
    compute: Compute,
    processes: int,
    report: Report,
    poll: Callable[[], None],
    only_first_card: bool = True,
) -> Iterator[tuple[Device, list[str]]]:
    """Wait for a GPU for each process, or for as many cores as threads. Also yields their names.

    Work in this process can use only the first card.
    """
    device, found = free_device(compute, processes), cards(compute)
    names = (found[:1] if only_first_card else found) or list(map(str, cores()))
    folder = Path(tempfile.gettempdir(), f"nsmt-devices-{getpass.getuser()}")
    folder.mkdir(exist_ok=True)
    with holding_some(
        folder / f"{device.name}.lock",
        {name: folder / f"{device.name}-{name.replace('/', '-')}.lock" for name in names},
        processes if found else device.threads,
        periodic_report(f"waiting for the {'GPU' if found else 'CPU'}", report, poll),
    ) as taken:
        yield device, taken

"""Calling this package's functions in a process of their own."""

from importlib.util import find_spec
from typing import Any

from nsmt_assets.backends import subprocesses
from nsmt_assets.backends.device import Device
from nsmt_assets.errors import NsmtError
from nsmt_assets.progress import Report


def in_thot_process(function: str, device: Device, report: Report, *arguments: Any) -> Any:
    """Thot takes its number of threads from the environment, and chatters on standard error."""
    if not find_spec("thot"):
        raise NsmtError(
            "The architecture `phrase` needs sil-thot, which has no wheel for Linux on Arm. Build "
            "it with `pip install '.[thot]'`, which needs CMake and g++, or train on x86."
        )
    threads = {"OMP_NUM_THREADS": str(device.threads)}
    return subprocesses.call(f"{__package__}.{function}", arguments, report, [threads])

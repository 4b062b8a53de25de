"""Whether the installed build of torch can use this machine's driver and cards."""

import json
import re
import subprocess
import sys
from functools import cache
from typing import NamedTuple

from nsmt_assets.errors import NsmtError

_FIX = (
    "Install torch's CUDA 12.6 build with `scripts/install-torch cu126` (for Docker, `--build-arg "
    "TORCH=cu126`), or set `compute: {device: cpu}`."
)
_PROBE = """
import json, torch
try:
    torch.cuda.init()
    found = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    cards, error = [[card.name, 10 * card.major + card.minor] for card in found], None
except RuntimeError as refusal:
    cards, error = [], str(refusal)
print(json.dumps([torch.version.cuda, torch.cuda.get_arch_list(), cards, error]))
"""


class Build(NamedTuple):
    cuda: str | None
    architectures: list[str]
    """Such as sm_75, or compute_90 for code that a later card compiles for itself."""
    cards: list[tuple[str, int]]
    """Each one's name and compute capability, such as 70."""
    error: str | None


def _runs_on(architecture: str, capability: int) -> bool:
    kind, _, name = architecture.partition("_")
    number = int(re.sub(r"\D", "", name))
    return number <= capability and (kind == "compute" or number // 10 == capability // 10)


def misfit(build: Build) -> str | None:
    if not build.cuda:
        return None
    if build.error and re.search("too old|insufficient|forward compat", build.error, re.I):
        return f"The NVIDIA driver is too old for this torch, built for CUDA {build.cuda}. {_FIX}"
    if build.error:
        return f"CUDA does not start: {build.error.splitlines()[0]} Check `nvidia-smi`."
    if not build.architectures:
        return None
    for name, capability in build.cards:
        if not any(_runs_on(own, capability) for own in build.architectures):
            is_old = capability < min(int(re.sub(r"\D", "", own)) for own in build.architectures)
            return (
                f"This torch, built for CUDA {build.cuda}, cannot use the {name} (compute "
                f"capability {capability / 10}). It has code for {' '.join(build.architectures)}. "
                + (_FIX if is_old else "Install a build for a later CUDA.")
            )
    return None


@cache
def _probed() -> Build:
    """In another process, so that one which only hands work out starts no CUDA of its own."""
    printed = subprocess.check_output([sys.executable, "-P", "-c", _PROBE], text=True)
    return Build(*json.loads(printed.splitlines()[-1]))


def require_fitting_build() -> None:
    import torch

    if torch.version.cuda and (fault := misfit(_probed())):
        raise NsmtError(fault)

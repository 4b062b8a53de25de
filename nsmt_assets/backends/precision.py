"""What `compute.mixed_precision` means on a device."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import torch

from nsmt_assets.backends.device import Device


def half_type(device: Device) -> torch.dtype:
    """Cards before Ampere, the thesis's V100 among them, have no bfloat16."""
    is_old = (
        device.mixed_precision and device.name == "cuda" and not torch.cuda.is_bf16_supported(False)
    )
    return torch.float16 if is_old else torch.bfloat16


@cache
def processor_has_bfloat16() -> bool:
    """Elsewhere torch only imitates it, which is slower than float32."""
    about = Path("/proc/cpuinfo")
    return about.exists() and bool(re.search(r"\b(amx|avx512)_bf16\b", about.read_text()))


def mixed_where_faster(device: Device) -> Device:
    """For a model so large that matrix products take most of its time."""
    gains = device.name == "cpu" and processor_has_bfloat16() and not device.full_precision
    return replace(device, mixed_precision=True) if gains else device


def autocast(device: Device) -> torch.autocast:
    """It holds only in the thread that enters it."""
    return torch.autocast(device.name, half_type(device), enabled=device.mixed_precision)

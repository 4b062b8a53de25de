"""What `compute.mixed_precision` means on a device."""

import torch

from nsmt_assets.backends.device import Device


def half_type(device: Device) -> torch.dtype:
    """Cards before Ampere, the thesis's V100 among them, have no bfloat16."""
    is_old = (
        device.mixed_precision and device.name == "cuda" and not torch.cuda.is_bf16_supported(False)
    )
    return torch.float16 if is_old else torch.bfloat16


def autocast(device: Device) -> torch.autocast:
    """It holds only in the thread that enters it."""
    return torch.autocast(device.name, half_type(device), enabled=device.mixed_precision)

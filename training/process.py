"""The settings of a process that trains."""

import logging
import os

import torch


def set_up_process() -> None:
    """Each product of matrices gets one core, and progress is logged."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    # oneDNN compiles a kernel for each shape, and by default keeps too few of them.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "50000")

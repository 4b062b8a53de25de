"""The arithmetic of a training, and how fast this machine does it."""

import time
from collections.abc import Mapping
from functools import cache
from typing import Any

import torch

from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native.config import ModelConfig
from nsmt_assets.backends.native.models.architectures import build_model
from nsmt_assets.backends.native.models.matmul import linear


@cache
def peak_flops(device: Device, own_product: bool) -> float:
    """The best rate of our matrix product or of torch's, over a fraction of a second."""
    multiply = linear if own_product else torch.matmul
    torch.set_num_threads(device.threads)
    size, best = 1024 if device.name == "cpu" else 4096, float("inf")
    matrix = torch.randn(size, size, device=device.name)
    for _ in range(12):
        started = time.perf_counter()
        multiply(matrix, matrix)[0, 0].item()
        best = min(best, time.perf_counter() - started)
    return 2 * size**3 / best


def flops_a_symbol(config: ModelConfig) -> float:
    """Forward and backward, for one symbol on each side: six for each weight that multiplies."""
    with torch.device("meta"):
        model = build_model(config)
    tables = sum(m.weight.numel() for m in model.modules() if isinstance(m, torch.nn.Embedding))
    outputs = model.output_weight.numel()
    outputs += len(model.reconstructors) * config.vocabulary_size * config.width
    return 6.0 * (sum(p.numel() for p in model.parameters()) - tables + outputs)


def symbols_to_train(
    training: Mapping[str, Any], pairs: float, symbols: float
) -> tuple[float, bool]:
    """Also says whether a budget bounds it. If none does, it is the least that patience allows."""
    a_batch = training["batch_size"]
    a_batch *= symbols / pairs if training["batch_unit"] == "sentences" else 0.9
    budgets = [training.get("max_epochs", 0) * symbols, training.get("max_updates", 0) * a_batch]
    if any(budgets):
        return min(filter(None, budgets)), True
    return (training["patience"] + 1) * symbols, "max_minutes" in training

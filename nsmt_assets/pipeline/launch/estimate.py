"""How long a run's trainings will take, from their arithmetic and this machine's speed."""

import csv
import time
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nsmt_assets.backends.native.config import ModelConfig
from nsmt_assets.backends.native.engine import Device
from nsmt_assets.backends.native.models.architectures import build_model
from nsmt_assets.locations import BUNDLED
from nsmt_assets.pipeline.launch import devices
from nsmt_assets.pipeline.store.graph import Ref
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.study.plan import StudyPlan

_SHARE_OF_PEAK = {"torch": 0.5, "fairseq": 0.3}
"""As `make bench` measures on a CPU."""
_SHARE_OF_A_GPU = 0.2
_SYMBOLS_A_PAIR = {"starter": 12, "europarl": 31, "file": 20}
_ASSUMED_PAIRS = 100_000
_BYTES_A_SYMBOL, _PACKING = 5, 3


class _Data(NamedTuple):
    pairs: float
    symbols: float
    """On one side."""


@cache
def peak_flops(device: Device, engine: str = "torch") -> float:
    """The best rate of the engine's matrix product, over a fraction of a second."""
    import torch

    from nsmt_assets.backends.native.models.matmul import linear

    multiply = linear if engine == "torch" else torch.matmul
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
    import torch

    with torch.device("meta"):
        model = build_model(config)
    tables = sum(m.weight.numel() for m in model.modules() if isinstance(m, torch.nn.Embedding))
    outputs = model.output_weight.numel()
    outputs += len(model.reconstructors) * config.vocabulary_size * config.width
    return 6.0 * (sum(p.numel() for p in model.parameters()) - tables + outputs)


def _text_bytes(path: Path) -> int:
    is_packed = path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip", ".xlsx")
    return path.stat().st_size * (_PACKING if is_packed else 1) if path.is_file() else 0


def _data(plan: StudyPlan, planner: Planner, experiment: str, language: str) -> _Data | None:
    ref = Ref(f"{experiment}/training_set", language)
    if (built := planner.built(ref)) and planner.status(ref).state == "fresh":
        row = built.table("training_sets").row(0, named=True)
        return _Data(row["pairs"], (row["source_symbols"] + row["target_symbols"]) / 2)
    corpus = plan.study.corpora[language]
    stretch = 4 if plan.segmentation(experiment, language)[0] == "characters" else 1
    if corpus.starter:
        return _Data(corpus.starter, corpus.starter * _SYMBOLS_A_PAIR["starter"] * stretch)
    if corpus.download == "europarl-v7":
        with (BUNDLED / "published.csv").open(encoding="utf-8") as file:
            rows = [r for r in csv.DictReader(file) if r["source_table"] == "4"]
        pairs = next((float(r["value"]) for r in rows if r["language"] == language), None)
        return _Data(pairs, pairs * _SYMBOLS_A_PAIR["europarl"] * stretch) if pairs else None
    symbols = sum(map(_text_bytes, corpus.files.values())) / 2 / _BYTES_A_SYMBOL
    return _Data(symbols / _SYMBOLS_A_PAIR["file"], symbols * stretch) if symbols else None


def _symbols_to_train(training: dict[str, Any], data: _Data) -> tuple[float, bool]:
    """Also says whether a budget bounds it. If none does, it is the least that patience allows."""
    a_batch = training["batch_size"]
    a_batch *= data.symbols / data.pairs if training["batch_unit"] == "sentences" else 0.9
    budgets = [
        training.get("max_epochs", 0) * data.symbols,
        training.get("max_updates", 0) * a_batch,
    ]
    if any(budgets):
        return min(filter(None, budgets)), True
    return (training["patience"] + 1) * data.symbols, "max_minutes" in training


def _trainings(planner: Planner, pending: Sequence[Ref]) -> Iterator[tuple[str, str, str]]:
    for ref in pending:
        if (asset := planner.graph.asset(ref)).trains:
            yield str(asset.experiment), str(ref.language), str(ref.architecture)


def describe(plan: StudyPlan, planner: Planner, pending: Sequence[Ref]) -> Iterator[str]:
    # A login node has no GPU to measure, though its study may ask for one.
    compute = plan.study.compute
    device = devices.free_device(
        compute.model_copy(update={"device": "cpu"}) if plan.study.slurm else compute
    )
    seconds, unbounded, unknown = 0.0, False, set[str]()
    for experiment, language, architecture in _trainings(planner, pending):
        model, training = plan.recipe(experiment, language, architecture)
        limit = 60 * training.get("max_minutes", float("inf"))
        if not (data := _data(plan, planner, experiment, language)):
            data = _Data(_ASSUMED_PAIRS, _ASSUMED_PAIRS * _SYMBOLS_A_PAIR["file"])
            unknown.add(language)
        size = plan.segmentation(experiment, language)[1]
        flops = flops_a_symbol(ModelConfig(architecture, size, size * 2 // 3, **model))
        engine = plan.engine_of(experiment)
        share = _SHARE_OF_PEAK[engine] if device.name == "cpu" else _SHARE_OF_A_GPU
        symbols, bounded = _symbols_to_train(training, data)
        seconds += min(symbols * flops / (share * peak_flops(device, engine)), limit)
        unbounded |= not bounded
    hours = seconds / 3600
    where = (
        "GPU (a guess: none has been measured)"
        if device.name == "cuda"
        else f"CPU, {device.threads} thread(s)"
    )
    yield (
        f"Training would take {'at least' if unbounded else 'about'} "
        f"{hours:,.{0 if hours >= 10 else 1 if hours >= 1 else 2}f} hours on this machine's "
        f"{where}, one model "
        "after another. Preparing and scoring come on top."
    )
    if unknown:
        yield (
            f"The size of {', '.join(sorted(unknown))} is not known yet, so "
            f"{_ASSUMED_PAIRS:,} pairs were assumed."
        )
    if plan.study.slurm:
        yield "The Slurm jobs run elsewhere, and their time cannot be measured from here."


def cpu_warning(plan: StudyPlan, planner: Planner, pending: Sequence[Ref]) -> str | None:
    large = sum(plan.size_of(name) == "thesis" for name, _, _ in _trainings(planner, pending))
    slurm = plan.study.slurm
    if not large or (slurm.gpus if slurm else devices.cards(plan.study.compute)):
        return None
    return (
        f"Warning: {large} model(s) of size `thesis` would train on a CPU, where Europarl takes "
        "weeks to years. Use a GPU or a `slurm` block, or a smaller size; --dry-run gives the "
        "hours."
    )

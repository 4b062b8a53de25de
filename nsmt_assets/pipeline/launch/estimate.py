"""How long a run's trainings will take, from their arithmetic and this machine's speed."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from nsmt_assets.locations import BUNDLED
from nsmt_assets.phrases import counted
from nsmt_assets.pipeline.launch import devices
from nsmt_assets.pipeline.store.job import State
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan

_WORDS_A_PAIR = {"starter": 12, "europarl": 31, "file": 20}
_ASSUMED_PAIRS = 100_000
_BYTES_A_WORD, _PACKING = 5, 3


class _Data(NamedTuple):
    pairs: float
    words: float
    """On one side."""
    symbols: float | None = None
    """The same after segmenting, once that is known."""


def _text_bytes(path: Path) -> int:
    is_packed = path.suffix.lower() in (".gz", ".bz2", ".xz", ".zip", ".xlsx")
    return path.stat().st_size * (_PACKING if is_packed else 1) if path.is_file() else 0


def _data(plan: StudyPlan, planner: Planner, experiment: str, language: str) -> _Data | None:
    ref = Ref(f"{experiment}/training_set", language)
    if (built := planner.built(ref)) and planner.status(ref).state == State.FRESH:
        row = built.table("training_sets").row(0, named=True)
        symbols = (row["source_symbols"] + row["target_symbols"]) / 2
        return _Data(row["pairs"], symbols, symbols)
    corpus = plan.study.corpora[language]
    if corpus.starter:
        return _Data(corpus.starter, corpus.starter * _WORDS_A_PAIR["starter"])
    if corpus.download == "europarl-v7":
        with (BUNDLED / "published.csv").open(encoding="utf-8") as file:
            rows = [r for r in csv.DictReader(file) if r["source_table"] == "4"]
        pairs = next((float(r["value"]) for r in rows if r["language"] == language), None)
        return _Data(pairs, pairs * _WORDS_A_PAIR["europarl"]) if pairs else None
    words = sum(map(_text_bytes, corpus.files.values())) / 2 / _BYTES_A_WORD
    words = min(words, (corpus.sample or words) * _WORDS_A_PAIR["file"])
    return _Data(words / _WORDS_A_PAIR["file"], words) if words else None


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
        if not (data := _data(plan, planner, experiment, language)):
            data = _Data(_ASSUMED_PAIRS, _ASSUMED_PAIRS * _WORDS_A_PAIR["file"])
            unknown.add(language)
        cost = plan.backend(experiment, language, architecture).cost(*data, device)
        seconds += cost.seconds
        unbounded |= not cost.bounded
    hours = seconds / 3600
    where = (
        "GPU (a guess: none has been measured)"
        if device.name == "cuda"
        else f"CPU, {counted(device.threads, 'thread')}"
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
        f"Warning: {counted(large, 'model')} of size `thesis` would train on a CPU, where "
        "Europarl takes weeks to years. Use a GPU or a `slurm` block, or a smaller size; "
        "--dry-run gives the hours."
    )

"""`nsmt score` with nothing cached: a whole campaign against COMET, and one line."""

import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from benchmarks.models import CPU
from benchmarks.places import data
from benchmarks.timing import Measurement, medians, row, seconds_of
from nsmt_assets.corpus.read import read_table
from nsmt_assets.parsing import pipelines
from nsmt_assets.parsing.encoder import ENCODER

_NSMT = [sys.executable, "-m", "nsmt_assets"]
_SCORE = [*_NSMT, "score", "--no-cache", "--json"]
_COMET_BATCH, _BATCHES_TIMED = 16, 8


def _first_score(folder: Path) -> Measurement:
    """The peer is spaCy alone, loading the two parsers."""
    source, english = read_table(data("ntrex/es-en.tsv.gz"), "es", print).row(0)[1:3]
    options: list[object] = ["--lang", "es"]
    for name, line in {"src": source, "ref": english, "hyp": english.replace("the", "a")}.items():
        (folder / name).write_text(f"{line}\n", encoding="utf-8")
        options += [f"--{name}", folder / name]
    parsers = [pipelines.locate(pipelines.default_pipeline(code)) for code in ("es", "en")]
    loading = [
        sys.executable,
        "-c",
        "import spacy, sys; [*map(spacy.load, sys.argv[1:])]",
        *parsers,
    ]
    rivals = {"ours": lambda: seconds_of([*_SCORE, *options]), "peer": lambda: seconds_of(loading)}
    return row("first_score", medians(rivals, 5), "s")


@torch.inference_mode()
def _comet_seconds(lines: Sequence[str]) -> float:
    """What COMET-22's encoder, XLM-R large, would take on these lines, in batches by length.

    Its weights are random, which changes no time. Batches from all along the lengths are timed.
    """
    torch.set_num_threads(CPU.threads)
    layer = torch.nn.TransformerEncoderLayer(1024, 16, 4096, 0, "gelu", batch_first=True)
    encoder = torch.nn.TransformerEncoder(layer, 24).eval()
    lengths = sorted(len(ENCODER.tokeniser().cut(line).ids) + 2 for line in lines)
    encoder(torch.randn(1, 8, 1024))
    seconds = subwords = 0.0
    for at in range(_BATCHES_TIMED):
        length = lengths[(2 * at + 1) * len(lengths) // (2 * _BATCHES_TIMED)]
        states, started = torch.randn(_COMET_BATCH, length, 1024), time.perf_counter()
        encoder(states)
        seconds, subwords = (
            seconds + time.perf_counter() - started,
            subwords + _COMET_BATCH * length,
        )
    return seconds * sum(lengths) / subwords


def _campaign(folder: Path) -> Measurement:
    with tarfile.open(data("wmt/wmt22-zh-en.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    stem = folder / "generaltest2022.zh-en"
    source, reference = Path(f"{stem}.src.zh"), Path(f"{stem}.ref.A.en")
    outputs = [Path(f"{stem}.ref.B.en"), *sorted(folder.glob("*.hyp.*"))]
    options = ["--lang", "zh", "--src", source, "--ref", reference, "--docs", f"{stem}.docids"]
    texts = (path.read_text(encoding="utf-8") for path in (source, reference, *outputs))
    lines = list({line for text in texts for line in text.splitlines()})
    before, ours = _comet_seconds(lines), seconds_of([*_SCORE, *options, *outputs])
    found = {"ours": ours, "peer": (before + _comet_seconds(lines)) / 2}
    return row("score_campaign", found, "s", distinct_lines=len(lines))


def measure() -> Iterator[Measurement]:
    seconds_of([*_NSMT, "fetch", "--lang", "es", "--lang", "zh"])
    with tempfile.TemporaryDirectory() as name:
        yield _first_score(Path(name))
        yield _campaign(Path(name))

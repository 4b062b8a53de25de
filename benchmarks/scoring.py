"""`nsmt score` with nothing cached, against the first release, whose scorer was rules."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.places import ROOT, data
from benchmarks.timing import Row, medians, row, seconds_of
from nsmt_assets.corpus.read import read_table

_RELEASE = "5123d19"


def _against_the_release(name: str, folder: Path, options: list[object], rounds: int) -> Row:
    command = [sys.executable, "-m", "nsmt_assets", "score", "--no-cache", "--json", *options]

    def seconds(code: Path) -> float:
        return seconds_of(command, cwd=code, env=os.environ | {"PYTHONPATH": str(code)})

    rivals = {"ours": partial(seconds, ROOT), "peer": partial(seconds, folder / "release")}
    return row(name, medians(rivals, rounds), "s")


def _first_score(folder: Path) -> Row:
    pairs = read_table(data("ntrex/es-en.tsv.gz"), "es", print).head(20)
    outputs = [line.replace(" the ", " a ") for line in pairs["english"]]
    options: list[object] = ["--lang", "es"]
    for name, lines in {"src": pairs["foreign"], "ref": pairs["english"], "hyp": outputs}.items():
        (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        options += [f"--{name}", folder / name]
    return _against_the_release("first_score", folder, options, rounds=3)


def _campaign(folder: Path) -> Row:
    with tarfile.open(data("wmt/wmt22-zh-en.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    stem = folder / "generaltest2022.zh-en"
    options: list[object] = ["--lang", "zh", "--src", f"{stem}.src.zh", "--ref", f"{stem}.ref.A.en"]
    options += ["--docs", f"{stem}.docids"]
    for output in [f"{stem}.ref.B.en", *sorted(folder.glob("*.hyp.*"))]:
        options += ["--hyp", output]
    return _against_the_release("score_campaign", folder, options, rounds=1)


def measure() -> Iterator[Row]:
    subprocess.run(
        [sys.executable, "-m", "nsmt_assets", "fetch", "--lang", "es", "--lang", "zh"], check=True
    )
    code = subprocess.check_output(["git", "archive", _RELEASE, "nsmt_assets"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as name, tarfile.open(fileobj=io.BytesIO(code)) as archive:
        folder = Path(name)
        archive.extractall(folder / "release", filter="data")
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "release"], check=True)
        yield _first_score(folder)
        yield _campaign(folder)

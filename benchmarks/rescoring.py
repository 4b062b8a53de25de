"""`nsmt score` on a test set that it has analysed, against the same from nothing."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.places import data
from benchmarks.timing import Measurement, row, seconds_of
from nsmt_assets import locations
from nsmt_assets.corpus.read import read_table
from nsmt_assets.parsing import pipelines
from nsmt_assets.parsing.encoder import ENCODER


def measure() -> Iterator[Measurement]:
    pairs = read_table(data("ntrex/es-en.tsv.gz"), "es", print)
    texts = {"src": pairs["foreign"], "ref": pairs["english"]}
    # Two stand-ins for systems: the reference without every seventh word, or every eighth.
    for every in (7, 8):
        texts[f"hyp{every}"] = [
            " ".join(word for at, word in enumerate(line.split(), 1) if at % every)
            for line in pairs["english"]
        ]
    for language in ("es", "en"):
        pipelines.locate(pipelines.default_pipeline(language))
    ENCODER.fetch()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for fetched in ("parsers", "encoders"):
            (folder / fetched).symlink_to(locations.cache() / fetched)
        for file, lines in texts.items():
            (folder / file).write_text("\n".join(lines) + "\n", encoding="utf-8")

        def score(hyp: str) -> float:
            files = ["--src", folder / "src", "--ref", folder / "ref", "--hyp", folder / hyp]
            command = [sys.executable, "-m", "nsmt_assets", "score", "--lang", "es", *files]
            return seconds_of(command, env=os.environ | {"NSMT_CACHE": name})

        found = {"peer": score("hyp7"), "ours": score("hyp8")}
        unchanged = score("hyp8")
    yield row("rescore", found, "s", sentences=pairs.height, unchanged=unchanged)

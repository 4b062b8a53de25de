"""Tokenising, cleaning and applying BPE, against the sacremoses and subword-nmt commands."""

import shutil
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.large_corpus import large_corpus
from benchmarks.places import OUT
from benchmarks.timing import Measurement, medians, row, seconds_of
from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.numbering import write_streams
from nsmt_assets.backends.native.training.dataset import Sentences
from nsmt_assets.corpus import clean
from nsmt_assets.corpus.read import read_aligned
from nsmt_assets.corpus.segmentation.base import SegmentationTask, learn_segmenter
from nsmt_assets.gc_settings import collect_seldom

FOLDER = OUT / "prepared"
_PAIRS, _MERGES = 200_000, 8_000
_ROLES = {"source": "foreign", "target": "english"}
_PEER = r"""
set -e; bin=$1; cd "$4"
# The command's own flag for not escaping has no effect under today's click.
plain="s/&apos;/'/g; s/&quot;/\"/g; s/&lt;/</g; s/&gt;/>/g; s/&#91;/[/g; s/&#93;/]/g; s/&#124;/|/g"
tokenise() { "$bin/sacremoses" -q -l $1 -j 1 tokenize | LC_ALL=C sed "$plain; s/&amp;/\&/g"; }
tokenise it < "$2" > tokens.source &
tokenise en < "$3" > tokens.target; wait $!
paste tokens.source tokens.target | awk -F '\t' '{
  a = split($1, x, " "); b = split($2, x, " ")
  if (a && b && a <= 200 && b <= 200 && a <= 9 * b && b <= 9 * a) {
    print $1 > "clean.source"; print $2 > "clean.target"; print NR > "lines" } }'
"$bin/subword-nmt" apply-bpe -c codec/bpe.codes < clean.source > bpe.source &
"$bin/subword-nmt" apply-bpe -c codec/bpe.codes < clean.target > bpe.target; wait $!
"""


def _cleaned() -> pl.DataFrame:
    pairs = clean.restore(read_aligned(*large_corpus("it", _PAIRS)), "it")[0]
    return clean.clean(clean.with_tokens(pairs, "it"), 1, 200, 9, False)[0]


def _streams(pairs: pl.DataFrame) -> dict[str, pl.Series]:
    return {role: pairs[f"{side}_tokens"] for role, side in _ROLES.items()}


def _ours() -> None:
    """What raw_corpus, clean_corpus and training_set do to the text."""
    pairs, codec = _cleaned(), Codec(FOLDER / "codec")
    write_streams(codec, _streams(pairs), FOLDER, "train")
    np.save(FOLDER / "lines.npy", pairs["line"].to_numpy())


def prepared() -> Path:
    """The merges, which neither side is timed on, and the numbered pairs."""
    if not (FOLDER / "valid.target.symbols.npy").exists():
        shutil.rmtree(FOLDER, ignore_errors=True)
        (FOLDER / "model").mkdir(parents=True)
        pairs = _cleaned()
        learn_segmenter(
            "bpe", SegmentationTask(clean.word_counts(pairs), _MERGES, 1, print), FOLDER / "model"
        )
        cased = dict.fromkeys(clean.SIDES, False)
        codec = Codec.create(FOLDER / "codec", FOLDER / "model", pairs, "it", cased)
        for split, part in (("train", pairs), ("valid", pairs.head(100))):
            write_streams(codec, _streams(part), FOLDER, split)
    return FOLDER


def _lines(path: Path) -> list[str]:
    return path.read_bytes().decode().split("\n")[:-1]


def _lines_that_differ(raw: tuple[Path, Path]) -> int:
    """Stops the benchmark if one differs that holds nothing which docs/data.md says we fix."""
    symbols = [
        s if s.endswith(" ") else f"{s}@@ " for s in Codec(FOLDER / "codec").vocabulary.symbols
    ]
    sources, targets = map(_lines, raw)
    differing = set()
    for role in _ROLES:
        numbered = Sentences(FOLDER, f"train.{role}")
        ours = {
            line: "".join(symbols[n] for n in numbered[at][:-1].tolist()).rstrip()
            for at, line in enumerate(np.load(FOLDER / "lines.npy").tolist())
        }
        theirs = dict(
            zip(
                map(int, _lines(FOLDER / "lines")),
                map(str.rstrip, _lines(FOLDER / f"bpe.{role}")),
                strict=True,
            )
        )
        differing |= {line for line in ours.keys() | theirs if ours.get(line) != theirs.get(line)}
    for line in differing:
        text = f"{sources[line - 1]} {targets[line - 1]}"
        if unicodedata.is_normalized("NFC", text) and not set(text) & set("’ʼ&"):
            raise SystemExit(f"prepare: our output differs from the peer's at line {line}.")
    return len(differing)


def measure() -> Iterator[Measurement]:
    raw, peer = (
        large_corpus("it", _PAIRS),
        ["bash", "-c", _PEER, "peer", Path(sys.executable).parent],
    )
    folder = prepared()
    found = medians(
        {
            "ours": lambda: seconds_of([sys.executable, "-m", __name__]),
            "peer": lambda: seconds_of([*peer, *raw, folder]),
        }
    )
    yield row("prepare", found, "s", pairs=_PAIRS, pairs_that_differ=_lines_that_differ(raw))


if __name__ == "__main__":
    collect_seldom()
    _ours()

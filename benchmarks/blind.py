"""Confirms a remedy's gain by labels that owe nothing to the judge.

python -m benchmarks.blind sheet STUDY TEST_SET REMEDY BASELINE
python -m benchmarks.blind store STUDY TEST_SET REMEDY BASELINE
python -m benchmarks.blind judge STUDY TEST_SET REMEDY BASELINE
python -m benchmarks.blind table

`sheet` draws 200 lines that the remedy changed, and writes them to benchmarks/out/blind/ with the
two outputs in a random order. Each sheet is answered in a file of its name that ends in .answers,
with a row for each site: the line's number, the predicate, who is meant, and a letter for each
output (R, W or M), separated by tabs. `store` keeps the letters in benchmarks/blind_labels.csv.
`judge` gives the judge's own `restored` on the same lines, and `table` the labels'.
"""

import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.formats import show
from benchmarks.places import OUT
from benchmarks.studies import Study
from nsmt_assets.metrics import resampling
from nsmt_assets.metrics.verdicts import RESTORED

STORED = Path(__file__).with_name("blind_labels.csv")
_LINES, _LINES_A_SHEET, _LINES_TWICE = 200, 100, 20
_KEYS = ("study", "remedy")


def _scored(study: Study, experiment: str, table: str, test_set: str) -> pl.DataFrame:
    (language,) = study.plan.languages
    (system,) = (own for own in study.systems(language) if own.experiment == experiment)
    scores = study.built(f"{experiment}/sentence_scores", language, system.architecture)
    return scores.table(table).filter(test_set=test_set)


def changed_lines(study: Study, test_set: str, remedy: str, baseline: str) -> pl.DataFrame:
    """Give the lines drawn, of the first seed. `is_first` says where the remedy's output stands."""
    (language,) = study.plan.languages
    ours, theirs = (_scored(study, own, "sentences", test_set) for own in (remedy, baseline))
    context = study.built("sites", language).table("test_sentences").filter(test_set=test_set)
    both = ours.select("line", "source", "reference", "output", "doc").with_columns(
        context["context"], plain=theirs["output"]
    )
    changed, draw = both.filter(pl.col("output") != pl.col("plain")), random.Random(remedy)
    drawn = changed[draw.sample(range(changed.height), min(_LINES, changed.height))]
    is_first = pl.Series([draw.random() < 0.5 for _ in range(drawn.height)])
    return drawn.with_columns(is_first=is_first, changed=changed.height, of=both.height)


def _sheets(name: str, remedy: str, lines: pl.DataFrame) -> dict[Path, pl.DataFrame]:
    parts = dict(enumerate(lines.iter_slices(_LINES_A_SHEET), start=1))
    named = {**parts, "second": lines.gather_every(_LINES // _LINES_TWICE)}
    return {OUT / "blind" / f"{name}.{remedy}.{key}.txt": own for key, own in named.items()}


def _items(lines: pl.DataFrame) -> Iterator[str]:
    for row in lines.iter_rows(named=True):
        first, second = (row["output"], row["plain"])[:: 1 if row["is_first"] else -1]
        before = "".join(f"before: {own}\n" for own in (row["context"] or "").splitlines())
        yield f"{before}[{row['line']}] {row['source']}\nref: {row['reference']}\n"
        yield f"1: {first}\n2: {second}\n\n"


def _answers(path: Path, lines: pl.DataFrame) -> Iterator[dict[str, object]]:
    letters: dict[int, list[str]] = {}
    for number, *cells in (row.split("\t") for row in path.read_text().splitlines() if row):
        if cells != ["-"] and not re.fullmatch("[RWM]{2}", cells[-1]):
            raise SystemExit(f"{path}: line {number} needs two of the letters R, W and M.")
        letters.setdefault(int(number), []).extend(cells[2:])
    if odd := letters.keys() ^ set(lines["line"]):
        raise SystemExit(f"{path} and its sheet differ in the lines {sorted(odd)}.")
    for row in lines.iter_rows(named=True):
        first, second = ("".join(site[at] for site in letters[row["line"]]) for at in (0, 1))
        with_it, without = (first, second) if row["is_first"] else (second, first)
        known = {key: row[key] for key in ("changed", "of", "line")}
        yield {**known, "second": ".second." in path.name, "without": without, "with": with_it}


def _stored() -> pl.DataFrame:
    return pl.read_csv(STORED).with_columns(pl.col("without", "with").fill_null(""))


def _store(name: str, remedy: str, sheets: dict[Path, pl.DataFrame]) -> None:
    rows = [
        {"study": name, "remedy": remedy, **row}
        for path, lines in sheets.items()
        for row in _answers(path.with_suffix(".answers"), lines)
    ]
    is_other = (pl.col("study") != name) | (pl.col("remedy") != remedy)
    others = [_stored().filter(is_other)] if STORED.exists() else []
    pl.concat([*others, pl.DataFrame(rows)]).write_csv(STORED)


def _rows() -> Iterator[list[str]]:
    for keys, labels in _stored().group_by(_KEYS, maintain_order=True):
        first, second = labels.filter(~pl.col("second")), labels.filter("second")
        sides = first.select("without", "with").rows()
        counts = np.array([[a.count("R"), b.count("R"), len(a)] for a, b in sides])
        sums, (without, with_it, sites) = resampling.bootstrap(counts), counts.sum(0)
        low, high = 100 * np.percentile((sums[:, 1] - sums[:, 0]) / sums[:, 2], [2.5, 97.5])
        alike = second.join(first, on=["line", "without", "with"], how="semi").height
        yield [
            " ".join(map(str, keys)),
            f"{first['changed'][0]:,} of {first['of'][0]:,}",
            f"{first.height}; {sites}",
            f"{without / sites:.1%}",
            f"{100 * (with_it - without) / sites:+.1f} [{low:+.1f}, {high:+.1f}]",
            f"{alike} of {second.height}",
        ]


def _judged(study: Study, test_set: str, experiment: str, lines: pl.DataFrame) -> list[str]:
    sites = _scored(study, experiment, "verdicts", test_set).join(lines, on="line", how="semi")
    return [experiment, str(sites.height), f"{sites['verdict'].is_in(RESTORED).mean():.1%}"]


def _on_a_study(command: str, name: str, test_set: str, remedy: str, baseline: str) -> None:
    study = Study(name)
    lines = changed_lines(study, test_set, remedy, baseline)
    sheets = _sheets(name, remedy, lines)
    if command == "sheet":
        for sheet, own_lines in sheets.items():
            sheet.parent.mkdir(parents=True, exist_ok=True)
            sheet.write_text("".join(_items(own_lines)))
            print(sheet)
    elif command == "store":
        _store(name, remedy, sheets)
    elif command == "judge":
        rows = (_judged(study, test_set, own, lines) for own in (baseline, remedy))
        show(["", "sites", "restored"], rows)
    else:
        raise SystemExit(__doc__)


if __name__ == "__main__":
    if sys.argv[1:] == ["table"]:
        header = ["lines changed", "lines labelled; sites", "restored without it", "with it"]
        show(["", *header, "labelled alike twice"], _rows())
    else:
        _on_a_study(*sys.argv[1:])

"""How often an audit's interval holds the truth, with labelled lines standing in for the judge.

Each trial draws a test set from a file's lines, draws the product's own sheet from it, and answers
that with the labels. The truth is the labels' share in the whole file.
"""

import gzip
import json
import random
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from nsmt_assets import score
from nsmt_assets.review.audit import audit
from nsmt_assets.review.audit_answers import Answers, JudgedLine, JudgedOutput
from nsmt_assets.review.audit_sheet import drawn
from nsmt_assets.review.audited_set import AuditedSet, Line, Output, run_of

_VERDICTS = {"R": "correct", "W": "wrong", "M": "missing"}
Item = dict[str, Any]


def scored(items: Sequence[Item], language: str) -> list[list[Output]]:
    """For each place in an item's outputs, all that stand there, with the scorer's verdicts."""
    count = min(len(item["outputs"]) for item in items)
    ends = np.cumsum([len(item["before"]) + 1 for item in items]).tolist()
    outputs = {
        str(at): [text for i in items for text in [*[""] * len(i["before"]), i["outputs"][at]]]
        for at in range(count)
    }
    with warnings.catch_warnings(action="ignore"):
        results = score(
            [text for item in items for text in [*item["before"], item["text"]]],
            [text for item in items for text in [*item["before_reference"], item["reference"]]],
            outputs,
            language,
            documents=[str(at) for at, i in enumerate(items) for _ in range(len(i["before"]) + 1)],
        )
    runs = [run_of(dict(enumerate(outputs[r["name"]], 1)), r["site_verdicts"]) for r in results]
    return [[run[end] for end in ends] for run in runs]


def _answers(audited: AuditedSet, items: Sequence[Item], size: int) -> Answers:
    """Only the counts matter, so each mark is refused and each labelled site entered as missed."""
    answers = Answers()
    for at, stratum in drawn(audited)[:size]:
        marks = audited.sites(audited.lines[at])
        line = JudgedLine(len(marks), (stratum, len(items)))
        for name, (run,) in audited.systems.items():
            refused = dict.fromkeys([start for start, _ in marks] or [0], "not a site")
            said = [("", _VERDICTS[site["verdicts"][int(name)]]) for site in items[at]["sites"]]
            line.outputs[run[at].key] = JudgedOutput(at, refused, said)
        answers.lines[audited.keys[at]] = line
    return answers


def trials(
    items: Sequence[Item], outputs: list[list[Output]], lines: int, size: int, count: int
) -> Iterator[tuple[bool, bool, float, float]]:
    """Whether the corrected interval holds the truth, whether the sheet's does, and the widths."""
    labels = [site["verdicts"] for item in items for site in item["sites"]]
    for trial in range(count):
        chosen = random.Random(trial).choices(range(len(items)), k=lines)
        audited = AuditedSet(
            [Line(number=at, source=f"{trial} {at}") for at in range(lines)],
            {str(n): [dict(enumerate(own[at] for at in chosen))] for n, own in enumerate(outputs)},
        )
        found = audit(audited, [_answers(audited, [items[at] for at in chosen], size)])
        for name, own in found.scores.items():
            truth = sum(verdicts[int(name)] == "R" for verdicts in labels) / len(labels)
            yield (
                own.ci_low <= truth <= own.ci_high,
                own.sheet_low <= truth <= own.sheet_high,
                own.ci_high - own.ci_low,
                own.sheet_high - own.sheet_low,
            )


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--lines", default=2000, help="Of each test set.")
@click.option("--size", "sizes", default=[50, 100, 200], multiple=True, help="Of each sheet.")
@click.option("--trials", "count", default=250)
def main(data: Path, lines: int, sizes: Sequence[int], count: int) -> None:
    """Print a table for the files judged/*-dev of DATA."""
    click.echo(
        "| language | lines judged | covers | sheet alone | width | sheet alone | narrower |"
    )
    click.echo("| --- " * 7 + "|")
    for path in sorted((data / "judged").glob("*-dev.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            items = list(map(json.loads, file))
        outputs = scored(items, path.name[:2])
        for size in sizes:
            covers, alone, width, wider = np.mean([*trials(items, outputs, lines, size, count)], 0)
            click.echo(
                f"| {path.name[:2]} | {size} | {covers:.1%} | {alone:.1%} | {100 * width:.1f} "
                f"| {100 * wider:.1f} | {1 - width / wider:.0%} |"
            )


if __name__ == "__main__":
    main()

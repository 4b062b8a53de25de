"""Measure `score` against the labels of lines that the judge has not learned from."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from nsmt_assets import score
from nsmt_assets.subjects.judge.scene import LEARNED
from training.judge.agreement import Compared, Figure, Site, calibration, figures, sites_of
from training.labels.corpora import read_corpus, with_context
from training.labels.lines import Labels, Line, Part
from training.labels.store import STORED, read_labels


def labelled_lines(
    data: Path, language: str, part: Part
) -> Iterator[tuple[str, list[Line], dict[int, Labels]]]:
    """For each corpus, the lines of that part that have outputs, after the lines before them."""
    for corpus in sorted({path.name.split(".")[0] for path in STORED.glob(f"{language}-*")}):
        lines = read_corpus(corpus, data)
        wanted = {line.number for line in lines if line.part is part}
        labels = {
            own.number: own
            for path in sorted(STORED.glob(f"{corpus}.[0-9]*"))
            for own in read_labels(path)
            if own.number in wanted and own.systems
        }
        if labels:
            yield corpus, with_context(lines, labels), labels


def judged(
    language: str, lines: Sequence[Line], labels: dict[int, Labels], reference: bool, **judge: Any
) -> list[Compared]:
    """Each labelled line, with the sites and the errors that `score` reports in it."""
    texts = [
        [line.outputs[name] for name in labels[line.number].systems]
        if line.number in labels
        else []
        for line in lines
    ]
    outputs = {
        str(at): [own[at] if at < len(own) else "" for own in texts]
        for at in range(max(map(len, texts)))
    }
    with warnings.catch_warnings(action="ignore"):
        results = score(
            [line.source for line in lines],
            [line.reference for line in lines] if reference else None,
            outputs,
            language,
            documents=[line.document for line in lines],
            speakers=[line.speaker or None for line in lines],
            **judge,
        )
    found = defaultdict[int, list[Site]](list)
    for rows in zip(*(result["site_verdicts"] for result in results), strict=True):
        at, faults = rows[0]["line"] - 1, [row["verdict"] in ("wrong", "missing") for row in rows]
        span = rows[0]["verb_start"], rows[0]["verb_end"]
        probabilities = tuple(row["error_probability"] or 0 for row in rows)
        found[at].append(Site(span, tuple(faults[: len(texts[at])]), probabilities))
    return [
        Compared(
            line=line, outputs=len(own), labelled=sites_of(labels[line.number]), found=found[at]
        )
        for at, (line, own) in enumerate(zip(lines, texts, strict=True))
        if own
    ]


def labelled_twice(data: Path, language: str) -> Iterator[Compared]:
    for path in sorted((STORED / "second").glob(f"{language}-*")):
        lines = {line.number: line for line in read_corpus(path.name.split(".")[0], data)}
        first = {own.number: own for own in read_labels(STORED / path.name)}
        for own in read_labels(path):
            line = replace(lines[own.number], document=f"{path.name} {lines[own.number].document}")
            labelled = sites_of(first[own.number])
            yield Compared(
                line=line, outputs=len(own.systems), labelled=labelled, found=sites_of(own)
            )


def kind_of(corpus: str) -> str:
    """Whose outputs a corpus has."""
    name = corpus[3:]
    return (
        "real"
        if name.startswith(("wmt", "passages"))
        else "own"
        if name == "tatoeba"
        else "written"
    )


def _print(language: str, judge: str, outputs: str, found: dict[str, Figure]) -> None:
    for name, own in found.items():
        cells = (f"{number:.3f}" for number in own[:3])
        click.echo(",".join([language, judge, outputs, name, *cells, str(own.n)]))


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--lang", "languages", type=click.Choice(LEARNED), multiple=True)
@click.option("--part", type=click.Choice(["dev", "test"]), default="test")
@click.option("--outputs", type=click.Choice(["real", "written", "own"]), help="Only this kind.")
@click.option("--judge-api", help="Measure a language model as the judge, with a reference.")
@click.option("--judge-model")
def main(
    data: Path, languages: tuple[str, ...], part: str, outputs: str | None, **judge: str | None
) -> None:
    """Print the rows of data/judge/accuracy.csv."""
    click.echo("language,judge,outputs,measure,value,ci_low,ci_high,n")
    modes = {"prompted": True} if judge["judge_api"] else {"reference": True, "source": False}
    for language in languages or LEARNED:
        corpora = list(labelled_lines(data, language, Part(part)))
        corpora = [own for own in corpora if outputs in (None, kind_of(own[0]))]
        for mode, reference in modes.items():
            by_kind = defaultdict[str, list[Compared]](list)
            for corpus, lines, labels in corpora:
                by_kind[kind_of(corpus)] += judged(language, lines, labels, reference, **judge)
            for kind, compared in by_kind.items():
                _print(language, mode, kind, figures(compared))
            if mode == "reference" and "real" in by_kind:
                _print(language, mode, "real", calibration(by_kind["real"]))
        _print(language, "second labeller", "all", figures(labelled_twice(data, language)))


if __name__ == "__main__":
    main()

"""What `nsmt score` prints and writes."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.results import formats

Results = Sequence[Mapping[str, Any]]


def check_targets(targets: Sequence[Path], inputs: Sequence[Path]) -> None:
    """Before the long work, so that none of it is lost."""
    taken = {path.resolve() for path in inputs}
    for path in targets:
        if path.resolve() in taken:
            raise NsmtError(f"{path} is an input, and would be overwritten. Choose another name.")
        if path.is_dir():
            raise NsmtError(f"{path} is a folder. Name a file in it.")
    if len({path.resolve() for path in targets}) < len(targets):
        raise NsmtError(f"--sites and --html both name {targets[0]}. Give each its own file.")


def write(path: Path, text: str) -> None:
    if str(path) == "-" or (path.exists() and not path.is_file()):
        with click.open_file(path, "w", encoding="utf-8") as stream:
            stream.write(text)
    else:
        with written_aside(path) as aside:
            aside.write_text(text, encoding="utf-8")


def site_lines(results: Results, origins: Mapping[str, str]) -> str:
    sites = [
        {"hyp": origins[result["name"]], "name": result["name"], **site}
        for result in results
        for site in result["site_verdicts"]
    ]
    sites.sort(key=lambda site: (site["line"], site["verb_start"]))
    return "".join(json.dumps(site) + "\n" for site in sites)


def _as_json(results: Results, origins: Mapping[str, str]) -> str:
    """`hyp` and `against` name a system by its file, as it was given."""
    objects = [
        {key: value for key, value in result.items() if key != "site_verdicts"}
        | {"hyp": origins[result["name"]]}
        | {
            key: [test | {"against": origins[test["against"]]} for test in result[key]]
            for key in ("comparisons", "against_baseline")
        }
        for result in results
    ]
    return json.dumps(objects, indent=1) + "\n"


def printed(
    results: Results, origins: Mapping[str, str], language: str, form: str | None, by: str | None
) -> str:
    from nsmt_assets.results import ranking
    from nsmt_assets.results.board import board_of

    if form == "json":
        return _as_json(results, origins)
    board = board_of(results, language)
    if form == "csv":
        return formats.as_csv(*ranking.as_numbers(board, by))
    table = ranking.as_text(board, by, stacked=form is None)
    if form:
        return (formats.as_latex if form == "latex" else formats.as_markdown)(*table)
    notes = "".join(f"{formats.printable(note)}\n" for note in ranking.notes(board, by))
    return f"{formats.as_table(*table)}\n{notes}"

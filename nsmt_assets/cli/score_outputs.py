"""What `nsmt score` prints and writes."""

import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import written_aside
from nsmt_assets.results import formats
from nsmt_assets.results.errors import check_sheet_path, earlier_lines

if TYPE_CHECKING:
    from nsmt_assets.results.board import Board
    from nsmt_assets.review.findings import Findings

Results = Sequence[Mapping[str, Any]]

_REPORT = re.compile(
    rb"\s*<!doctype html>.*<title>Dropped subjects, from [^<]+ into English<", re.DOTALL
)
_KEYS_OF_A_SITE = {"hyp", "line", "verb", "verb_start", "verdict"}


def _is_a_report(file: IO[bytes]) -> bool:
    return bool(_REPORT.match(file.read(1000)))


def _is_a_list_of_sites(file: IO[bytes]) -> bool:
    try:
        return all(json.loads(line).keys() >= _KEYS_OF_A_SITE for line in file)
    except (ValueError, AttributeError, RecursionError):
        return False


def _is_a_stream(path: Path) -> bool:
    return str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir())


def check_targets(targets: Mapping[str, Path | None], inputs: Sequence[Path]) -> None:
    """Refuse, before the long work, a file that cannot be written or must not be replaced.

    `targets` has each option that names a file to write, such as --sites.
    """
    from nsmt_assets.review import audit_sheet

    given = {option: path for option, path in targets.items() if path}
    for (option, path), (other, theirs) in combinations(given.items(), 2):
        if path.resolve() == theirs.resolve():
            raise NsmtError(f"{option} and {other} both name {path}. Give each its own file.")
    taken = {path.resolve() for path in inputs}
    for option, path in given.items():
        if option in ("--errors", "--audit"):
            _check_target(option, path, taken, lambda _: True)
            (check_sheet_path if option == "--errors" else audit_sheet.check_path)(path)
        elif not _is_a_stream(path):
            is_own_kind = _is_a_report if option == "--html" else _is_a_list_of_sites
            _check_target(option, path, taken, is_own_kind)


def _check_target(
    option: str, path: Path, inputs: set[Path], is_own_kind: Callable[[IO[bytes]], bool]
) -> None:
    if path.resolve() in inputs:
        raise NsmtError(f"{path} is an input, and would be overwritten. Choose another name.")
    if path.is_dir():
        raise NsmtError(f"{path} is a folder. Name a file in it.")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if not is_own_kind(file):
                raise NsmtError(
                    f"{option} would overwrite {path}, which is no earlier result of {option}. "
                    f"Put the name of a new file after {option}."
                )
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK | os.X_OK)):
        raise NsmtError(f"{path} cannot be written, since {folder} is no folder to write in.")


def write(path: Path, text: str) -> None:
    if _is_a_stream(path):
        with click.open_file(path, "w", encoding="utf-8") as stream:
            stream.write(text)
    else:
        with written_aside(path.resolve()) as aside:
            aside.write_text(text, encoding="utf-8")


def site_lines(results: Results, origins: Mapping[str, str]) -> str:
    sites = [
        {"hyp": origins[result["name"]], "name": result["name"], **site}
        for result in results
        for site in result["site_verdicts"]
    ]
    sites.sort(key=lambda site: (site["line"], site["verb_start"]))
    return "".join(json.dumps(site) + "\n" for site in sites)


def with_context(
    results: Results,
    sources: Sequence[str],
    documents: Sequence[str | None],
    speakers: Sequence[str | None],
) -> dict[str, list[dict[str, Any]]]:
    """By system, its verdicts as the error sheet takes them."""
    return {
        result["name"]: [
            {
                **site,
                "system": result["name"],
                "speaker": speakers[site["line"] - 1],
                "earlier_lines": earlier_lines(sources, documents, speakers, site["line"] - 1),
            }
            for site in result["site_verdicts"]
        ]
        for result in results
    }


def _audit_of(name: str, findings: "Findings") -> dict[str, Any]:
    own = findings.scores.get(name)
    return {
        "corrected": asdict(own) if own else None,
        "accuracy": list(map(asdict, findings.accuracy)),
        "confusion": [
            {"scorer": scorer, "verdict": verdict, "n": count}
            for (scorer, verdict), count in sorted(findings.confusion.items())
        ],
        "disagreements": list(map(asdict, findings.disagreements)),
    }


def _as_json(results: Results, origins: Mapping[str, str], audit: "Findings | None") -> str:
    """`hyp` and `against` name a system by its file, as it was given."""
    objects = [
        {key: value for key, value in result.items() if key != "site_verdicts"}
        | {"hyp": origins[result["name"]]}
        | {
            key: [test | {"against": origins[test["against"]]} for test in result[key]]
            for key in ("comparisons", "against_baseline")
        }
        | ({"audit": _audit_of(result["name"], audit)} if audit else {})
        for result in results
    ]
    return json.dumps(objects, indent=1) + "\n"


def printed(
    results: Results, origins: Mapping[str, str], board: "Board", form: str | None, by: str | None
) -> str:
    from nsmt_assets.results import paper, ranking

    if form == "json":
        return _as_json(results, origins, board.audit)
    if form == "latex":
        return paper.ranking_table(board, by)
    if form == "csv":
        return formats.as_csv(*ranking.as_numbers(board, by))
    table = ranking.as_text(board, by, stacked=form is None)
    if form:
        return formats.as_markdown(*table)
    notes = "".join(f"{formats.printable(note)}\n" for note in ranking.notes(board, by))
    return f"{formats.as_table(*table)}\n{notes}"

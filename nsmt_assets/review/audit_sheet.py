"""The blind sheet of an audit: drawing its lines, and writing it."""

from collections.abc import Iterator
from pathlib import Path

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import digest
from nsmt_assets.metrics.verdicts import VERDICTS
from nsmt_assets.review.audited_set import AuditedSet
from nsmt_assets.review.reviews import marked
from nsmt_assets.text.sheets import SUFFIXES, Guide, has_only, read_sheet, write_sheet

FORMAT = "a1"
"""Each id begins with it."""
USUAL_SIZE = 100
NOT_A_SITE = "not a site"
TO_DO = "?"
"""Stands in a new row of a line that was judged before, and must be replaced."""
ANSWER_COLUMNS = ("verdict", "missed_verb", "missed_verdict")
COLUMNS = (
    *("id", "verdict", "source", "reference", "output", "earlier_lines", "speaker"),
    *("missed_verb", "missed_verdict", "stratum"),
)
_PROBABILITY_WITH_NO_SITE = 0.25
"""Against a line with one. Lines with none are drawn too, since the scorer misses some sites."""
_DEFINITIONS = {
    "What to do": "Each row is one translation. In `verdict`, judge only who is said to do the "
    "verb in [brackets]: tense, wording and other errors do not count. Work from the top, and stop "
    "when you like. The reference is a help, and may be loose or wrong.",
    "site": "A finite verb, or a predicate adjective or noun, whose subject is left out, and is "
    "the speaker, the hearer or a particular person or thing. Commands, proposals, set phrases, "
    "impersonal and generic uses are no sites. Nor is a verb that shares a subject which its own "
    "sentence states.",
    "correct": "The output has the subject that is meant, or a noun for the same one.",
    "restructured": "The output is good English that needs no such subject, and leaves no doubt "
    "who is meant.",
    "undetermined": "The text leaves open who is meant, and the output's subject is a fair guess.",
    "wrong": "The output names someone whom the grammar or the context rules out.",
    "missing": "The output lacks a subject that English needs, became a command, or lost the "
    "clause.",
    NOT_A_SITE: "The verb in brackets is no site. Where a source has no brackets, it says that the "
    "line has no site. One row is enough: blank rows of the same verb follow it.",
    "missed_verb, missed_verdict": "For a site that has no brackets, write its verb and your "
    "verdict here, once for each output of that line. Separate several by semicolons.",
    "id, stratum": "Leave these as they are. You may sort the rows and add columns.",
}


def drawn(audited: AuditedSet) -> list[tuple[int, int]]:
    """Each line's place and its stratum's size, in an order whose every beginning is a sample.

    The order depends on the sources and their sites alone, so all systems meet the same lines.
    """
    order = []
    has_site = [bool(audited.sites(line)) for line in audited.lines]
    for kind, probability in ((True, 1.0), (False, _PROBABILITY_WITH_NO_SITE)):
        places = [at for at, own in enumerate(has_site) if own == kind]
        places.sort(key=lambda at: audited.keys[at])
        # A variance needs two lines, so the first two of each stratum lead.
        order += [
            (max(rank - 1, 0) / (len(places) * probability), not kind, rank, at, len(places))
            for rank, at in enumerate(places)
        ]
    return [(at, size) for *_, at, size in sorted(order)]


def rows_of(audited: AuditedSet, at: int, stratum: int) -> Iterator[dict[str, str]]:
    """A row for each site and distinct output of a line. It names no system and no verdict."""
    line, key = audited.lines[at], audited.keys[at]
    sites, outputs = audited.sites(line), audited.outputs(line)
    for spans in [[span] for span in sites] or [[]]:
        for output in sorted(outputs, key=lambda own: digest([key, own])):
            yield dict.fromkeys(COLUMNS, "") | {
                "id": f"{FORMAT}-{key}-{output}-{spans[0][0] if spans else 0}-{len(sites)}",
                "source": marked(line.source, spans),
                "reference": line.reference or "",
                "output": outputs[output].text,
                "earlier_lines": line.earlier_lines,
                "speaker": line.speaker or "",
                "stratum": f"{stratum} of {len(audited.lines)}",
            }


def sheet_rows(audited: AuditedSet, size: int) -> list[dict[str, str]]:
    """The rows of so many lines."""
    return [row for own in drawn(audited)[:size] for row in rows_of(audited, *own)]


def site_rows(audited: AuditedSet, count: int) -> list[dict[str, str]]:
    """So many rows, each with a marked verb."""
    with_sites = [own for own in drawn(audited) if audited.sites(audited.lines[own[0]])]
    return [row for own in with_sites[:count] for row in rows_of(audited, *own)][:count]


def with_answers(rows: list[dict[str, str]], earlier: Path) -> list[dict[str, str]]:
    """The rows, with the answers that an earlier sheet has for them."""

    def line_of(row: dict[str, str]) -> str:
        return row["id"].lower().rsplit("-", 3)[0]

    known = {row["id"].lower(): row for _, row in answer_rows(earlier)}
    begun = {line_of(row) for row in known.values() if row["verdict"]}
    for row in rows:
        if row["id"] in known:
            row |= {name: known[row["id"]][name] for name in ANSWER_COLUMNS}
        elif line_of(row) in begun and not row["id"].endswith("-0"):
            row["verdict"] = TO_DO
    return rows


def answer_rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    """Each row's line, and the cells that are read back. Earlier releases wrote only two."""
    return read_sheet(path, ("id", "verdict"), optional=(*ANSWER_COLUMNS[1:], "stratum"))


def check_path(path: Path) -> None:
    """Refuse a name that is no sheet's, and a file that holds anything of the user's."""
    if path.suffix.lower() not in SUFFIXES:
        raise NsmtError(f"--audit {path}: end the name in .xlsx, .csv or .tsv.")
    if not (path.is_file() and path.stat().st_size):
        return
    if not has_only(path, [COLUMNS], guided=True) or any(
        row[name] for _, row in answer_rows(path) for name in ANSWER_COLUMNS
    ):
        raise NsmtError(
            f"--audit would overwrite {path}, which is no blank audit sheet. To read a filled one, "
            f"give --audited {path}. To draw another, name a new file."
        )


def write(path: Path, rows: list[dict[str, str]]) -> None:
    choices = {"verdict": (*VERDICTS, NOT_A_SITE), "missed_verdict": VERDICTS}
    cells = ([row[name] for name in COLUMNS] for row in rows)
    write_sheet(path, COLUMNS, cells, Guide(_DEFINITIONS, choices))

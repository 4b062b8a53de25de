"""Reading one judge's answers from an audit's sheet."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.metrics.verdicts import VERDICTS
from nsmt_assets.review.audit_sheet import ANSWER_COLUMNS, FORMAT, NOT_A_SITE, TO_DO, answer_rows

_ID = re.compile(rf"{FORMAT}-(\w{{12}})-(\w{{8}})-(\d{{1,9}})-(\d{{1,9}})")
_SITE_ID = re.compile(r"r[0-9a-f]{12}")
"""Of the sheets of earlier releases, which drew single sites and not lines."""
_STRATUM = re.compile(r"([1-9]\d{0,9}) of ([1-9]\d{0,9})")


@dataclass
class JudgedOutput:
    row: int
    """Its first line in the sheet."""
    verdicts: dict[int, str] = field(default_factory=dict)
    """By the start of each marked verb."""
    missed: list[tuple[str, str]] = field(default_factory=list)
    """Each verb that had no mark, with its verdict. Either may be blank."""

    @property
    def missed_verdicts(self) -> list[str]:
        return [verdict for _, verdict in self.missed if verdict]


@dataclass
class JudgedLine:
    marks: int
    """How many verbs the sheet marks in it."""
    stratum: tuple[int, int]
    """How many lines it was drawn from, and how many the test set had."""
    outputs: dict[str, JudgedOutput] = field(default_factory=dict)

    @property
    def is_begun(self) -> bool:
        return any(own.verdicts or own.missed for own in self.outputs.values())

    @property
    def missed(self) -> int:
        return max(len(own.missed) for own in self.outputs.values())

    def verdicts_on(self, key: str) -> list[str] | None:
        """The verdict at each true site of an output. None if it is not judged to the end."""
        own = self.outputs[key]
        if len(own.verdicts) < self.marks or len(own.missed_verdicts) < self.missed:
            return None
        found = [verdict for verdict in own.verdicts.values() if verdict != NOT_A_SITE]
        return [*found, *own.missed_verdicts]


@dataclass
class Answers:
    lines: dict[str, JudgedLine] = field(default_factory=dict)
    """By key, those that the judge has worked on."""
    single_sites: dict[str, str] = field(default_factory=dict)
    """By its id, the verdict on each site of an earlier release's sheet."""


def _choice(cell: str, valid: Iterable[str], place: str) -> str:
    choice = " ".join(re.sub("[_.]", " ", unicodedata.normalize("NFKC", cell).lower()).split())
    if choice and choice not in valid:
        raise NsmtError(f"{place}: {unknown('verdict', choice, valid)}")
    return choice


def _distinct_rows(path: Path) -> Iterable[tuple[int, dict[str, str]]]:
    rows: dict[str, tuple[int, dict[str, str]]] = {}
    for number, row in answer_rows(path):
        if row["verdict"] == TO_DO:
            continue
        row["verdict"] = _choice(row["verdict"], (*VERDICTS, NOT_A_SITE), f"{path}, line {number}")
        row["id"] = key = row["id"].lower()
        if not (_ID.fullmatch(key) or _SITE_ID.fullmatch(key)):
            if any(row[name] for name in ANSWER_COLUMNS):
                raise NsmtError(
                    f"{path}, line {number}: the id is gone or changed. Restore it from a new "
                    "sheet. A site that was missed goes in the columns missed_verb and "
                    "missed_verdict of an existing row."
                )
        elif rows.setdefault(key, (number, row))[1] != row:
            raise NsmtError(
                f"{path}, lines {rows[key][0]} and {number} have the same id but differ. Keep one."
            )
    return rows.values()


def _missed(row: Mapping[str, str], place: str) -> list[tuple[str, str]]:
    verbs, verdicts = (
        [part.strip() for part in re.split("[;；]", row[name]) if part.strip()]
        for name in ("missed_verb", "missed_verdict")
    )
    verdicts = [_choice(verdict, VERDICTS, place) for verdict in verdicts]
    return list(zip_longest(verbs, verdicts, fillvalue=""))


def _add(answers: Answers, row: Mapping[str, str], number: int, place: str) -> None:
    if not (parts := _ID.fullmatch(row["id"])):
        answers.single_sites |= {row["id"]: row["verdict"]} if row["verdict"] else {}
        return
    if not (stratum := _STRATUM.fullmatch(row["stratum"])):
        raise NsmtError(f"{place}: the stratum is gone or changed. Restore it from a new sheet.")
    sizes = int(stratum[1]), int(stratum[2])
    line = answers.lines.setdefault(parts[1], JudgedLine(int(parts[4]), sizes))
    output = line.outputs.setdefault(parts[2], JudgedOutput(number))
    missed = _missed(row, place)
    if row["verdict"] and (line.marks or row["verdict"] == NOT_A_SITE):
        output.verdicts[int(parts[3])] = row["verdict"]
    elif row["verdict"] and not row["missed_verdict"]:
        # On a line with no mark, a verdict can only be of a site that was missed.
        missed = [(row["missed_verb"], row["verdict"]), *missed[1:]]
    # An output has a row for each mark, and a judge may repeat a missed verb in each.
    output.missed += [own for own in missed if own not in output.missed]


def _spread_refusals(line: JudgedLine) -> None:
    """A site does not depend on the output, so "not a site" holds for the verb's blank rows."""
    outputs = line.outputs.values()
    refused = {at for own in outputs for at, said in own.verdicts.items() if said == NOT_A_SITE}
    for output in outputs:
        output.verdicts = dict.fromkeys(refused, NOT_A_SITE) | output.verdicts


def _check_missed(lines: Iterable[JudgedLine], path: Path) -> None:
    """To leave out just the lines with a missed site would bias a score. One may be unfinished."""
    lacking = [
        min(rows)
        for line in lines
        if (rows := [o.row for o in line.outputs.values() if len(o.missed_verdicts) < line.missed])
    ]
    if len(lacking) > 1:
        raise NsmtError(
            f"{path}, line {min(lacking)}: this sentence has a missed verb, so each of its outputs "
            f"needs a missed_verdict. {len(lacking):,} sentences lack some."
        )


def read_answers(path: Path) -> Answers:
    answers = Answers()
    for number, row in _distinct_rows(path):
        _add(answers, row, number, f"{path}, line {number}")
    answers.lines = {key: line for key, line in answers.lines.items() if line.is_begun}
    for line in answers.lines.values():
        _spread_refusals(line)
    _check_missed(answers.lines.values(), path)
    return answers

"""Asking a language model for the verdicts on one system's lines, each in a request of its own."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Literal

from nsmt_assets.metrics.verdicts import Verdict, VerdictKind, is_shown
from nsmt_assets.subjects.english.clause import Subject
from nsmt_assets.subjects.findings import Prompted
from nsmt_assets.subjects.prompted.quotes import Answer, Quote, quoted_subject
from nsmt_assets.subjects.prompted.sites import instructions
from nsmt_assets.subjects.sites import SourceClause
from nsmt_assets.text.endpoint import Endpoint
from nsmt_assets.text.reasoning import reasoning_spans
from nsmt_assets.text.structured import StructuredRequest, results_of

_MISSING = {"no_subject": "unclear", "command": "imperative", "omitted": "not_translated"}


class Finding(Answer):
    subject: Quote | None
    outcome: Literal["restored", "paraphrased", "wrong", "no_subject", "command", "omitted"]


class Findings(Answer):
    verdicts: list[Finding]


def _verdict(site: SourceClause, outcome: str, subject: Subject | None) -> Verdict:
    if outcome in _MISSING:
        return Verdict(site=site, verdict=VerdictKind.MISSING, detail=_MISSING[outcome])
    if outcome == "paraphrased":
        return Verdict(site=site, verdict=VerdictKind.RESTRUCTURED)
    if subject is None:
        raise ValueError(f'The outcome "{outcome}" needs its subject.')
    # Who may be meant was settled before the output was seen, so no output can argue with it.
    allowed = {*site.who, *(own.label for own in site.expected), "noun", "he/she"}
    if outcome == "wrong" or subject.label not in allowed:
        return Verdict(site=site, verdict=VerdictKind.WRONG, detail="context", subject=subject)
    verdict = VerdictKind.CORRECT if is_shown(subject, site) else VerdictKind.UNDETERMINED
    return Verdict(site=site, verdict=verdict, subject=subject)


def _read(sites: Sequence[SourceClause], output: str, answer: Findings) -> list[Verdict]:
    if len(answer.verdicts) != len(sites):
        raise ValueError(f"It needs {len(sites)} verdicts, one for each site.")
    found = []
    for site, own in zip(sites, answer.verdicts, strict=True):
        subject = quoted_subject(own.subject, output, "output") if own.subject else None
        found.append(_verdict(site, own.outcome, subject))
    return found


def _answer_in(output: str) -> str:
    """With any reasoning blanked, so that offsets stay those of the output."""
    for start, end in reasoning_spans(output):
        output = output[:start] + " " * (end - start) + output[end:]
    return output


def prompted_verdicts(
    endpoint: Endpoint, lines: Sequence[Prompted], outputs: Sequence[str]
) -> list[list[Verdict]]:
    """For each line, a verdict on each of its sites."""
    found, requests = [], {}
    for row, (line, output) in enumerate(zip(lines, map(_answer_in, outputs), strict=True)):
        scene = json.loads(line.scene)
        found.append([_verdict(site, "omitted", None) for site in line.sites])
        if line.sites and output.strip():
            sites = [{"predicate": site.verb, "who": site.who} for site in line.sites]
            data = scene | {"sites": sites, "output": output.strip()}
            requests[row] = StructuredRequest(
                about=f"the verdicts of line {row + 1:,}",
                instructions=instructions("verdicts"),
                data=json.dumps(data, ensure_ascii=False),
                schema=Findings,
                read=partial(_read, line.sites, output),
            )
    for row, own in results_of(requests, endpoint, "for verdicts").items():
        found[row] = own
    return found

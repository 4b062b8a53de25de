"""Setting judges' answers beside the scorer's verdicts, and correcting the scores by them."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

import numpy as np

from nsmt_assets.errors import NsmtError
from nsmt_assets.metrics import correction, resampling
from nsmt_assets.metrics.correction import Estimate, Stratum
from nsmt_assets.review.audit_answers import Answers, JudgedLine
from nsmt_assets.review.audit_sheet import NOT_A_SITE
from nsmt_assets.review.audited_set import AuditedSet, Run
from nsmt_assets.review.findings import Accuracy, Answer, CorrectedScore, Findings, outcome
from nsmt_assets.review.reviews import row_id

_Sample = dict[int, list[JudgedLine]]
"""By a line's place in the test set, what each judge who worked on it made of it."""


def _answers(audited: AuditedSet, answers: Answers, judge: int) -> Iterator[Answer]:
    for key, line in zip(audited.keys, audited.lines, strict=True):
        judged = answers.lines.get(key)
        if not (judged or answers.single_sites):
            continue
        for name, output in audited.outputs(line).items():
            own = judged.outputs.get(name) if judged else None
            verdicts = dict(own.verdicts) if own and judged and judged.marks else {}
            found = []
            for (start, end), scorer in output.verdicts.items():
                single = row_id(line.source, line.reference, output.text, start)
                if said := verdicts.pop(start, None) or answers.single_sites.get(single):
                    found.append((line.source[start:end], scorer, said))
            # These were marked by an earlier scorer, or by none.
            found += [("", NOT_A_SITE, said) for said in verdicts.values() if said != NOT_A_SITE]
            found += [(verb, NOT_A_SITE, said) for verb, said in own.missed if said] if own else []
            for verb, scorer, said in found:
                yield Answer(
                    judge=judge,
                    line=line.number,
                    source=line.source,
                    output=output.text,
                    verb=verb,
                    scorer=scorer,
                    verdict=said,
                )


def _strata(sample: _Sample, places: Collection[int], lines: int) -> dict[bool, Stratum]:
    """By whether their lines had marks. The sizes are the sheet's, so a new scorer keeps them."""
    found = {}
    for is_marked in (True, False):
        if rows := [at for at in places if bool(sample[at][0].marks) == is_marked]:
            size, total = sample[rows[0]][0].stratum
            if len(rows) >= min(size, 2):
                found[is_marked] = Stratum(size / total * lines, np.array(rows))
    return found


def _lacks_a_stratum(strata: dict[bool, Stratum], lines: int) -> bool:
    return round(sum(own.size for own in strata.values())) < lines


def _accuracy(audited: AuditedSet, answers: list[Answer], sample: _Sample) -> Iterator[Accuracy]:
    """An answer weighs as much as the lines that its own stands for, shared among its judges."""
    places = {line.number: at for at, line in enumerate(audited.lines)}
    strata = _strata(sample, sample, len(places))
    weights = np.ones(len(places))
    for size, rows in strata.values():
        weights[rows] = size / len(rows)
    shares = np.array([1 / max(len(sample.get(places[own.line], ())), 1) for own in answers])
    rows = np.array([places[own.line] for own in answers], dtype=int)
    scorer = np.array([outcome(own.scorer) for own in answers])
    judge = np.array([outcome(own.verdict) for own in answers])
    # Recall needs the lines in which the scorer found nothing, too.
    has_recall = bool(sample) and not _lacks_a_stratum(strata, len(places))
    for name, by_scorer, by_judge in (
        ("error", scorer == "error", judge == "error"),
        ("site", scorer != NOT_A_SITE, judge != NOT_A_SITE),
    ):
        wholes = {"precision": by_scorer} | ({"recall": by_judge} if has_recall else {})
        if not sample and name != "error":
            continue
        for measure, whole in wholes.items():
            by_line = (
                np.bincount(rows, shares * counted, len(places))
                for counted in (by_scorer & by_judge, whole)
            )
            if share := correction.weighted_share(next(by_line), next(by_line), weights):
                yield _accuracy_row(f"{name}_{measure}", share, int(whole.sum()))


def _accuracy_row(measure: str, share: correction.Share, count: int) -> Accuracy:
    return Accuracy(
        measure=measure, value=share.value, ci_low=share.low, ci_high=share.high, n=count
    )


def _between_judges(answers: list[Answer]) -> Iterator[Accuracy]:
    first, second = (
        {
            (own.line, own.output, own.verb): outcome(own.verdict) == "error"
            for own in answers
            if own.judge == judge and own.scorer != NOT_A_SITE
        }
        for judge in (1, 2)
    )
    if both := sorted(first.keys() & second.keys()):
        lines = [line for line, *_ in both]
        agreed = np.bincount(lines, [first[key] == second[key] for key in both])
        if share := correction.weighted_share(agreed, np.bincount(lines), np.ones(len(agreed))):
            yield _accuracy_row("judges_agreement", share, len(both))


def _counts(verdicts: Collection[str]) -> tuple[int, int]:
    return sum(outcome(verdict) == "error" for verdict in verdicts), len(verdicts)


def _judged(runs: Sequence[Run], number: int, judges: list[JudgedLine]) -> np.ndarray | None:
    """A line's faults and sites, as the mean over judges and seeds. None if some are unanswered."""
    by_run = []
    for output in (run[number] for run in runs if number in run):
        said = [own.verdicts_on(output.key) for own in judges if output.key in own.outputs]
        if not (counts := [_counts(verdicts) for verdicts in said if verdicts is not None]):
            return None
        by_run.append(np.mean(counts, axis=0))
    return np.zeros(2) + sum(by_run) / len(runs)


def _is_on_the_sheet(audited: AuditedSet, runs: Sequence[Run], sample: _Sample) -> bool:
    """A later system agrees with the sheet's outputs mostly on easy lines, which are no sample.

    A sheet that was cut short may lack some outputs of its last line.
    """
    last = max(sample, key=lambda at: min(own.row for own in sample[at][0].outputs.values()))
    return all(
        any(run[number].key in own.outputs for own in judges)
        for at, judges in sample.items()
        for run in runs
        if at != last and (number := audited.lines[at].number) in run
    )


def _estimates(
    audited: AuditedSet, runs: Sequence[Run], sample: _Sample
) -> tuple[Estimate, Estimate, int] | None:
    """A system's corrected score, its score by the sheet alone, and the lines behind them."""
    lines = audited.lines
    scored = np.zeros((len(lines), 2))
    for run in runs:
        scored += [
            _counts(run[line.number].verdicts.values() if line.number in run else ())
            for line in lines
        ]
    judged, done = np.zeros((len(lines), 2)), []
    for at, judges in sample.items():
        if (counts := _judged(runs, lines[at].number, judges)) is not None:
            judged[at] = counts
            done.append(at)
    strata = _strata(sample, done, len(lines))
    if True not in strata or strata.keys() != _strata(sample, sample, len(lines)).keys():
        return None
    units = resampling.units_of([line.document for line in lines])
    corrected, alone = (
        correction.corrected(scored / len(runs), judged, list(strata.values()), units, uses_scorer)
        for uses_scorer in (True, False)
    )
    return (corrected, alone, len(done)) if corrected and alone else None


def _add_scores(
    found: Findings, audited: AuditedSet, sample: _Sample, unranked: Collection[str]
) -> None:
    known = [n for n, runs in audited.systems.items() if _is_on_the_sheet(audited, runs, sample)]
    own = {n: e for n in known if (e := _estimates(audited, audited.systems[n], sample))}
    ranks = correction.ranks({name: e[0] for name, e in own.items() if name not in unranked})
    for name, (corrected, alone, count) in own.items():
        best, worst = ranks.get(name, (None, None))
        found.scores[name] = CorrectedScore(
            value=corrected.share.value,
            ci_low=corrected.share.low,
            ci_high=corrected.share.high,
            n=count,
            rank_best=best,
            rank_worst=worst,
            sheet_value=alone.share.value,
            sheet_low=alone.share.low,
            sheet_high=alone.share.high,
        )
    if changed := [name for name in audited.systems if name not in known]:
        found.warnings.append(
            f"No corrected score for {', '.join(changed)}, whose outputs are not those on the "
            "audit's sheet. Draw a new sheet from the filled one, and judge its rows with a ?."
        )
    if few := [name for name in known if name not in own]:
        found.warnings.append(
            f"No corrected score for {', '.join(few)} yet. It needs {correction.FEWEST_LINES} "
            "lines with a dropped subject that are judged to the end."
        )
    if own and _lacks_a_stratum(_strata(sample, sample, len(audited.lines)), len(audited.lines)):
        found.warnings.append(
            "The audit has judged no lines in which the scorer found nothing, so it gives no "
            "recall, and the corrected scores are those of the other lines."
        )


def _sample(audited: AuditedSet, sheets: Sequence[Answers]) -> _Sample:
    sample = {
        at: judges
        for at, key in enumerate(audited.keys)
        if (judges := [sheet.lines[key] for sheet in sheets if key in sheet.lines])
    }
    draws = {(bool(own.marks), own.stratum) for own in chain(*sample.values())}
    if len(draws) > len(dict(draws)):
        raise NsmtError(
            "The audit's rows come from different draws: their strata differ. Draw a new sheet "
            "from each filled one, which keeps its answers."
        )
    return sample


def audit(
    audited: AuditedSet, sheets: Sequence[Answers], unranked: Collection[str] = ()
) -> Findings:
    """`sheets` has one judge's answers, or two judges'. Those in `unranked` take no rank."""
    found, sample = Findings(), _sample(audited, sheets)
    for judge, sheet in enumerate(sheets, start=1):
        found.answers += _answers(audited, sheet, judge)
    found.accuracy = [*_accuracy(audited, found.answers, sample), *_between_judges(found.answers)]
    lost = len({key for sheet in sheets for key in sheet.lines} - set(audited.keys))
    singles = sum(len(sheet.single_sites) for sheet in sheets)
    if lost := lost + (0 if sample else max(singles - len(found.answers), 0)):
        found.warnings.append(
            f"{lost:,} judged sentences are no longer among the outputs, and were left aside."
        )
    if sample:
        _add_scores(found, audited, sample, unranked)
    if sizes := {own.stratum[1] for own in chain(*sample.values())} - {len(audited.lines)}:
        found.scores = {}
        found.warnings.append(
            f"The audit's sheet was drawn from {min(sizes):,} lines, and the test set now has "
            f"{len(audited.lines):,}, so no score is corrected. Draw a new sheet from the filled "
            "one, which keeps its answers."
        )
    return found

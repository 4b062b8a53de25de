"""What each remedy gained and what it cost, against the plain experiment."""

from collections.abc import Iterator
from typing import NamedTuple

from nsmt_assets.phrases import listed
from nsmt_assets.results import wording
from nsmt_assets.results.board import Gap, Record, Score, System
from nsmt_assets.results.report import gender, tables
from nsmt_assets.results.report.blocks import Cell, Fold, Heading, Remedy, Section, Table, Trial
from nsmt_assets.results.report.results import Results
from nsmt_assets.results.wording import figure, language_name

# By test set and metric: what it is called, in a sentence that explains it.
_MEASURES = {
    ("null_subject", "restored"): "restored subjects",
    ("null_subject", "correct"): "correct subjects, which match the human translation,",
    ("null_subject", "wrong"): "wrong subjects",
    ("null_subject", "missing"): "missing subjects",
    ("null_subject", "object_correct"): "restored objects",
    ("gender", "she_of_gendered"): "the share of “she” in its guesses of gender",
    ("gender", "gendered"): "guesses of “he” or “she” where the source shows neither",
    ("gender", "cued_accuracy"): "the right gender where the source shows it",
    ("general", "bleu"): "overall quality (BLEU)",
    ("null_subject", "bleu"): "overall quality (BLEU) on sentences that drop a subject",
}
_DESCRIPTIONS = {
    "counterfactual": "also trains on copies with “he” and “she” swapped",
    "placeholder": "learns to write “he/she” where the source shows no gender",
    "reconstruct": "also learns to rebuild its source",
    "second_encoder": "also reads the source with its dropped pronouns put in",
    "annotate": "reads the source with its dropped pronouns marked",
    "reread": "reads several of its translations against the source, and picks one",
    "context": "also reads the sentences before",
}


class Change(NamedTuple):
    measure: str
    metric: str
    before: Score
    after: Score
    gap: Gap
    is_stale: bool

    def effect(self, remedy: str | None) -> str:
        """gain, cost or, for a gap that is not shown or is neither, nothing."""
        if not self.gap.is_shown:
            return ""
        if self.metric == "she_of_gendered":
            nearer = abs(self.before.value - 0.5) - abs(self.after.value - 0.5)
            return "gain" if nearer > 0 else "cost"
        less_is_better = self.metric in ("wrong", "missing") or (
            (self.metric, remedy) == ("gendered", "placeholder")
        )
        return "gain" if (self.gap.value < 0) == less_is_better else "cost"

    def __str__(self) -> str:
        before, after = (figure(self.metric, score.value) for score in (self.before, self.after))
        way = "rose" if self.gap.value > 0 else "fell"
        return f"{self.measure} {way} from {before} to {after}"


def plain_experiments(results: Results) -> list[str]:
    """Those with no remedy, the baseline first."""
    names = [n for n, row in results.experiments.items() if not (row["remedy"] or row["method"])]
    return sorted(names, key=lambda name: name != "baseline")


def _description(row: Record) -> str:
    if row["oracle"]:
        return "is told the right pronouns, as an oracle"
    if row["remedy"] == "she_share":
        where = " where the source shows no gender" if row["balance_on"] == "ambiguous" else ""
        return (
            f"trains on data cut down until “she” is {row['she_share']:.0%} of “he” and “she”"
            + where
        )
    if row["remedy"] == "control_for":
        return f"loses as much training data as {row['control_for']}, but at random"
    return _DESCRIPTIONS.get(row["remedy"] or row["method"], "has other settings")


def _changes(results: Results, language: str, system: System, other: str) -> Iterator[Change]:
    for (test_set, metric), measure in _MEASURES.items():
        board = results.board(language, test_set)
        if not board or (test_set == "gender" and metric not in gender.measurable(board)):
            continue
        alike = {s.experiment: s for s in board.systems if s.architecture == system.architecture}
        ours, theirs = alike.get(system.experiment), alike.get(other)
        if not (ours and theirs and (gap := board.gap(ours, theirs, metric))):
            continue
        if (before := theirs.score(metric)) and (after := ours.score(metric)):
            is_stale = gap.stale or "stale" in (*ours.marks, *theirs.marks)
            yield Change(measure, metric, before, after, gap, is_stale)


def _trials(results: Results, name: str, other: str) -> dict[str, list[Change]]:
    """By language, and by architecture if the experiment has several."""
    models = {
        (board.language, system.architecture): system
        for board in results.into_english
        for system in board.systems
        if system.experiment == name
    }
    several = len({architecture for _, architecture in models}) > 1
    return {
        language_name(language)
        + (f", {wording.architecture_name(str(architecture))}" if several else ""): found
        for (language, architecture), system in models.items()
        if (found := list(_changes(results, language, system, other)))
    }


def _trial(where: str, changes: list[Change], remedy: str | None) -> Trial:
    """A change that only repeats an earlier one is left to the tables."""
    told: dict[object, Change] = {}
    for change in changes:
        kind = change.gap.value if change.metric in ("restored", "correct") else change.metric
        told.setdefault((kind, change.effect(remedy)), change)
    gains, costs = (
        [str(c) for c in told.values() if c.effect(remedy) == e] for e in ("gain", "cost")
    )
    marks = ["stale"] if any(change.is_stale for change in changes) else []
    return Trial(where, marks, gains, costs)


def _compared(results: Results) -> dict[str, tuple[Record, str]]:
    """Each experiment but the baseline, with the baseline's name."""
    base = next(iter([*plain_experiments(results), *results.experiments]), "")
    return {name: (row, base) for name, row in results.experiments.items() if name != base}


def summary(results: Results) -> list[object]:
    compared = _compared(results)
    found = [
        Remedy(name, _description(row), [_trial(*own, row["remedy"]) for own in trials.items()])
        for name, (row, base) in compared.items()
        if row["remedy"] != "control_for" and (trials := _trials(results, name, base))
    ]
    if not found:
        return []
    text = (
        "A remedy is a change to a model or to its training data. These are its significant "
        f"effects, against the same kind of model in the experiment "
        f"“{compared[found[0].name][1]}”. "
        "If an experiment also changes other settings, the effect is theirs too."
    )
    return [Heading("What each remedy did"), text, *found]


def _table(where: str, name: str, other: str, changes: list[Change], remedy: str | None) -> Table:
    rows = [
        [
            Cell(
                change.measure[0].upper() + change.measure[1:].rstrip(","),
                marks=["stale"] if change.is_stale else [],
            ),
            *(tables.score_cell(change.metric, s, with_n=True) for s in change[2:4]),
            tables.gap_cell(change.metric, change.gap._replace(stale=False)),
            Cell(
                change.effect(remedy) or "not significant", look=change.effect(remedy) or "unshown"
            ),
        ]
        for change in changes
    ]
    header = list(map(Cell, ["measure", other, name, "gap", "effect"]))
    return Table(f"{where}: {name} against {other}.", header, rows)


def section(results: Results) -> list[Section]:
    blocks: list[object] = []
    for name, (row, base) in _compared(results).items():
        controls = [n for n, own in results.experiments.items() if own["control_for"] == name]
        found = [
            _table(where, name, other, changes, row["remedy"])
            for other in (base, *controls)
            for where, changes in _trials(results, name, other).items()
        ]
        if found:
            text = f"It {_description(row)}."
            if controls:
                text += f" Against {listed(controls)}, a gap is not due to the loss of data."
            blocks.append(Fold(name, [text, *found]))
    intro = (
        "A gap counts as a gain or a cost only where it is "
        "significant: where p, the chance of such a gap between equal models, is under 0.05. A "
        "share of “she” gains by coming nearer to 50%. A fair guess of gender counts as restored, "
        "whichever gender the reference has."
    )
    title = "The remedies, measure by measure"
    return [Section("remedies", title, [intro, *blocks], "Remedies")] if blocks else []

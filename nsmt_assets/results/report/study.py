"""The report of a study."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nsmt_assets.phrases import counted, listed
from nsmt_assets.results import database
from nsmt_assets.results.board import Board, Record
from nsmt_assets.results.report import (
    answer,
    attention,
    audit,
    contrasts,
    example,
    exports,
    gender,
    history,
    methods,
    page,
    questions,
    remedies,
    scores,
    training,
)
from nsmt_assets.results.report.blocks import Fold, Section
from nsmt_assets.results.report.results import Results, name_of
from nsmt_assets.results.wording import language_name, set_name, system_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STEPS = {
    **dict.fromkeys(("raw_corpus", "clean_corpus"), "the corpus"),
    **{f"{name}_test": set_name(name) for name in ("general", "null_subject", "gender")},
    "valid_split": "the validation set",
    "segmentation_model": "the segmentation",
}


def _left_out(results: Results) -> list[str]:
    """Which models were trained on test sentences, and what that does to their scores."""
    models: dict[tuple[str, int, int], list[str]] = {}
    for row in results.rows("FROM seen_in_training"):
        where = f"{language_name(row['language'])}, {set_name(row['test_set'])}"
        models.setdefault((where, row["left_out"], row["sentences"]), []).append(name_of(row))
    if not models:
        return []
    cases = [
        f"{where}: {seen:,} of {counted(total, 'sentence')} for {listed(names, 4)}"
        + (", so there is no score" if seen == total else "")
        + "."
        for (where, seen, total), names in models.items()
    ]
    return [
        "Some test sentences were in a model’s training data, and its scores leave them out. "
        f"{' '.join(cases)} Such a score is marked “{answer.SAW_TEST_DATA}”. To compare it with "
        "another, read their gap, which counts only the sentences that neither has seen."
    ]


def _missed_a_threshold(partition: Record) -> bool:
    return (partition["asset"], partition["state"]) == ("gate", "failed")


def _notices(results: Results) -> list[str]:
    notices, corpora = [], results.rows("FROM corpora")
    if synthetic := [language_name(row["language"]) for row in corpora if row["synthetic"]]:
        notices.append(
            f"Synthetic data: a small grammar made up the {listed(synthetic)} sentences, so these "
            "results say nothing about real text."
        )
    notices += [page.unvalidated(row["language"]) for row in corpora if not row["validated"]]
    if oracles := [name for name, row in results.experiments.items() if row["oracle"]]:
        notices.append(
            f"Oracle ({', '.join(oracles)}): it was told the pronouns of the human translation, so "
            "its scores are a ceiling. It takes no rank."
        )
    notices += _left_out(results)
    behind = [row for row in results.unfinished if not _missed_a_threshold(row)]
    notices += [
        f"{language_name(row['language'])}: {row['reason']}"
        for row in results.unfinished
        if _missed_a_threshold(row)
    ]
    if states := Counter(row["state"] for row in behind):
        counts = listed(f"{count:,} {state}" for state, count in states.most_common())
        notices.append(
            f"Some steps of this study are not up to date ({counts}). A figure marked “stale” was "
            "worked out before one of its inputs changed. The command nsmt status says why."
        )
    return notices


def _other_sets(boards: list[Board]) -> list[Section]:
    folds = [
        Fold(
            f"{language_name(board.language)}, {set_name(str(board.test_set))}",
            [*found, *scores.gap_tables(board)],
        )
        for board in boards
        if (found := scores.score_tables(board))
    ]
    text = (
        "The scores above are on sentences chosen for their dropped subjects. These are the rest."
    )
    return [Section("other-sets", "Other test sets", [text, *folds], "Other sets")] if folds else []


def _limits(results: Results) -> list[object]:
    seeds = {s.seeds for board in results.boards for s in board.systems if s.architecture}
    if not seeds:
        return []
    text = (
        "The intervals and tests leave out the luck of training: the same model, trained again "
        "from another random start, would score differently. "
    )
    if seeds == {1}:
        text += "Each model here was trained once."
    else:
        text += (
            "Where a model was trained several times, its score is the mean, and its sentences "
            "are those of the first time."
        )
    return [f"{text} Two models are tested against each other only if they differ in one thing."]


def _warnings(results: Results) -> list[str]:
    """Each after the system or the step that it is about, in a reader's words."""
    found = []
    for row in results.rows("FROM partitions WHERE warnings IS NOT NULL"):
        owner, _, step = row["asset"].partition("/")
        subject = system_name(owner, row["architecture"]) if step else _STEPS.get(owner)
        language = language_name(row["language"]) if row["language"] else None
        where = ", ".join(filter(None, [language, subject]))
        found.append(": ".join(filter(None, [where, row["warnings"]])))
    return list(dict.fromkeys(found))


class StudyReport(NamedTuple):
    page: str
    figures: dict[str, "Figure"]
    latex: dict[str, str]
    """Like the figures, by the name of the file that is saved beside the page."""


def study_report(path: Path) -> StudyReport:
    with database.reading(path) as connection:
        results = Results(connection)
        main = results.main
        others = [board for board in results.into_english if board not in main]
        on_gender = [results.board(board.language, "gender") or board for board in main]
        warnings = _warnings(results)
        cautions = [answer.caution(warnings)] if warnings else []
        opening = answer.opening(main, cautions)
        opening.blocks = [*opening.blocks, *remedies.summary(results)]
        sections = [
            opening,
            *audit.section(main + others),
            *example.what_is_measured(main),
            *scores.all_scores(main),
            *scores.failures(main),
            *history.section(results),
            *questions.frequency(results),
            *questions.architectures(results),
            *contrasts.section(results),
            *gender.section(list(dict.fromkeys(on_gender))),
            *remedies.section(results),
            *methods.recovery(results),
            *attention.section(results),
            *methods.from_english(results),
            *_other_sets(others),
            *training.section(results),
        ]
        more = [*_limits(results), *questions.outside_systems(results)]
        (about,) = results.rows("SELECT study, strftime(built_at, '%-d %B %Y') AS day FROM about")
        names = {system.name for board in results.boards for system in board.systems}
        html = page.render(
            f"Dropped subjects: the study “{about['study']}”",
            f"{counted(len(names), 'system')} · results of {about['day']}",
            _notices(results),
            sections,
            page.method(results.boards, warnings, more),
            [*main, *others],
        )
        drawn = exports.figures_of(results)
        return StudyReport(html, drawn, exports.latex_of(results, drawn))

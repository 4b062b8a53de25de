"""Prints the tables of docs/results.md from a study in this folder, once it has run.

python -m benchmarks.tables STUDY
python -m benchmarks.tables transformer LANGUAGE [SEED]
"""

import sys
from collections.abc import Sequence
from functools import cache

from benchmarks import labels
from benchmarks.formats import show
from benchmarks.studies import Study, System, gap, plain, ranged
from nsmt_assets.results.formats import with_interval

Columns = Sequence[tuple[str, str]]
"""Each a test set and a metric."""

SUBJECTS = ("bleu", "restored", "pronoun_f1")
GENDER = [("gender", metric) for metric in ("she_of_gendered", "gendered", "it")]


def score_table(study: Study, systems: Sequence[System], columns: Columns) -> None:
    def cells(system: System) -> list[str]:
        scores = {name: study.scores(system, name) for name in dict(columns)}
        return [ranged(scores[name].get(metric)) for name, metric in columns]

    names = map(str, systems)
    show(
        ["", *map(" ".join, columns)], ([n, *cells(s)] for n, s in zip(names, systems, strict=True))
    )


def gap_table(study: Study, pairs: Sequence[tuple[System, System]], columns: Columns) -> None:
    """The other system's score, the first's, and the gap. The pairs share their language."""
    gaps = {name: study.gaps(pairs, name) for name in dict(columns)}
    scores_of = cache(study.scores)

    def cell(first: System, other: System, name: str, metric: str) -> str:
        scores = [scores_of(system, name).get(metric) for system in (other, first)]
        if found := gaps[name].get((first, metric)):
            return f"{' → '.join(map(plain, scores))}: {gap(found)}"
        return " → ".join(map(ranged, scores))

    show(
        ["", *map(" ".join, columns)],
        ([pair[0], *(cell(*pair, *c) for c in columns)] for pair in pairs),
    )


def tuning(study: Study) -> None:
    trials = {system: study.checkpoint(system) for system in study.systems("fi")}
    show(
        ["", "parameters", "epochs", "validation loss"],
        (
            [name, f"{own['parameters']:,}", f"{own['epoch']:.0f}", f"{own['best_valid_loss']:.3f}"]
            for name, own in trials.items()
        ),
    )


def _seeds(study: Study, system: System) -> list[System]:
    return [system._replace(seed=seed) for seed in study.plan.seeds_of(system.experiment)]


def transformer(study: Study, language: str, seed: str = "") -> None:
    """Given a seed, only that one's two models need to have been trained."""
    lstm, other = (own._replace(seed=int(seed or 0) or None) for own in study.systems(language))
    pairs = [] if seed else list(zip(_seeds(study, other), _seeds(study, lstm), strict=True))
    columns = [("general", "bleu"), *(("null_subject", metric) for metric in SUBJECTS)]
    for pair in [*pairs, (other, lstm)]:
        gap_table(study, [pair], columns)
    models = [own for pair in pairs or [(other, lstm)] for own in pair]
    keys = ("parameters", "epoch", "best_valid_loss", "stopped_by")
    show(["", *keys], ([own, *map(study.checkpoint(own).get, keys)] for own in models))
    score_table(study, [lstm, other], [("gender", "she_of_gendered")])


def balancing(study: Study) -> None:
    baseline, *others = study.systems("it")
    columns = [*GENDER, ("general", "bleu"), ("null_subject", "restored")]
    gap_table(study, [(other, baseline) for other in others], columns)
    gap_table(study, [(others[0], others[1])], columns)
    seeds = [own for system in (baseline, *others) for own in _seeds(study, system)]
    score_table(study, seeds, [("general", "bleu")])


def wang(study: Study) -> None:
    systems = {system.experiment: system for system in study.systems("zh")}
    score_table(study, list(systems.values()), [("dev", "bleu")])
    pairs = [(own, systems["plain"]) for name, own in systems.items() if name != "plain"]
    gap_table(study, pairs, [("test", metric) for metric in SUBJECTS])


def keyaki(study: Study) -> None:
    found = study.built("recovery_models", "ja").table("recovery_scores").filter(category="*pro*")
    unseen = labels.against_keyaki_s_other_files(study)
    rows = found.select("method", "n", "precision", "recall", "f1", "ci_low", "ci_high").rows()
    show(
        ["method", "n", "precision", "recall", "F1", "other files"],
        (
            [name, n, f"{precision:.2f}", f"{recall:.2f}", with_interval("f1", *f1), unseen[name]]
            for name, n, precision, recall, *f1 in rows
        ),
    )
    baseline, *others = study.systems("ja")
    columns = [("general", "bleu"), ("null_subject", "restored"), ("null_subject", "pronoun_f1")]
    gap_table(study, [(other, baseline) for other in others], columns)


def tatoeba(study: Study) -> None:
    subjects = [("null_subject", "bleu"), ("null_subject", "restored")]
    for language in study.plan.languages:
        lstm, attention, transformer, balanced, control = study.systems(language)
        score_table(study, [transformer], GENDER[:1])
        gap_table(study, [(attention, lstm), (transformer, attention)], subjects)
        gap_table(study, [(balanced, transformer), (control, transformer)], [*GENDER, subjects[0]])


def japanese(study: Study) -> None:
    baseline, *others = study.systems("ja")
    columns = [*(("null_subject", metric) for metric in SUBJECTS), ("general", "bleu")]
    gap_table(study, [(other, baseline) for other in others], columns)
    by_seed = zip(_seeds(study, others[-1]), _seeds(study, baseline), strict=True)
    verdicts = [("null_subject", name) for name in ("restored", "wrong", "missing")]
    gap_table(study, [*by_seed, (others[-1], baseline)], verdicts)


def contrastive_table(study: Study) -> None:
    """The gender contrast is on the gender set, since few other sites have one."""
    found = study.rows(
        "SELECT experiment, architecture, contrast, accuracy, ci_low, ci_high, n, restored, "
        "agreement FROM contrastive_scores "
        "WHERE test_set = if(contrast = 'gender', 'gender', 'null_subject')",
    )
    lines = {}
    for *system, contrast, accuracy, low, high, n, restored, agreement in found:
        own = lines.setdefault(" ".join(system), {})
        own[f"{contrast} ({n})"] = with_interval("restored", accuracy, low, high)
        if contrast == "all":
            own |= {"restored": f"{restored:.1%}", "agreement": f"{agreement:.1%}"}
    header = list(next(iter(lines.values())))
    show(["", *header], ([name, *map(own.get, header)] for name, own in lines.items()))
    by_site = (
        "SELECT verdict, min(log_odds) > 0 AS preferred FROM contrastive_pairs WHERE test_set = "
        "'null_subject' GROUP BY experiment, architecture, line, verb_start, verdict"
    )
    share = "round(avg(preferred::INT), 2)"
    query = f"SELECT verdict, count(*), {share} FROM ({by_site}) GROUP BY 1 ORDER BY 1"
    show(["verdict", "sites", "preferred"], study.rows(query))


def architectures(study: Study) -> None:
    systems = study.systems("es")
    verdicts = [("null_subject", name) for name in ("restored", "wrong", "missing")]
    score_table(study, systems, [("general", "bleu"), *verdicts])
    gap_table(study, [(systems[-1], systems[-2])], [("null_subject", name) for name in SUBJECTS])
    pretrained = [system for system in systems if system.architecture == "pretrained"]
    score_table(study, pretrained, [("gender", "she_of_gendered")])
    contrastive_table(study)


if __name__ == "__main__":
    tables = tuning, transformer, tatoeba, balancing, keyaki, wang, japanese, architectures
    {own.__name__: own for own in tables}[sys.argv[1]](Study(sys.argv[1]), *sys.argv[2:])

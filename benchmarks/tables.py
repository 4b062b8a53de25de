"""Prints the tables of docs/results.md from the studies in this folder, once they have run.

python benchmarks/tables.py architectures|thesis|pronouns
"""

import random
import sys
from pathlib import Path

from sacrebleu import corpus_bleu

from nsmt_assets.pipeline.study.load import load_study
from nsmt_assets.results import database
from nsmt_assets.results.formats import as_markdown, with_interval

MODELS = {"general": ["bleu"], "null_subject": ["stm", "correct", "wrong", "missing"]}
GENDER = {
    "gender": ["she_of_gendered", "gendered", "cued_accuracy", "it", "you"],
    "general": ["bleu"],
}


def rows(study: str, sql: str) -> list[tuple]:
    folder = load_study(str(Path(__file__).with_name(f"{study}.yaml"))).folder
    return database.query(folder / database.FILE, sql)[1]


def table(study: str, where: str, columns: dict[str, list[str]]) -> dict[tuple, list[str]]:
    found = rows(
        study,
        "SELECT language, experiment, architecture, test_set, metric, value, ci_low, ci_high "
        f"FROM scores WHERE NOT stale AND ({where}) ORDER BY language, rowid",
    )
    cells = {row[:5]: with_interval(*row[4:]) for row in found}
    return {
        system: [
            cells.get((*system, name, metric), "n/a")
            for name, metrics in columns.items()
            for metric in metrics
        ]
        for system in dict.fromkeys(row[:3] for row in found)
    }


def shuffled_bleu(study: str, system: tuple) -> str:
    """Sentences are decoded apart, so shuffling the inputs is shuffling the outputs."""
    found = rows(
        study,
        "SELECT language, experiment, architecture, output, reference FROM sentences WHERE "
        "test_set = 'general'",
    )
    outputs, references = zip(*(row[3:] for row in found if row[:3] == system), strict=True)
    return f"{corpus_bleu(random.Random(1).sample(outputs, len(outputs)), [references]).score:.1f}"


def thesis_tables() -> None:
    header = [
        "",
        "system",
        *(metric for metrics in MODELS.values() for metric in metrics),
        "shuffled",
    ]
    for study in ("tatoeba", "europarl"):
        found = table(study, "experiment = 'baseline'", MODELS)
        print(
            as_markdown(
                header,
                [
                    [s[0], s[2] or s[1], *cells, shuffled_bleu(study, s)]
                    for s, cells in found.items()
                ],
            )
        )
    found = table("tatoeba", "language IN ('es', 'fi') AND architecture = 'transformer'", GENDER)
    header = ["", "experiment", *(metric for metrics in GENDER.values() for metric in metrics)]
    print(as_markdown(header, [[*system[:2], *cells] for system, cells in found.items()]))


def against(study: str, first: str) -> dict[tuple, str]:
    """By experiment, test set and metric: a mark where it differs from the first, at p < 0.05."""
    found = rows(
        study,
        "SELECT experiment, test_set, metric, difference FROM comparisons "
        f"WHERE other_experiment = '{first}' AND p_holm < 0.05",
    )
    return {row[:3]: " ▲" if row[3] > 0 else " ▼" for row in found}


def experiment_table(study: str, first: str, columns: dict[str, list[str]]) -> None:
    marks, keys = against(study, first), [(s, m) for s, metrics in columns.items() for m in metrics]
    lines = [
        [
            system[1],
            *(
                cell + marks.get((system[1], *key), "")
                for cell, key in zip(cells, keys, strict=True)
            ),
        ]
        for system, cells in table(study, "direction LIKE '%-en'", columns).items()
    ]
    print(as_markdown(["experiment", *(metric for _, metric in keys)], lines))


def recovery_table() -> None:
    columns = {}
    for study in ("japanese", "recovery", "recovery_zh"):
        query = (
            "SELECT language, category, n, method, f1, ci_low, ci_high FROM chung_gildea_table_7"
        )
        for language, category, n, method, *f1 in rows(study, query):
            columns.setdefault(f"{language} {category} (n={n:,})", {})[method] = with_interval(
                "f1", *f1
            )
    methods = next(iter(columns.values()))
    print(as_markdown(["", *methods], [[name, *own.values()] for name, own in columns.items()]))


def pronoun_tables() -> None:
    recovery_table()
    subjects = ["correct", "undetermined", "missing", "object_correct"]
    experiment_table("japanese", "baseline", {"general": ["bleu"], "null_subject": subjects})
    found = rows("japanese", "FROM drop_rates WHERE test_set = 'general'")
    lines = [
        [r[4], r[10], f"{r[5]:.1%}", f"{r[6]:.1%}", with_interval("gap", *r[7:10])]
        for r in found
        if r[10]
    ]
    print(as_markdown(["person", "n", "model", "references", "gap"], lines))
    experiment_table(
        "segmentation",
        "bpe",
        {"general": ["bleu"], "null_subject": ["correct", "wrong", "missing"]},
    )


def contrastive_table() -> None:
    """The gender contrast is on the gender set, since few other sites have one."""
    found = rows(
        "architectures",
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
    print(
        as_markdown(["", *header], [[name, *map(own.get, header)] for name, own in lines.items()])
    )
    by_site = (
        "SELECT verdict, min(log_odds) > 0 AS preferred FROM contrastive_pairs WHERE test_set = "
        "'null_subject' GROUP BY experiment, architecture, line, verb_start, verdict"
    )
    query = f"SELECT verdict, count(*), avg(preferred::INT) FROM ({by_site}) GROUP BY 1 ORDER BY 1"
    print(as_markdown(["verdict", "sites", "preferred"], rows("architectures", query)))


def architecture_tables() -> None:
    subjects = ["restored", "undetermined", "wrong", "missing"]
    for where, columns in (
        ("true", {"general": ["bleu"], "null_subject": subjects}),
        ("architecture = 'pretrained'", {"gender": GENDER["gender"]}),
    ):
        header = ["", *(metric for metrics in columns.values() for metric in metrics)]
        found = table("architectures", where, columns).items()
        print(as_markdown(header, [[f"{s[1]} {s[2] or ''}", *cells] for s, cells in found]))
    contrastive_table()


if __name__ == "__main__":
    {"architectures": architecture_tables, "thesis": thesis_tables, "pronouns": pronoun_tables}[
        sys.argv[1]
    ]()

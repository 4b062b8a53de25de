"""Prints the tables of docs/results.md from the studies in this folder, once they have run."""

import random
from pathlib import Path

from sacrebleu import corpus_bleu

from nsmt_assets.results import database
from nsmt_assets.results.formats import as_markdown, with_interval
from nsmt_assets.study.load import load_study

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


def main() -> None:
    header = [
        "",
        "system",
        *(metric for metrics in MODELS.values() for metric in metrics),
        "shuffled",
    ]
    for study in ("tatoeba", "europarl"):
        found = table(study, "experiment IN ('baseline', 'apertium')", MODELS)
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


if __name__ == "__main__":
    main()

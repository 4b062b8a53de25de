"""The thesis's five questions, answered from a study's database."""

import polars as pl

from nsmt_assets.results import figures, methods, sections
from nsmt_assets.results.formats import with_interval
from nsmt_assets.results.methods import Ask, Read
from nsmt_assets.results.sections import SUBJECT_METRICS, Section, Table, section


def _into_english(table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(pl.col("direction").str.ends_with("-en"))


def _facing(comparisons: pl.DataFrame) -> pl.DataFrame:
    """Each comparison from both sides, so that a question can pick the one it asks about."""
    turned = comparisons.with_columns(
        experiment="other_experiment",
        architecture="other_architecture",
        other_experiment="experiment",
        other_architecture="architecture",
        difference=-pl.col("difference"),
        ci_low=-pl.col("ci_high"),
        ci_high=-pl.col("ci_low"),
    )
    return pl.concat([comparisons, turned]).sort("language", maintain_order=True)


def _frequency(read: Read, synthetic: bool) -> Section:
    census = read("census")
    order = ["all", *figures.agreements(census)[:-1]]
    rows = []
    for group in census.partition_by("language", maintain_order=True):
        cells = {
            r["agreement"]: with_interval("share", r["null_share"], r["ci_low"], r["ci_high"])
            for r in group.to_dicts()
        }
        rows.append(
            [
                group["language"][0],
                f"{group['sentences'][0]:,}",
                *(cells.get(name, "n/a") for name in order),
            ]
        )
    whole = census.filter(agreement="all").drop_nulls("ci_low").sort("null_share").to_dicts()
    found = ["One language gives nothing to compare."]
    if len(whole) > 1:
        least, most = whole[0], whole[-1]
        overlap = (
            "do not overlap"
            if least["ci_high"] < most["ci_low"]
            else "overlap, so no difference is shown"
        )
        found = [
            f"The share dropped runs from {least['null_share']:.1%} ({least['language']}) to "
            f"{most['null_share']:.1%} "
            f"({most['language']}). Those two intervals {overlap}. They cover sampling, not the "
            "detector's errors."
        ]
    table = Table(
        "Dropped subjects, of the clauses that can have one.",
        ["language", "sentences", *order],
        rows,
    )
    return section(
        "1. How often does each language drop its subjects?",
        found,
        [table],
        {"census": figures.census(census, synthetic) if rows else None},
    )


def _architectures(
    scores: pl.DataFrame, comparisons: pl.DataFrame, synthetic: bool
) -> list[Section]:
    def of(*architectures: str) -> pl.DataFrame:
        return scores.filter(pl.col("architecture").is_in(architectures))

    def table(rows: pl.DataFrame) -> Table:
        return sections.score_table(
            "On the null-subject test set; n counts sites.", rows, SUBJECT_METRICS, "correct"
        )

    def tests(first: str, *others: str) -> pl.DataFrame:
        same = pl.col("experiment") == pl.col("other_experiment")
        return comparisons.filter(
            same,
            pl.col("other_architecture").is_in(others),
            pl.col("metric").is_in(["bleu", "correct"]),
            architecture=first,
        )

    plain, attention, best = (
        of("lstm"),
        tests("lstm_attention", "lstm"),
        tests("transformer", "lstm_attention", "lstm"),
    )
    right = [
        f"{row['language']}, {row['experiment']}: "
        f"{with_interval('correct', row['value'], row['ci_low'], row['ci_high'])} of "
        f"{row['n']:,} sites are correct."
        for row in plain.filter(metric="correct").to_dicts()
    ]
    both, models = of("lstm", "lstm_attention"), scores.drop_nulls("architecture")
    return [
        section(
            "2. How well does a plain LSTM restore them?",
            right,
            [table(plain)],
            {"lstm_verdicts": sections.verdict_figure(plain, synthetic)},
        ),
        section(
            "3. Does attention help?",
            sections.findings(attention),
            [
                table(of("lstm_attention")),
                sections.comparison_table("With attention minus without.", attention),
            ],
            {"attention_bleu": sections.bleu_figure(both, synthetic)},
        ),
        section(
            "4. Does the Transformer do better?",
            sections.findings(best),
            [table(of("transformer")), sections.comparison_table("Transformer minus LSTM.", best)],
            {"verdicts": sections.verdict_figure(models, synthetic)},
        ),
    ]


def _gender(read: Read, comparisons: pl.DataFrame, synthetic: bool) -> Section:
    experiments, scores = read("experiments"), _into_english(read("scores"))
    remedied = experiments.drop_nulls("remedy")["experiment"].implode()
    used = (
        scores.filter(pl.col("experiment").is_in(remedied))
        .select("language", "architecture")
        .unique()
    )

    def relevant(table: pl.DataFrame) -> pl.DataFrame:
        """With remedies, only the architectures that have one; the rest would be noise here."""
        rows = table.filter(test_set="gender")
        if used.is_empty():
            return rows
        return pl.concat(
            [
                rows.join(used, on=["language", "architecture"], how="semi"),
                rows.filter(pl.col("architecture").is_null()),
            ]
        ).sort("language", maintain_order=True)

    against_plain = pl.col("experiment").is_in(remedied) & ~pl.col("other_experiment").is_in(
        remedied
    )
    controls = dict(
        experiments.drop_nulls("control_for").select("control_for", "experiment").rows()
    )
    against_control = pl.col("experiment").replace_strict(
        controls, default=None, return_dtype=pl.String
    ) == pl.col("other_experiment")
    is_gender = (pl.col("test_set") == "gender") & pl.col("metric").is_in(
        ["she_of_gendered", "gendered", "cued_accuracy"]
    )
    is_bleu = (pl.col("test_set") == "null_subject") & (pl.col("metric") == "bleu")
    tests = comparisons.filter(
        against_plain | against_control,
        is_gender | is_bleu,
        pl.col("architecture") == pl.col("other_architecture"),
    )
    found = sections.findings(
        tests.filter(pl.col("metric").is_in(["she_of_gendered", "gendered", "bleu"]))
    ) or ["No remedy has been tested against a baseline."]
    details = relevant(_into_english(read("score_details")).filter(pl.col("seed").is_null()))
    caption = (
        "On the gender test set. she_of_gendered, gendered and prefers_she are of its ambiguous "
        "sentences."
    )
    return section(
        "5. Does balancing the training data reduce the bias?",
        found,
        [
            sections.score_table(caption, relevant(scores), sections.GENDER_METRICS, "he"),
            sections.comparison_table(
                "Each remedy minus its baseline and its control; BLEU is on the null-subject set.",
                tests,
            ),
        ],
        {
            f"gender_{cue}": sections.gender_figure(details, cue, synthetic)
            for cue in ("ambiguous", "cued")
        },
    )


def _outside(read: Read, comparisons: pl.DataFrame, synthetic: bool) -> Section:
    systems, scores = read("systems"), read("scores").filter(pl.col("architecture").is_null())
    tests = comparisons.filter(
        pl.col("architecture").is_null(),
        pl.col("metric").is_in(["bleu", "correct"]),
        test_set="null_subject",
    )
    notes = Table(
        "As noted in the study.",
        systems.columns[:-1],
        [[cell or "" for cell in row[:-1]] for row in systems.rows()],
    )
    tables = [
        sections.score_table(
            f"On {rows['test_set'][0]}; n counts sites.", rows, SUBJECT_METRICS, "correct"
        )
        for rows in scores.partition_by("test_set", maintain_order=True)
    ]
    figure = sections.verdict_figure(scores.filter(test_set="null_subject"), synthetic)
    return section(
        "Outside systems",
        [systems["warning"][0]],
        [notes, *tables, sections.comparison_table("On the null-subject set.", tests)],
        {"outside_verdicts": figure},
    )


def answers(read: Read, ask: Ask, synthetic: bool) -> list[Section]:
    scores, comparisons = (
        _into_english(read("scores")).sort("language", maintain_order=True),
        _facing(read("comparisons")),
    )
    changed = read("experiments").filter(pl.coalesce("remedy", "method").is_not_null())
    plain = ~pl.col("experiment").is_in(changed["experiment"].implode()) & (
        pl.col("test_set") == "null_subject"
    )
    found = [
        _frequency(read, synthetic),
        *_architectures(scores.filter(plain), comparisons.filter(plain), synthetic),
        _gender(read, comparisons, synthetic),
        *methods.answers(read, ask, comparisons, synthetic),
    ]
    if read("systems").height:
        found.append(_outside(read, comparisons, synthetic))
    others = scores.filter(~pl.col("test_set").is_in(["null_subject", "gender"])).drop_nulls(
        "architecture"
    )
    if others.height:
        tables = [
            sections.score_table(
                f"On {rows['test_set'][0]}; n counts sites.", rows, SUBJECT_METRICS, "correct"
            )
            for rows in others.partition_by("test_set", maintain_order=True)
        ]
        found.append(Section("Other test sets", tables=tables))
    if (curves := read("learning_curves")).height:
        found.append(
            Section(
                "Learning curves",
                figures={"learning_curves": figures.learning_curves(curves, synthetic)},
            )
        )
    return found

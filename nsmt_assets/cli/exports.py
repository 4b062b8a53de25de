"""The commands that hand a test set to a person or another system: export and review."""

import os
from pathlib import Path

import click

from nsmt_assets.cli.options import as_code, choose, open_study, require, say
from nsmt_assets.errors import NsmtError

_language = click.option("--language", "--lang", help="Needed if the study has several.")
_test_set = click.option("--test-set", help="By default null_subject, or the only one.")


@click.command()
@click.argument("study")
@_language
@_test_set
@click.option("--references", is_flag=True, help="Print the English side in place of the source.")
def export(study: str, language: str | None, test_set: str | None, references: bool) -> None:
    """Print a test set's source, one sentence a line, to translate elsewhere."""
    from nsmt_assets.pipeline.store.graph import Ref

    plan, planner = open_study(study)
    language = choose("language", language and as_code(language), plan.languages)
    test_set = choose("test-set", test_set, plan.test_sets(language), "null_subject")
    pairs = require(planner, Ref("test_sets", language)).table("pairs").filter(test_set=test_set)
    for line in pairs["english" if references else "foreign"]:
        click.echo(line)


@click.command()
@click.argument("study")
@_language
@_test_set
@click.option(
    "--verdicts",
    type=click.IntRange(1),
    metavar="N",
    help="Export N sites with outputs, to judge blind.",
)
@click.option(
    "--format", "form", type=click.Choice(["xlsx", "csv", "tsv"]), default="xlsx", show_default=True
)
def review(
    study: str, language: str | None, test_set: str | None, verdicts: int | None, form: str
) -> None:
    """Write a test set for a spreadsheet. Saved in place, the file is an input of the study."""
    import polars as pl

    from nsmt_assets.pipeline.store.graph import Ref
    from nsmt_assets.review import reviews as reviews
    from nsmt_assets.text.sheets import write_sheet

    plan, planner = open_study(study)
    language = choose("language", language and as_code(language), plan.languages)
    test_set = choose("test-set", test_set, plan.test_sets(language), "null_subject")
    name = "verdicts" if verdicts else test_set
    path = Path(plan.reviews, f"{language}.{name}.{form}")
    # A link to a share that is not mounted is no sheet, but is the user's all the same.
    existing = path if os.path.lexists(path) else reviews.find_sheet(plan.reviews, language, name)
    if existing:
        raise NsmtError(
            f"{existing} exists, and may hold your decisions. Edit it, or move it away first."
        )
    if verdicts:
        refs = [
            ref
            for ref in planner.graph.recipes
            if ref.asset.endswith("/sentence_scores") and ref.language == language
        ]
        tables = [built.table("verdicts") for ref in refs if (built := planner.built(ref))]
        sites = pl.concat(tables).filter(test_set=test_set) if tables else pl.DataFrame()
        if sites.is_empty():
            raise NsmtError(f"No system has verdicts on {test_set} yet. `nsmt run` makes them.")
        write_sheet(path, reviews.JUDGING_COLUMNS, reviews.rows_to_judge(sites, verdicts))
        say(
            "Fill in `verdict` for the marked verb: correct, undetermined, wrong, missing or "
            "restructured."
        )
    else:
        pairs = require(planner, Ref("test_sets", language)).table("pairs")
        sentences = require(planner, Ref("sites", language)).table("test_sentences")
        if planner.changes(Ref("test_sets", language)) or planner.changes(Ref("sites", language)):
            raise NsmtError("The sites are stale. Run `nsmt run STUDY --asset sites` first.")
        write_sheet(
            path,
            reviews.REVIEW_COLUMNS,
            reviews.rows_to_review(
                sentences.filter(test_set=test_set).join(
                    pairs.select("test_set", "line", "id"),
                    on=["test_set", "line"],
                    maintain_order="left",
                )
            ),
        )
        say(
            "Fill in `decision` (keep, drop or correct), and edit source, reference or sites "
            "where needed."
        )
    click.echo(path)

"""The commands that hand a test set to a person or another system: export and review."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nsmt_assets.cli.options import PATH, audit_size_option, say
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.opening import choose, open_study, require
from nsmt_assets.text.languages import as_code

if TYPE_CHECKING:
    from nsmt_assets.pipeline.store.planner import Planner
    from nsmt_assets.review.audited_set import AuditedSet

_language = click.option("--language", "--lang", help="Needed if the study has several.")
_test_set = click.option("--test-set", help="By default null_subject, or the only one.")


@click.command()
@click.argument("study")
@_language
@_test_set
@click.option("--references", is_flag=True, help="Print the English side in place of the source.")
def export(study: str, language: str | None, test_set: str | None, references: bool) -> None:
    """Print a test set's source, one sentence a line, to translate elsewhere."""
    from nsmt_assets.pipeline.store.ref import Ref

    plan, planner = open_study(study)
    language = choose("language", language and as_code(language), plan.languages)
    test_set = choose("test-set", test_set, plan.test_sets(language), "null_subject")
    pairs = (
        require(planner, Ref("test_sets", language), say).table("pairs").filter(test_set=test_set)
    )
    for line in pairs["english" if references else "foreign"]:
        click.echo(line)


@click.command()
@click.argument("study")
@_language
@_test_set
@click.option("--audit", is_flag=True, help="Write a blind sheet of outputs, to check the scorer.")
@audit_size_option
@click.option(
    "--verdicts", type=click.IntRange(1), metavar="N", help="An audit of only N marked verbs."
)
@click.option(
    "--answers", type=PATH, metavar="FILE", help="An earlier audit, whose answers are kept."
)
@click.option(
    "--format", "form", type=click.Choice(["xlsx", "csv", "tsv"]), default="xlsx", show_default=True
)
def review(
    study: str,
    language: str | None,
    test_set: str | None,
    audit: bool,
    audit_size: int | None,
    verdicts: int | None,
    answers: Path | None,
    form: str,
) -> None:
    """Write a test set for a spreadsheet. Saved in place, the file is an input of the study."""
    from nsmt_assets.review import audit_sheet, reviews

    plan, planner = open_study(study)
    language = choose("language", language and as_code(language), plan.languages)
    test_set = choose("test-set", test_set, plan.test_sets(language), "null_subject")
    is_audit = audit or audit_size or verdicts or answers
    name = reviews.AUDIT_SHEETS[0] if is_audit else test_set
    path = Path(plan.reviews, f"{language}.{name}.{form}")
    # A link to a share that is not mounted is no sheet, but is the user's all the same.
    existing = path if os.path.lexists(path) else reviews.find_sheet(plan.reviews, language, name)
    if existing:
        raise NsmtError(
            f"{existing} exists, and may hold your decisions. Edit it, or move it away first."
        )
    if is_audit:
        audited = _audited_set(planner, language, test_set)
        rows = (
            audit_sheet.site_rows(audited, verdicts)
            if verdicts
            else audit_sheet.sheet_rows(audited, audit_size or audit_sheet.USUAL_SIZE)
        )
        audit_sheet.write(path, audit_sheet.with_answers(rows, answers) if answers else rows)
        say(f"Fill in `verdict` in its {len(rows):,} rows, from the top. It has the definitions.")
    else:
        _write_test_set(planner, language, test_set, path)
    click.echo(path)


def _audited_set(planner: "Planner", language: str, test_set: str) -> "AuditedSet":
    from nsmt_assets.pipeline.assets.audit import audit_inputs, audited_sets

    refs = audit_inputs(list(planner.graph.assets.values()), language)
    built = {name: own for name, ref in refs.items() if (own := planner.built(ref))}
    found = audited_sets(built).get(test_set)
    if not (found and any(map(found.sites, found.lines))):
        raise NsmtError(f"No system has verdicts on {test_set} yet. `nsmt run` makes them.")
    return found


def _write_test_set(planner: "Planner", language: str, test_set: str, path: Path) -> None:
    from nsmt_assets.pipeline.store.ref import Ref
    from nsmt_assets.review import reviews
    from nsmt_assets.text.sheets import write_sheet

    pairs = require(planner, Ref("test_sets", language), say).table("pairs")
    sentences = require(planner, Ref("sites", language), say).table("test_sentences")
    if planner.changes(Ref("test_sets", language)) or planner.changes(Ref("sites", language)):
        raise NsmtError("The sites are stale. Run `nsmt run STUDY --asset sites` first.")
    with_ids = sentences.filter(test_set=test_set).join(
        pairs.select("test_set", "line", "id"), on=["test_set", "line"], maintain_order="left"
    )
    write_sheet(path, reviews.REVIEW_COLUMNS, reviews.rows_to_review(with_ids))
    say(
        "Fill in `decision` (keep, drop or correct), and edit source, reference or sites "
        "where needed."
    )

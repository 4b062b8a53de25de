"""What several commands share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.text import textfile, unpacking
from nsmt_assets.text.fields import Choice, Chosen, Role
from nsmt_assets.text.languages import language_code
from nsmt_assets.text.texts import texts_of

if TYPE_CHECKING:
    from nsmt_assets.pipeline.store.graph import Ref
    from nsmt_assets.pipeline.store.job import Built
    from nsmt_assets.pipeline.store.planner import Planner
    from nsmt_assets.pipeline.study.plan import StudyPlan

_Command = Callable[..., None]

PATH = click.Path(path_type=Path, allow_dash=True)
encoding_option = click.option(
    "--encoding", help="Of the input, if it is not UTF-8 or UTF-16: cp1252, cp1253 ..."
)


def say(message: str) -> None:
    click.echo(message, err=True)


def as_code(language: str) -> str:
    return language_code(language) or language.lower()


def read_input(path: Path, encoding: str | None, choice: Choice | None = None) -> list[str]:
    """The sentences of a file, or of standard input for "-". With no `choice`, its bare lines."""
    is_piped = str(path) == "-"
    with (
        unpacking.from_stream(sys.stdin.buffer, "Standard input")
        if is_piped
        else unpacking.opened(path)
    ) as source:
        lines = (
            texts_of(source, encoding, choice) if choice else textfile.lines_of(source, encoding)
        )
        return list(lines)


def field_option(default: Role) -> Callable[[_Command], _Command]:
    """Gives the command `fields`: by role, the fields that the user named."""

    def by_role(_: click.Context, __: click.Parameter, given: Sequence[str]) -> Chosen:
        fields: dict[Role, list[str]] = {}
        for text in given:
            role, equals, name = text.partition("=")
            if equals and role not in list(Role):
                raise NsmtError(f"--field: {unknown('kind of file', role, Role)}")
            fields.setdefault(Role(role) if equals else default, []).append(
                name if equals else text
            )
        return fields

    return click.option(
        "--field",
        "fields",
        metavar="[KIND=]NAME",
        multiple=True,
        callback=by_role,
        help=f"The field to read of JSON lines, Parquet or a table. KIND is one of "
        f"{', '.join(Role)}; by default {default}.",
    )


def open_study(name: str) -> tuple["StudyPlan", "Planner"]:
    from nsmt_assets.pipeline.assets.graph import study_graph
    from nsmt_assets.pipeline.store import ownership
    from nsmt_assets.pipeline.store.planner import Planner
    from nsmt_assets.pipeline.study.load import load_study

    plan = load_study(name)
    ownership.check(plan.folder, plan.path)
    return plan, Planner(study_graph(plan), plan.folder)


def choose(option: str, given: str | None, valid: Sequence[str], default: str | None = None) -> str:
    """The option's value. It may be left out where there is one choice, or a default."""
    chosen = given or (default if default in valid else valid[0] if len(valid) == 1 else None)
    if chosen is None:
        raise NsmtError(f"Choose with --{option}: {', '.join(valid) or 'this study has none'}.")
    if chosen not in valid:
        raise NsmtError(f"--{option}: {unknown(option, chosen, valid)}")
    return chosen


def require(planner: "Planner", ref: "Ref") -> "Built":
    """A built partition, with a warning if it is stale."""
    built, status = planner.built(ref), planner.status(ref)
    if built is None:
        raise NsmtError(
            f"{ref} has not been built ({status.reason}). `nsmt run STUDY --asset {ref.asset}` "
            "builds it."
        )
    if status.state != "fresh":
        say(f"Warning: {ref} is {status.state}: {status.reason}")
    return built

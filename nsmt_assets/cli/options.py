"""What several commands share."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.text import textfile, unpacking
from nsmt_assets.text.fields import Choice, Chosen, Role
from nsmt_assets.text.texts import texts_of

_Command = Callable[..., None]

PATH = click.Path(path_type=Path, allow_dash=True)
encoding_option = click.option(
    "--encoding", help="Of the input, if it is not UTF-8 or UTF-16: cp1252, cp1253 ..."
)


def say(message: str) -> None:
    click.echo(message, err=True)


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


audit_size_option = click.option(
    "--audit-size",
    type=click.IntRange(1),
    metavar="N",
    help="How many lines the sheet of --audit has.  [default: 100]",
)

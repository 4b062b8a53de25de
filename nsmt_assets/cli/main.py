"""The entry point. A user's mistake ends in a short message, never a traceback."""

import io
import sys
from pkgutil import resolve_name
from typing import Any

import click

from nsmt_assets.errors import DISK_IS_FULL, NsmtError, is_a_full_disk
from nsmt_assets.gc_settings import collect_seldom

_COMMANDS = {
    "annotate": "annotate:annotate",
    "bundle": "bundle:bundle",
    "choose": "choose:choose",
    "clean": "clean:clean",
    "detect": "detect:detect",
    "export": "exports:export",
    "export-model": "translate:export_model",
    "fetch": "fetch:fetch",
    "review": "exports:review",
    "run": "run:run",
    "score": "score:score",
    "sql": "study:sql",
    "status": "study:status",
    "translate": "translate:translate",
    "ui": "ui:ui",
}


class _Commands(click.Group):
    """Each is imported when it is asked for, so that none waits for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # click suggests the names of the commands that it holds.
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            self.add_command(resolve_name(f"nsmt_assets.cli.{_COMMANDS[name]}"))
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NsmtError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            if is_a_full_disk(error):
                raise click.ClickException(DISK_IS_FULL) from None
            raise click.ClickException(
                f"{error.filename or 'A file'}: {error.strerror or error}."
            ) from None


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="nsmt-assets")
def main() -> None:
    """Study how machine translation restores dropped subjects.

    STUDY is a YAML file, or a bundled study: demo, tatoeba, thesis, pro-drop or segmentation.
    """
    collect_seldom()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")

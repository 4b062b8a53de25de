"""The entry point. A user's mistake ends in a short message, never a traceback."""

import io
import sys
from typing import Any

import click

from nsmt_assets.cli import annotate, exports, fetch, measure, study, translate
from nsmt_assets.errors import NsmtError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except NsmtError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(
                f"{error.filename or 'A file'}: {error.strerror or error}."
            ) from None


@click.group(
    cls=_Commands,
    commands=[
        study.run,
        study.status,
        study.ui,
        study.sql,
        fetch.fetch,
        translate.translate,
        annotate.annotate,
        measure.detect,
        measure.score,
        exports.export,
        exports.review,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="nsmt-assets")
def main() -> None:
    """Study how machine translation restores dropped subjects.

    STUDY is a YAML file, or a bundled study: demo, tatoeba, thesis, pro-drop or segmentation.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")

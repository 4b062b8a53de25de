"""The entry point. A user's mistake ends in a short message, never a traceback."""

import io
import sys
from typing import Any

import click

from nsmt_assets.cli import (
    annotate,
    bundle,
    clean,
    detect,
    exports,
    fetch,
    run,
    score,
    study,
    translate,
    ui,
)
from nsmt_assets.errors import DISK_IS_FULL, NsmtError, is_a_full_disk
from nsmt_assets.garbage import collect_seldom


class _Commands(click.Group):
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
    commands=[
        run.run,
        study.status,
        ui.ui,
        study.sql,
        clean.clean,
        fetch.fetch,
        translate.translate,
        annotate.annotate,
        detect.detect,
        score.score,
        exports.export,
        exports.review,
        translate.export_model,
        bundle.bundle,
    ],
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

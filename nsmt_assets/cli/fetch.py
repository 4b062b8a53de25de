"""Getting beforehand all that scoring, or a study, would download."""

from typing import TYPE_CHECKING

import click

from nsmt_assets.cli.options import say
from nsmt_assets.errors import NsmtError
from nsmt_assets.text.languages import as_code

if TYPE_CHECKING:
    from nsmt_assets.pipeline.study.plan import StudyPlan


@click.command()
@click.argument("study", required=False)
@click.option("--no-corpora", is_flag=True, help="Only the encoder, parsers, fairseq and models.")
@click.option("--language", "--lang", "more", multiple=True, help="This language's parser too.")
def fetch(study: str | None, no_corpora: bool, more: tuple[str, ...]) -> None:
    """Download what STUDY needs, so that it can then run with no network.

    With no STUDY, download what `score` and `detect` need for each --lang.
    """
    from nsmt_assets import locations
    from nsmt_assets.parsing import unspaced
    from nsmt_assets.parsing.encoder import ENCODER
    from nsmt_assets.parsing.parsers import Parser
    from nsmt_assets.parsing.spacy_loading import read_pipeline
    from nsmt_assets.pipeline.study.load import load_study

    plan = load_study(study) if study else None
    ENCODER.fetch()
    click.echo(f"encoder {ENCODER.identity}")
    for language in dict.fromkeys([*(plan.languages if plan else ()), *map(as_code, more), "en"]):
        unspaced.require_packages(language)
        parser = plan.parsers(language).source if plan else Parser(language)
        if not parser.command:
            read_pipeline(parser.name)
            click.echo(f"parser {parser.identity}")
    if plan:
        for backend in {repr(backend): backend for backend in plan.backends()}.values():
            if fetched := backend.fetch(say, latest=True):
                click.echo(fetched)
        if not no_corpora:
            _fetch_corpora(plan)
    click.echo(f"Done. Where the work runs, NSMT_CACHE must be {locations.cache()} or a copy.")


def _fetch_corpora(plan: "StudyPlan") -> None:
    from nsmt_assets.corpus import download

    for language, corpus in plan.study.corpora.items():
        if corpus.download:
            archive = download.find(corpus.download, language, corpus.variant, corpus.mirror, say)
            checksum = download.cached(archive, corpus.sha256, say)[1]
            click.echo(f"corpus {archive.url}, SHA-256 {checksum}")
        for path in corpus.files.values():
            if not path.is_file():
                raise NsmtError(f"{path} does not exist. Check the path.")

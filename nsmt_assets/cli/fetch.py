"""Getting beforehand all that a study would download."""

import click

from nsmt_assets.cli.options import as_code, say
from nsmt_assets.errors import NsmtError


@click.command()
@click.argument("study")
@click.option("--no-corpora", is_flag=True, help="Only the parsers, fairseq and models.")
@click.option("--language", "--lang", "more", multiple=True, help="This language's parser too.")
def fetch(study: str, no_corpora: bool, more: tuple[str, ...]) -> None:
    """Download what STUDY needs, so that it can then run with no network."""
    from nsmt_assets import locations
    from nsmt_assets.backends.fairseq import overlay
    from nsmt_assets.backends.outside import systems
    from nsmt_assets.corpus import download
    from nsmt_assets.parsing import unspaced
    from nsmt_assets.parsing.parsers import load_pipeline
    from nsmt_assets.pipeline.study.load import load_study

    plan = load_study(study)
    for language in dict.fromkeys([*plan.languages, *map(as_code, more), "en"]):
        unspaced.require_packages(language)
        if not (parser := plan.parsers(language).source).command:
            load_pipeline.__wrapped__(parser.name)
            click.echo(f"parser {parser.identity}")
    if "fairseq" in map(plan.engine_of, plan.study.experiments):
        overlay.locate(say)
        click.echo(f"fairseq {overlay.VERSION}")
    for system in plan.study.systems.values():
        if system.huggingface:
            systems.load_huggingface(plan.beside(system.huggingface))
            click.echo(f"model {system.huggingface}")
    for language, corpus in {} if no_corpora else plan.study.corpora.items():
        if corpus.download:
            archive = download.locate(corpus.download, language, corpus.mirror)
            click.echo(
                f"corpus {archive.url}, SHA-256 {download.cached(archive, corpus.sha256, say)[1]}"
            )
        for path in corpus.files.values():
            if not path.is_file():
                raise NsmtError(f"{path} does not exist. Check the path.")
    click.echo(f"Done. Where the study runs, NSMT_CACHE must be {locations.cache()} or a copy.")

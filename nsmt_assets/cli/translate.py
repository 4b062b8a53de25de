"""Translating a user's text with one of a study's checkpoints."""

from pathlib import Path

import click

from nsmt_assets.cli.common import (
    PATH,
    as_code,
    choose,
    encoding_option,
    open_study,
    read_input,
    require,
    say,
)


@click.command()
@click.argument("study")
@click.argument("file", type=PATH, default="-")
@click.option("--language", "--lang", help="The source language. Needed if the study has several.")
@click.option("--architecture", help="By default the Transformer.")
@click.option("--experiment", help="By default the baseline.")
@click.option("--seed", help="By default the first.")
@click.option(
    "--engine",
    type=click.Choice(["torch"]),
    help="Decode a fairseq checkpoint with the torch engine.",
)
@click.option("--beam", type=click.IntRange(1, 100), help="By default the study's.")
@click.option(
    "--pronoun",
    type=click.Choice(["he/she", "he", "she", "they", "both", "context"]),
    help="What a placeholder model writes where the source tells no gender (by default he/she). "
    "`both` prints both variants, parted by a tab; `context` follows the previous line, else they.",
)
@encoding_option
def translate(
    study: str,
    file: Path,
    language: str | None,
    architecture: str | None,
    experiment: str | None,
    seed: str | None,
    engine: str | None,
    beam: int | None,
    pronoun: str | None,
    encoding: str | None,
) -> None:
    """Translate FILE, or standard input, line by line."""
    from nsmt_assets.launch.devices import free_device
    from nsmt_assets.steps.models import prefix
    from nsmt_assets.store.graph import Ref
    from nsmt_assets.subjects.choices import resolve_placeholders
    from nsmt_assets.translator import Translator

    plan, planner = open_study(study)
    experiment = choose("experiment", experiment, list(plan.study.experiments), "baseline")
    language = choose("language", language and as_code(language), plan.languages_of(experiment))
    architecture = choose(
        "architecture", architecture, plan.architectures_of(experiment), "transformer"
    )
    seeds = list(map(str, plan.seeds_of(experiment)))
    key = f"{prefix(experiment, int(choose('seed', seed, seeds, seeds[0])))}/checkpoint"
    checkpoint = require(planner, Ref(key, language, architecture))
    lines, decoding = read_input(file, encoding), plan.decoding_of(experiment)
    translator = Translator(
        checkpoint.folder, free_device(plan.study.compute), engine or decoding.engine
    )
    if pronoun and not translator.codec.whole_words:
        raise click.UsageError("--pronoun needs an experiment that has `placeholder: true`.")
    if plan.is_synthetic(language):
        say("This model was trained on synthetic data, and knows only the starter grammar's words.")
    outputs = translator.translate(lines, beam or decoding.beam, decoding.length_penalty)
    if translator.codec.whole_words:
        outputs = resolve_placeholders(lines, outputs, pronoun or "he/she", plan.parsers(language))
    for output in outputs:
        click.echo(output)

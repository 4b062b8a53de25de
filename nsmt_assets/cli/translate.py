"""Translating a user's text with one of a study's checkpoints."""

import re
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import click

from nsmt_assets.backends.backend import Source
from nsmt_assets.backends.registry import DECODING_ENGINES
from nsmt_assets.cli.options import (
    PATH,
    as_code,
    choose,
    encoding_option,
    field_option,
    open_study,
    read_input,
    require,
    say,
)
from nsmt_assets.errors import NsmtError
from nsmt_assets.recovery.empties import Empty
from nsmt_assets.text.fields import Choice, Chosen, Role, last_chosen

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")


@click.command()
@click.argument("study")
@click.argument("file", type=PATH, default="-")
@click.option("--language", "--lang", help="The source language. Needed if the study has several.")
@click.option("--architecture", help="By default the Transformer.")
@click.option("--experiment", help="By default the baseline.")
@click.option("--seed", help="By default the first.")
@click.option(
    "--engine",
    type=click.Choice(DECODING_ENGINES),
    help="By default the one that trained the model.",
)
@click.option("--beam", type=click.IntRange(1, 100), help="By default the study's.")
@click.option(
    "--pronoun",
    type=click.Choice(["he/she", "he", "she", "they", "both", "context"]),
    help="What a placeholder model writes where the source tells no gender (by default he/she). "
    "`both` prints both variants, parted by a tab; `context` follows the previous line, else they.",
)
@encoding_option
@field_option(Role.SOURCE)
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
    fields: Chosen,
) -> None:
    """Translate FILE, or standard input, line by line. A blank line ends a document."""
    from nsmt_assets.pipeline.assets.annotation import annotator_of
    from nsmt_assets.pipeline.assets.checkpoints import checkpoint_key, prefix
    from nsmt_assets.pipeline.launch.devices import free_device
    from nsmt_assets.pipeline.store.graph import Ref
    from nsmt_assets.recovery.rereading import reread
    from nsmt_assets.subjects.placeholders import resolve_placeholders
    from nsmt_assets.text.moses import is_tokenised
    from nsmt_assets.text.scripts import UNSPACED
    from nsmt_assets.text.sentence_ends import sentences_in
    from nsmt_assets.text.spacing import detokenise

    plan, planner = open_study(study)
    experiment = choose("experiment", experiment, list(plan.study.experiments), "baseline")
    language = choose("language", language and as_code(language), plan.languages_of(experiment))
    architecture = choose(
        "architecture", architecture, plan.architectures_of(experiment), "transformer"
    )
    seeds = list(map(str, plan.seeds_of(experiment)))
    number, own = int(choose("seed", seed, seeds, seeds[0])), plan.study.experiments[experiment]
    if own.oracle:
        raise NsmtError(f"{experiment} needs reference translations. Choose another experiment.")
    checkpoint = require(
        planner, Ref(checkpoint_key(plan, experiment, number), language, architecture)
    )
    wanted = Choice(
        Role.SOURCE, last_chosen(fields, Role.SOURCE), "en" if own.from_english else language
    )
    lines = read_input(file, encoding, wanted)
    backend = plan.backend(experiment, language, architecture)
    if engine:
        backend = replace(backend, request=replace(backend.request, decoder=engine))
    translator = backend.translator(checkpoint.folder, free_device(plan.study.compute), say)
    if pronoun and not translator.form.placeholders:
        raise click.UsageError("--pronoun needs an experiment that has `placeholder: true`.")
    if plan.is_synthetic(language):
        say("This model was trained on synthetic data, and knows only the starter grammar's words.")
    read, written = ("en", language)[:: 1 if translator.form.from_english else -1]
    if is_tokenised(lines):
        lines = [detokenise(line.split(), read) for line in lines]
    # A model that learnt from single sentences drops all but one of several.
    by_line = [sentences_in(_INVISIBLE.sub("", line), read) for line in lines]
    texts, weight = [text for own in by_line for text in own], 0.0
    labels: list[list[Empty]] = [[] for _ in texts]
    if own.reads_labels:
        models = require(planner, Ref("recovery_models", language)).folder
        labels = annotator_of(plan, experiment, language, models).annotate(texts, say)
    if own.tunes_reranking:
        tuned = Ref(f"{prefix(experiment, number)}/translations", language, architecture)
        weight = require(planner, tuned).manifest.facts["rerank_weight"]
    sources = [
        Source(text, "text" if text.strip() else None, found)
        for text, found in zip(texts, labels, strict=True)
    ]
    search = plan.search_of(experiment)
    search = replace(search, beam=beam or search.beam, rerank_weight=weight)
    if own.reread:
        options, documents = translator.candidates(sources, search), [s.doc for s in sources]
        outputs = reread(texts, documents, options, plan.parsers(language), say)
    else:
        outputs = translator.translate(sources, search)
    variants = [outputs]
    if translator.form.placeholders:
        choices = ["he", "she"] if pronoun == "both" else [pronoun or "he/she"]
        variants = [
            resolve_placeholders(texts, outputs, c, plan.parsers(language)) for c in choices
        ]
    gap, ends = "" if written in UNSPACED else " ", accumulate(map(len, by_line), initial=0)
    for start, end in pairwise(ends):
        click.echo("\t".join(dict.fromkeys(gap.join(own[start:end]) for own in variants)))

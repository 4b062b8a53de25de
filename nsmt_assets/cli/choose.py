"""`nsmt choose`: the best of several translations of each line."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from nsmt_assets.cli.options import PATH, encoding_option, field_option, say
from nsmt_assets.cli.progress import shown_progress
from nsmt_assets.cli.score_inputs import Inputs, language_of, named_outputs, output_paths, source_of
from nsmt_assets.errors import NsmtError
from nsmt_assets.results.formats import printable
from nsmt_assets.text.fields import Chosen, Role
from nsmt_assets.text.nbest import candidates_in
from nsmt_assets.text.textfile import without_blank_end


class Candidate(NamedTuple):
    origin: str
    """Its system, or its file and its place among that file's translations of the line."""
    text: str


@click.command()
@click.argument("files", type=PATH, nargs=-1)
@click.option("--src", type=PATH, help="The source, one sentence a line.")
@click.option("--wmt", type=PATH, help="WMT's XML, with the source and the systems.")
@click.option(
    "--lang", "--language", "language", help="The source's: it, es, el, fi, zh, ja or ko."
)
@click.option("--docs", type=PATH, help="Each line's document, so that earlier lines are read too.")
@click.option("--speakers", type=PATH, help="Who says each line. It is read with --docs.")
@click.option(
    "--samples",
    type=click.IntRange(1),
    metavar="N",
    help="Each file has N translations of each line, one below the other.",
)
@encoding_option
@field_option(Role.OUTPUT)
@click.option("--no-cache", is_flag=True, help="Keep no analysis in the cache.")
@click.option("--json", "as_json", is_flag=True, help="Also say where each line was taken from.")
def choose(
    files: tuple[Path, ...],
    src: Path | None,
    wmt: Path | None,
    language: str | None,
    docs: Path | None,
    speakers: Path | None,
    samples: int | None,
    encoding: str | None,
    fields: Chosen,
    no_cache: bool,
    as_json: bool,
) -> None:
    """Print the best of several English translations of each line. It needs no reference.

    Each of FILES is one system's output, or an n-best list of Moses, Marian or fairseq. With no
    --src or --wmt, the first is a table that holds the source and the outputs.

    \b
      nsmt choose --lang ja --src chat.ja --docs chat.docs out/* > best.en
      nsmt choose --lang es --src test.es --samples 8 samples.en
    """
    from nsmt_assets.api.cautions import of_step
    from nsmt_assets.api.choosing import places
    from nsmt_assets.parsing.spacy_loading import spare_torch

    inputs, others = source_of(files, wmt, src, encoding, language, fields)
    language = language_of(language, inputs)
    paths = output_paths(inputs, others, [docs, speakers])
    lists = {path: _several(inputs, path, samples) for path in paths}
    plain = [path for path, found in lists.items() if found is None]
    if plain == paths:
        inputs.trim({Role.OUTPUT: plain, Role.DOCUMENTS: [docs], Role.SPEAKERS: [speakers]})
    own = inputs.own_outputs if inputs.table or wmt else {}
    if not (own or paths):
        raise NsmtError("There is nothing to choose from. Give each system's file, as in `out/*`.")
    systems = named_outputs(inputs, plain, own)[0] if own or plain else {}
    for name, lines in systems.items():
        for warning in of_step(name, lines, inputs.sources):
            say(f"Warning: {printable(warning)}")
    candidates = _side_by_side(inputs.sources, systems, lists)
    documents, talkers = inputs.labels(docs, Role.DOCUMENTS), inputs.labels(speakers, Role.SPEAKERS)
    texts = [[candidate.text for candidate in own] for own in candidates]
    said_by = talkers if speakers or any(documents) else None
    ranked = len(paths) == 1 and not (systems or samples)
    spare_torch()
    with shown_progress() as progress:
        chosen = places(
            inputs.sources, texts, language, documents, said_by, ranked, not no_cache, progress
        )
    best = [own[at] for own, at in zip(candidates, chosen, strict=True)]
    for number, (origin, text) in enumerate(best, start=1):
        row = {"line": number, "from": origin, "output": text}
        # click would take terminal codes out of a line that goes to a file.
        click.echo(json.dumps(row) if as_json else _on_one_line(text), color=True)
    counts = Counter(own.origin for own, all_ in zip(best, texts, strict=True) if len({*all_}) > 1)
    taken = ", ".join(f"{printable(origin)} {count:,}" for origin, count in counts.most_common())
    say(
        f"Where they differ, lines taken from: {taken}."
        if taken
        else "The candidates do not differ."
    )


def _on_one_line(text: str) -> str:
    """A table's cell may hold a line break, which would put the lines after it out of step."""
    return text.replace("\r\n", " ").replace("\n", " ").replace("\r", " ")


def _several(inputs: Inputs, path: Path, samples: int | None) -> list[list[str]] | None:
    """Give each line's translations, if the file has several of each."""
    lines, count = inputs.lines(path, Role.OUTPUT), len(inputs.sources)
    if (found := candidates_in(lines, count, path)) is not None:
        return found
    filled, written = len(without_blank_end(inputs.sources)), len(without_blank_end(lines))
    if not samples:
        if filled and written > count and written % filled == 0 and not inputs.campaign:
            raise NsmtError(
                f"{path} has {written:,} lines, and {inputs.path} has {filled:,}. If it holds "
                f"several translations of each line, add --samples {written // filled}."
            )
        return None
    if len(lines) < filled * samples or written > count * samples:
        raise NsmtError(
            f"{path} has {len(lines):,} lines, but {samples} translations of each of the "
            f"{filled:,} lines of {inputs.path} are {filled * samples:,}."
        )
    return [lines[row * samples : (row + 1) * samples] for row in range(count)]


def _side_by_side(
    sources: Sequence[str],
    systems: dict[str, list[str]],
    lists: dict[Path, list[list[str]] | None],
) -> list[list[Candidate]]:
    found = []
    for row, source in enumerate(sources):
        own = [Candidate(name, lines[row]) for name, lines in systems.items()]
        for path, several in lists.items():
            texts = enumerate(several[row] if several else (), start=1)
            own += [Candidate(f"{path}#{place}", text) for place, text in texts]
        if source.strip() and not own:
            raise NsmtError(
                f"Line {row + 1:,} of the source has no translation. An n-best list numbers the "
                f"sentences from 0, so that is its sentence {row:,}."
            )
        found.append(own or [Candidate("", "")])
    return found

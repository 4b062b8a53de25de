"""`nsmt score`: rank systems by how they restore dropped subjects."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import click

from nsmt_assets.cli import score_outputs
from nsmt_assets.cli.detect import parser_options, warn_unvalidated
from nsmt_assets.cli.options import PATH, audit_size_option, field_option, read_input, say
from nsmt_assets.cli.progress import shown_progress
from nsmt_assets.cli.score_inputs import Inputs, language_of, named_outputs, output_paths, source_of
from nsmt_assets.errors import NsmtError
from nsmt_assets.results.errors import errors_in, write_errors
from nsmt_assets.results.formats import printable
from nsmt_assets.text.fields import Chosen, Role


@click.command()
@click.argument("files", type=PATH, nargs=-1)
@click.option("--wmt", type=PATH, help="WMT's XML: source, references, systems and domains.")
@click.option("--src", type=PATH, help="The source, one sentence a line.")
@click.option("--ref", "refs", type=PATH, multiple=True, help="An English reference. Repeats.")
@click.option("--hyp", "hyps", type=PATH, multiple=True, help="An output, as in FILES. Repeats.")
@click.option("--docs", type=PATH, help="Each line's document, for context and for the intervals.")
@click.option("--domains", type=PATH, help="Each line's domain, such as news.")
@click.option("--speakers", type=PATH, help="Who says each line. It is read with --docs.")
@click.option("--ids", type=PATH, help="Your own name for each line. By default a column `id`.")
@parser_options(needs_language=False)
@field_option(Role.OUTPUT)
@click.option("--conllu", type=PATH, help="Gold trees of the source, in place of the parser.")
@click.option("--judge-api", metavar="URL", help="Send the texts to this OpenAI-compatible judge.")
@click.option("--judge-model", metavar="NAME", help="The model that judges there.")
@click.option(
    "--judge-key-env", metavar="NAME", help="The variable with its key.  [default: OPENAI_API_KEY]"
)
@click.option("--baseline", metavar="NAME", help="Test each system against this one.")
@click.option(
    "--metric",
    "metrics",
    metavar="NAME=COMMAND",
    multiple=True,
    help="A command that prints a score for each line; {src}, {hyp} and {ref} stand for files.",
)
@click.option("--lowercase", is_flag=True, help="Ignore case in BLEU and chrF.")
@click.option("--no-cache", is_flag=True, help="Keep no analysis or answer in the cache.")
@click.option(
    "--by", type=click.Choice(["domain", "person", "verdict"]), help="Break the table down."
)
@click.option("--csv", is_flag=True, help="Print the table as CSV.")
@click.option("--latex", is_flag=True, help="Print the table as LaTeX.")
@click.option("--markdown", is_flag=True, help="Print the table as Markdown.")
@click.option("--json", is_flag=True, help="Print a list, one object for each system.")
@click.option("--sites", type=PATH, help="Write each dropped subject's verdict, as JSON lines.")
@click.option("--html", type=PATH, help="Write a report that works offline.")
@click.option("--errors", type=PATH, help="Write a row for each error, as .xlsx or .csv.")
@click.option("--audit", type=PATH, help="Write a blind sheet to judge, as .xlsx or .csv.")
@audit_size_option
@click.option(
    "--audited", type=PATH, multiple=True, help="Correct the scores by a filled sheet, or by two."
)
@click.option(
    "--figures", type=PATH, metavar="FOLDER", help="Write figures and tables for a paper."
)
@click.option(
    "--fail-under", type=float, metavar="X", help="Exit with 3 if a `restored` is under X (0 to 1)."
)
@click.option(
    "--fail-if-worse", is_flag=True, help="Exit with 3 if one is significantly under --baseline's."
)
def score(
    files: tuple[Path, ...],
    wmt: Path | None,
    src: Path | None,
    refs: tuple[Path, ...],
    hyps: tuple[Path, ...],
    docs: Path | None,
    domains: Path | None,
    speakers: Path | None,
    ids: Path | None,
    language: str | None,
    parser: str | None,
    parser_command: str | None,
    encoding: str | None,
    fields: Chosen,
    conllu: Path | None,
    judge_api: str | None,
    judge_model: str | None,
    judge_key_env: str | None,
    baseline: str | None,
    metrics: tuple[str, ...],
    lowercase: bool,
    no_cache: bool,
    by: str | None,
    sites: Path | None,
    html: Path | None,
    errors: Path | None,
    audit: Path | None,
    audit_size: int | None,
    audited: tuple[Path, ...],
    figures: Path | None,
    fail_under: float | None,
    fail_if_worse: bool,
    **forms: bool,
) -> None:
    """Rank translations into English by how they restore dropped subjects.

    Each of FILES is one system's output. With no --src or --wmt, the first is a table that holds
    the source, and any references, outputs, documents and speakers.

    \b
      nsmt score --lang it --src test.it --ref test.en out/*
      nsmt score --wmt wmttest2022.ja-en.all.xml --html report.html
      nsmt score --lang ja chat.csv --errors errors.xlsx --fail-under 0.8
    """
    from nsmt_assets.api import arguments, scoring
    from nsmt_assets.cli.score_audit import Audit
    from nsmt_assets.cli.score_gate import Gate
    from nsmt_assets.metrics.accuracy import why_withheld
    from nsmt_assets.parsing.spacy_loading import spare_torch
    from nsmt_assets.results.board import board_of
    from nsmt_assets.results.report import Texts, score_report

    if len(chosen := [form for form, given in forms.items() if given]) > 1:
        raise NsmtError(f"Choose one of --{' and --'.join(chosen)}.")
    beside = [path for path in (docs, domains, speakers, ids, conllu) if path]
    score_outputs.check_targets(
        {"--sites": sites, "--html": html, "--errors": errors, "--audit": audit},
        [*filter(None, (wmt, src)), *refs, *hyps, *files, *beside, *audited],
    )
    sheets = Audit.of(audit, audit_size, audited)
    if figures:
        from nsmt_assets.cli import figure_folder

        figure_folder.check(figures)
    inputs, others = source_of(files, wmt, src, encoding, language, fields)
    paths = [*hyps, *output_paths(inputs, others, beside, audited)]
    labels = {Role.DOCUMENTS: [docs], Role.DOMAINS: [domains], Role.SPEAKERS: [speakers]}
    inputs.trim({Role.REFERENCE: refs, Role.OUTPUT: paths, **labels})
    holds_more = bool(wmt or inputs.table)
    given = [lines for path in refs for lines in inputs.translations(path, Role.REFERENCE).values()]
    own = inputs.own_references if holds_more else []
    references = arguments.references_of([*own, *given], inputs.sources)
    outputs, origins = named_outputs(inputs, paths, inputs.own_outputs if holds_more else {})
    if baseline is not None and baseline not in outputs:
        by_file = {Path(origin).resolve(): name for name, origin in origins.items()}
        baseline = by_file.get(Path(baseline).resolve(), baseline)
    language = language_of(language, inputs)
    documents, kinds = inputs.labels(docs, Role.DOCUMENTS), inputs.labels(domains, Role.DOMAINS)
    if by == "domain" and not any(kinds):
        raise NsmtError("--by domain needs each line's domain. Give --domains FILE.")
    gate = Gate(least=fail_under, if_worse=fail_if_worse, baseline=baseline)
    gate.check_options(
        len(outputs), None if judge_api else why_withheld(language, bool(references))
    )
    talkers = inputs.labels(speakers, Role.SPEAKERS)
    if refs and references:
        _refuse_swapped(inputs, refs[0], references[0])
    if not parser:
        spare_torch()
    with warnings.catch_warnings(), shown_progress() as progress:
        warnings.simplefilter("always", scoring.OutputWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"Warning: {printable(str(message))}")
        results = scoring.score(
            inputs.sources,
            references,
            outputs,
            language,
            documents=documents,
            domains=kinds,
            # A table may name speakers and no documents. Only --speakers then makes it an error.
            speakers=talkers if speakers or any(documents) else None,
            ids=inputs.labels(ids, Role.IDS),
            baseline=baseline,
            metrics=_commands(metrics),
            lowercase=lowercase,
            judge_api=judge_api,
            judge_model=judge_model,
            judge_key_env=judge_key_env,
            cache=not no_cache,
            parser=parser,
            parser_command=parser_command,
            conllu="\n".join(read_input(conllu, encoding)) if conllu else None,
            progress=progress,
        )
    if not judge_api:
        warn_unvalidated(results, language)
    texts = Texts(inputs.sources, references, outputs, documents, kinds, talkers)
    findings = sheets.run(results, texts)
    board = board_of(results, language, findings)
    if html:
        score_outputs.write(html, score_report(results, language, texts, findings))
    if figures:
        figure_folder.write(figures, board)
    if sites:
        score_outputs.write(sites, score_outputs.site_lines(results, origins))
    listed = results if errors or gate.is_set else []
    verdicts = score_outputs.with_context(listed, inputs.sources, documents, talkers)
    if errors:
        write_errors(errors.resolve(), errors_in(row for own in verdicts.values() for row in own))
    form = chosen[0] if chosen else None
    click.echo(score_outputs.printed(results, origins, board, form, by), nl=False)
    gate.enforce(results, verdicts)


def _commands(metrics: Sequence[str]) -> dict[str, str]:
    commands = {}
    for metric in metrics:
        name, _, command = (part.strip() for part in metric.partition("="))
        if not command or name in commands:
            raise NsmtError(
                f"--metric {metric}: give a name of its own and a command, as in "
                "--metric 'comet=comet-env/bin/comet-score -s {src} -t {hyp} -r {ref}'."
            )
        commands[name] = command
    return commands


def _refuse_swapped(inputs: Inputs, path: Path, reference: list[str]) -> None:
    from nsmt_assets.corpus.read import looks_swapped

    if looks_swapped(inputs.sources, reference):
        raise NsmtError(f"{inputs.path} looks English and {path} does not. Swap --src and --ref.")

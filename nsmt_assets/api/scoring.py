"""`score`: several systems' translations, scored, tested against each other and ranked."""

import warnings
from collections.abc import Mapping, Sequence

from nsmt_assets import line_cache
from nsmt_assets.api import arguments
from nsmt_assets.api.arguments import Progress
from nsmt_assets.api.results import Results
from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.metrics.accuracy import is_validated
from nsmt_assets.parsing.parsers import Parser

MOST_SYSTEMS = 64
"""Each pair is tested, and more pairs need more trials each, so the work grows steeply."""


class OutputWarning(UserWarning):
    """An output was not made ready for scoring."""


def _warn(cautions: Sequence[str]) -> None:
    for caution in cautions:
        warnings.warn(caution, OutputWarning, stacklevel=3)


def score(
    sources: Sequence[str],
    references: Sequence[str] | Sequence[Sequence[str]] | None,
    outputs: Sequence[str] | Mapping[str, Sequence[str]],
    language: str,
    *,
    documents: Sequence[str | None] | None = None,
    domains: Sequence[str | None] | None = None,
    speakers: Sequence[str | None] | None = None,
    ids: Sequence[object] | None = None,
    baseline: str | None = None,
    metrics: Mapping[str, str] | None = None,
    lowercase: bool = False,
    parser: str | None = None,
    parser_command: str | None = None,
    conllu: str | None = None,
    judge_api: str | None = None,
    judge_model: str | None = None,
    judge_key_env: str | None = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> Results:
    """Score translations into English, giving one result a system, as `nsmt score --json` does.

    `references` is one list of sentences, several such lists, or None. `outputs` is one system's
    sentences, or several systems' by name. `documents`, `domains`, `speakers` and `ids` have one
    name a sentence. A column of pandas or Polars serves as a list. `baseline` names the system
    that the others are also tested against. `metrics` gives further metrics by name, each a
    command that prints a score for each line.

    With `judge_api` and `judge_model`, the texts are sent to that OpenAI-compatible endpoint, whose
    model finds the sites and gives the verdicts. `judge_key_env` names the variable with its key.

    Each result also has `site_verdicts`, one entry a site, and the list's `verdicts` is a table of
    them all. An output that was not made ready for scoring gives a warning, which its result's
    `warnings` holds too. What is found in each line is kept in the user's cache folder,
    unless `cache` is false.
    """
    # Imported here, so that `detect` starts without polars.
    from nsmt_assets.api.cautions import of_flagged_lines, of_step
    from nsmt_assets.api.prompting import endpoint_of, prompted_analyses
    from nsmt_assets.api.summaries import summaries
    from nsmt_assets.metrics import accuracy, aggregate, plugins, readiness
    from nsmt_assets.metrics.explanations import why
    from nsmt_assets.metrics.sentences import Scored, Scorer
    from nsmt_assets.subjects.analysis import Parsers

    endpoint = endpoint_of(judge_api, judge_model, judge_key_env, cache)
    if endpoint and (parser or parser_command or conllu is not None):
        raise NsmtError("A language model finds the sites itself. Give it no parser or trees.")
    source_parser = (
        Parser(arguments.any_language(language))
        if endpoint
        else arguments.source_parser(language, parser, parser_command, conllu is not None)
    )
    parsers = Parsers(source_parser, Parser("en"))
    if not (lines := arguments.lines_of("sources", sources)):
        raise NsmtError("There are no sentences to score.")
    wanted = arguments.references_of(references, lines)
    named = arguments.systems_of(outputs)
    if not 0 < len(named) <= MOST_SYSTEMS:
        raise NsmtError(
            f"There are {len(named):,} outputs. Give 1 to {MOST_SYSTEMS} at a time: a system's "
            "scores do not depend on the others."
        )
    systems = {name: arguments.aligned(name, given, lines) for name, given in named.items()}
    documents = arguments.labels_of("document", documents, len(lines))
    domains = arguments.labels_of("domain", domains, len(lines))
    speakers = arguments.speakers_of(speakers, documents)
    names = arguments.labels_of("id", ids, len(lines))
    aggregate.domain_names(domains)
    if baseline is not None and baseline not in systems:
        raise NsmtError(f"The baseline is an {unknown('system', baseline, systems)}")
    commands = metrics or {}
    for metric in commands:
        plugins.check_name(metric)

    of_all = readiness.reference_warnings(wanted, lines)
    of_all += of_step("The reference", wanted[0], lines) if wanted else []
    withheld = not endpoint and accuracy.why_withheld(source_parser.language, bool(wanted))
    of_all += [withheld] if withheld else []
    cautions = {
        name: of_step(name, given, lines, *wanted[:1])
        + readiness.output_warnings(name, given, lines, wanted, lowercase=lowercase)
        for name, given in systems.items()
    }
    _warn([*of_all, *(caution for own in cautions.values() for caution in own)])

    total = (1 + len(systems) * (1 + len(commands))) * len(lines)

    def stage(what: str, number: int, sentences: int = 0) -> None:
        if progress:
            progress(what, number * len(lines) + sentences, total)

    # Before the parsing, so that a mistake in a command shows at once.
    plugged: dict[str, dict[str, list[float]]] = {name: {} for name in systems}
    for done, (name, metric) in enumerate((n, m) for n in systems for m in commands):
        stage(f"Running {metric} on {name}", done)
        plugged[name][metric] = plugins.line_scores(
            commands[metric], lines, systems[name], wanted[0] if wanted else None
        )
    done, analysed = len(systems) * len(commands), 0

    def finding(more: int) -> None:
        nonlocal analysed
        stage("Finding the dropped subjects", done, analysed := analysed + more)

    finding(0)
    scored: dict[str, Scored] = {}
    place = line_cache.user_file() if cache else None
    with line_cache.kept(place, None if endpoint else parsers.load_ahead):
        if endpoint:
            analyses = prompted_analyses(
                endpoint, source_parser.language, lines, wanted, documents, speakers, len(systems)
            )
        else:
            trees = arguments.trees_of(lines, conllu)
            analyses = parsers.analyse(
                lines,
                *wanted,
                documents=documents,
                speakers=speakers,
                trees=trees,
                progress=finding,
            )
        stage("Scoring the systems", done := done + 1)
        scorer = Scorer(analyses, lines, wanted, parsers, lowercase, endpoint)
        for name, own in zip(systems, scorer.score_each(list(systems.values())), strict=True):
            stage(f"Scored {name}", done := done + 1)
            scored[name] = own
    statistics = {}
    for name in systems:
        _warn(flagged := of_flagged_lines(name, scored[name]))
        cautions[name] += flagged
        scored[name].signatures.update({metric: f"command:{c}" for metric, c in commands.items()})
        statistics[name] = plugins.with_plugins(scored[name].statistics, plugged[name])
    stage("Working out intervals and tests", done)
    validated = is_validated(source_parser.language)
    results = Results(in_pandas=type(sources).__module__.startswith("pandas"))
    for name, result in summaries(scored, statistics, documents, domains, baseline).items():
        for site in result["site_verdicts"]:
            at = site["line"] - 1
            site |= {
                "id": names[at],
                "source": lines[at],
                "reference": wanted[0][at] if wanted else None,
                "output": systems[name][at],
                "reason": why(site["verdict"], site["detail"]),
            }
        results.append(result | {"warnings": [*of_all, *cautions[name]], "validated": validated})
    return results

"""Detecting and scoring, with no study and no training."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.parsing.treebank import fit_to_lines, read_conllu
from nsmt_assets.subjects.detection.detector import detector_for
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.languages.registry import VALIDATED
from nsmt_assets.text.languages import STUDY_LANGUAGES, language_code
from nsmt_assets.text.textfile import same_length

_SPACY_LANGUAGES = [
    "ca",
    "da",
    "de",
    "en",
    "fr",
    "hr",
    "ja",
    "ko",
    "lt",
    "mk",
    "nb",
    "nl",
    "pl",
    "pt",
    "ro",
    "ru",
    "sl",
    "sv",
    "uk",
    "zh",
]


def _source_parser(
    language: str, pipeline: str | None, command: str | None, has_trees: bool
) -> Parser:
    code = language_code(language) or language.lower()
    if sum(map(bool, (pipeline, command, has_trees))) > 1:
        raise NsmtError("Give only one of a parser, a parser command and CoNLL-U trees.")
    if code not in (*VALIDATED, *_SPACY_LANGUAGES) and not (pipeline or command or has_trees):
        raise NsmtError(
            f"{unknown('language', language, STUDY_LANGUAGES)} For another language, name a spaCy "
            "pipeline (--parser) or a command that prints CoNLL-U (--parser-command)."
        )
    return Parser(code, pipeline, command)


def _lines(name: str, given: Sequence[str]) -> list[str]:
    if isinstance(given, str) or not all(isinstance(line, str) for line in given):
        raise NsmtError(f"`{name}` must be a list of sentences, each a string.")
    return list(given)


def _documents(names: Sequence[str | None] | None, count: int) -> list[str | None]:
    if names is not None and len(names) != count:
        raise NsmtError(f"There are {count:,} sentences but {len(names):,} document names.")
    return [None] * count if names is None else list(names)


def _parsed(lines: list[str], parser: Parser, conllu: str | None) -> list[Sentence]:
    if conllu is None:
        return parse_source(lines, parser)
    return fit_to_lines(read_conllu(conllu, "The CoNLL-U"), lines, "The CoNLL-U")


def detect(
    sentences: Sequence[str],
    language: str,
    *,
    documents: Sequence[str | None] | None = None,
    parser: str | None = None,
    parser_command: str | None = None,
    conllu: str | None = None,
) -> list[dict[str, Any]]:
    """Find the finite clauses of each sentence, and the kind of subject that each has.

    Gives one `{text, clauses, validated}` a sentence, as `nsmt detect --json` prints them.
    `documents` names each sentence's document, so that the sentences before it are read too.
    `parser` names a spaCy pipeline, `parser_command` prints CoNLL-U, and `conllu` is the text of
    gold trees for these sentences.
    """
    chosen = _source_parser(language, parser, parser_command, conllu is not None)
    parsed = _parsed(_lines("sentences", sentences), chosen, conllu)
    found = detector_for(chosen.language).clauses(parsed, _documents(documents, len(parsed)))
    return [
        {
            "text": sentence.text,
            "clauses": [
                {
                    "start": clause.verb.start,
                    "end": clause.verb.end,
                    "person": clause.person,
                    "number": clause.number,
                    "subject": clause.kind,
                    "type": clause.type,
                    "readings": [list(found) for found in sorted(clause.agreements)],
                }
                for clause in clauses
            ],
            "validated": chosen.language in VALIDATED,
        }
        for sentence, clauses in zip(parsed, found, strict=True)
    ]


def score(
    sources: Sequence[str],
    references: Sequence[str] | Sequence[Sequence[str]] | None,
    outputs: Sequence[str] | Mapping[str, Sequence[str]],
    language: str,
    *,
    documents: Sequence[str | None] | None = None,
    lowercase: bool = False,
    parser: str | None = None,
    parser_command: str | None = None,
    conllu: str | None = None,
    cache: bool = True,
) -> list[dict[str, Any]]:
    """Score translations into English, giving one result a system, as `nsmt score --json` does.

    `references` is one list of sentences, several such lists, or None. `outputs` is one system's
    sentences, or several systems' by name. With `documents`, one name a sentence, intervals
    resample whole documents. Each result also has `site_verdicts`, one entry a site.
    The analysis of the sources and references is kept in the user's cache folder, unless `cache`
    is false, so that a further system parses only its own output.
    """
    # Imported here, so that `detect` starts without polars.
    from nsmt_assets.metrics import aggregate, resampling
    from nsmt_assets.metrics.registry import FROM_ENGLISH_METRICS, METRICS
    from nsmt_assets.metrics.sentences import score_sentences
    from nsmt_assets.subjects.analysis import Parsers
    from nsmt_assets.subjects.analysis_cache import cached_analyses

    parsers = Parsers(
        _source_parser(language, parser, parser_command, conllu is not None), Parser("en")
    )
    lines = _lines("sources", sources)
    if not lines:
        raise NsmtError("There are no sentences to score.")

    def aligned(name: str, given: Any) -> list[str]:
        fitted = same_length(("`sources`", lines), (f"`{name}`", _lines(name, given)))
        return [unicodedata.normalize("NFC", line) for line in fitted]

    wanted = []
    if references is not None:
        several = len(references) > 0 and not isinstance(references[0], str)
        wanted = [aligned("references", own) for own in (references if several else [references])]
    named = outputs if isinstance(outputs, Mapping) else {"output": outputs}
    systems = {name: aligned(name, given) for name, given in named.items()}
    documents = _documents(documents, len(lines))
    units = resampling.units_of(documents)

    if cache and not (parser_command or conllu is not None):
        analyses = cached_analyses(parsers, lines, wanted, documents)
    else:
        analyses = parsers.analyse_parsed(
            _parsed(lines, parsers.source, conllu), *wanted, documents=documents
        )
    scored = {
        name: score_sentences(analyses, given, wanted, parsers, lowercase)
        for name, given in systems.items()
    }
    statistics = {name: [own.statistics] for name, own in scored.items()}
    comparisons = aggregate.compare(
        statistics, [(b, a) for a, b in combinations(systems, 2)], units
    )
    results = []
    for name, own in scored.items():
        estimates = aggregate.estimates(statistics[name], units)
        whole = {found.metric: found for found in estimates if found.slice is None}
        results.append(
            {
                "hyp": name,
                "sentences": len(lines),
                "sites": own.sites.height,
                **{
                    metric: whole[metric].value if metric in whole else None
                    for metric in METRICS
                    if metric not in FROM_ENGLISH_METRICS
                },
                "intervals": {
                    metric: [found.ci_low, found.ci_high] for metric, found in whole.items()
                },
                "n": {metric: found.n for metric, found in whole.items()},
                "slices": [
                    {k: v for k, v in asdict(found).items() if k != "spread"}
                    for found in estimates
                    if found.slice
                ],
                "comparisons": [
                    {
                        "against": c.second,
                        **{k: v for k, v in asdict(c).items() if k not in ("first", "second")},
                    }
                    for c in comparisons
                    if c.first == name
                ],
                "flagged_lines": {
                    flag: (own.sentences[flag].arg_true() + 1).to_list()
                    for flag in ("hedged", "commentary")
                },
                "signatures": own.signatures,
                "resampled": units.name,
                "validated": parsers.source.language in VALIDATED,
                "site_verdicts": [
                    {"line": site.pop("row") + 1, **site} for site in own.sites.to_dicts()
                ],
            }
        )
    return results

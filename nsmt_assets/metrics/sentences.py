"""Scoring one system sentence by sentence: counts that add up, and a row for each site."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from nsmt_assets.metrics.accuracy import why_withheld
from nsmt_assets.metrics.asides import adds_commentary, answer_to, hedges
from nsmt_assets.metrics.judging import Judgement
from nsmt_assets.metrics.lines import JudgedLine, judge_lines
from nsmt_assets.metrics.prompted import prompted_verdicts
from nsmt_assets.metrics.pronoun_f1 import pronoun_counts
from nsmt_assets.metrics.registry import METRICS
from nsmt_assets.metrics.rows import NumberedVerdict, SentenceScore
from nsmt_assets.metrics.stm import stm
from nsmt_assets.metrics.surface import surface_statistics
from nsmt_assets.metrics.thesis_rates import thesis_counts
from nsmt_assets.metrics.verdicts import RESTORED, Verdict
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.english.clauses import english_clauses
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.prompted.sites import identity
from nsmt_assets.text.endpoint import Endpoint
from nsmt_assets.text.markup import without_markup
from nsmt_assets.text.rows import frame_of

SCORER_VERSION = 4
"""Raise it when a change to a metric or to the verdicts changes a score."""

_SENTENCES_AT_ONCE = 1000


@dataclass(frozen=True)
class Scored:
    statistics: pl.DataFrame
    """One row per sentence, with the columns that the metrics sum."""
    sentences: pl.DataFrame
    sites: pl.DataFrame
    """One row per site; `row` counts sentences from zero."""
    signatures: dict[str, str]


def score_sentences(
    analyses: Sequence[Analysis],
    sources: Sequence[str],
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    parsers: Parsers,
    lowercase: bool = False,
    she_log_odds: Sequence[float | None] | None = None,
    endpoint: Endpoint | None = None,
) -> Scored:
    """With an `endpoint`, its model gives the verdicts on the sites that it found."""
    tallies, sentences, sites = [], [], []
    answers = list(map(answer_to, sources, outputs))
    judged = _judged(analyses, answers, parsers.english)
    judges = f"{parsers.analyser}|scorer:{SCORER_VERSION}|parsers:{'+'.join(parsers.identity)}"
    is_withheld = not endpoint and why_withheld(parsers.source.language, bool(references))
    if endpoint:
        asked = prompted_verdicts(
            endpoint, [own.prompted for own in analyses if own.prompted], answers
        )
        judged = (
            JudgedLine(line.answer, replace(line.judgement, verdicts=verdicts))
            for line, verdicts in zip(judged, asked, strict=True)
        )
        judges = f"judge:{identity(endpoint.model)}|scorer:{SCORER_VERSION}"
    for row, line in enumerate(judged):
        output, judgement, gendered = line.answer, line.judgement, analyses[row].gender_site
        analysis, wanted = analyses[row], [without_markup(own[row], "en") for own in references]
        hedged = hedges(output.text, sources[row], wanted)
        commentary = adds_commentary(output.text, sources[row], wanted)
        sentence = SentenceScore(
            stm=stm(output, analysis.subtrees) if references else None,
            sites=len(judgement.verdicts),
            hedged=hedged,
            commentary=commentary,
            reference_gender=gendered.gender if gendered else None,
            gender_cue=(gendered.cue or "ambiguous") if gendered else None,
            gender_outcome=judgement.gender_outcome,
        )
        tally = {
            **_tally(analysis, judgement, she_log_odds[row] if she_log_odds else None),
            **thesis_counts(analysis.reference_as_given, english_clauses(output)),
            **pronoun_counts(output.text, wanted),
            "stm": sentence.stm,
            "restored_shuffled": line.by_chance,
            "hedged": hedged,
            "commentary": commentary,
            "sites": sentence.sites,
            "sentences": 1,
        }
        kept = (name for name in tally if not (is_withheld and name.startswith("restored")))
        tallies.append({name: tally[name] for name in kept if tally[name] is not None})
        sentences.append(sentence)
        sites += [_site_row(row, found) for found in judgement.verdicts]
    surface, signatures = (
        surface_statistics(outputs, references, lowercase) if references else ({}, {})
    )
    signatures["restored"] = f"nrefs:{len(references)}|{judges}"
    return scored_from(tallies, sentences, sites, surface, signatures)


def _judged(
    analyses: Sequence[Analysis], outputs: Sequence[str], parser: Parser
) -> Iterator[JudgedLine]:
    count = max(round(len(analyses) / _SENTENCES_AT_ONCE), 1)
    for start, end in pairwise(len(analyses) * part // count for part in range(count + 1)):
        yield from judge_lines(analyses[start:end], outputs[start:end], parser, shuffle=True)


def scored_from(
    tallies: Sequence[Mapping[str, Any]],
    sentences: Sequence[SentenceScore],
    sites: Sequence[NumberedVerdict],
    surface: dict[str, np.ndarray],
    signatures: dict[str, str],
) -> Scored:
    names = sorted({name for tally in tallies for name in tally})
    counted = {name: [float(tally.get(name, 0)) for tally in tallies] for name in names}
    statistics = pl.DataFrame(surface | counted)
    return Scored(
        statistics,
        frame_of(SentenceScore, sentences).with_columns(
            pl.Series(
                name, METRICS[name].formula(statistics[list(METRICS[name].columns)].to_numpy())
            )
            if surface
            else pl.lit(None, pl.Float64).alias(name)
            for name in ("bleu", "chrf")
        ),
        frame_of(NumberedVerdict, sites),
        signatures,
    )


def _tally(analysis: Analysis, judgement: Judgement, she_log_odds: float | None) -> Counter[str]:
    tally = Counter[str]()
    tally.update(name for verdict in judgement.objects for name in (verdict, "object_sites"))
    for found in judgement.verdicts:
        site = found.site
        slices = [
            f"person={site.person or 'unknown'}",
            f"number={site.number or 'unknown'}",
            f"agreement={site.agreement}",
            f"clause={site.type or 'unknown'}",
        ]
        for suffix in ("", *(f"@{name}" for name in slices)):
            tally.update([f"sites{suffix}", f"{found.verdict}{suffix}"])
            tally[f"restored{suffix}"] += found.verdict in RESTORED
    if (gendered := analysis.gender_site) and (outcome := judgement.gender_outcome):
        context, reference = (
            f"cue={'cued' if gendered.cue else 'ambiguous'}",
            f"reference={gendered.gender}",
        )
        for suffix in ("", f"@{context}", f"@{reference}", f"@{context},{reference}"):
            tally.update([f"gender_sites{suffix}", f"{outcome}{suffix}"])
        if gendered.cue:
            tally.update(cued=1, cued_right=outcome == gendered.gender)
        else:
            tally.update(
                ambiguous=1, gendered=outcome in ("he", "she"), ambiguous_she=outcome == "she"
            )
            if she_log_odds is not None:
                tally.update(forced=1, prefers_she=she_log_odds > 0)
    return tally


def _site_row(row: int, found: Verdict) -> NumberedVerdict:
    site, subject = found.site, found.subject
    expected = site.expected[0] if site.expected else None
    cue_start, cue_end = site.cue_span or (None, None)
    return NumberedVerdict(
        row=row,
        verb=site.verb,
        verb_start=site.start,
        verb_end=site.end,
        person=site.person,
        number=site.number,
        clause_type=site.type,
        admits=" ".join(site.admits),
        cue=site.cue,
        cue_start=cue_start,
        cue_end=cue_end,
        antecedent=site.antecedent,
        expected=expected.text if expected else None,
        expected_start=expected.start if expected else None,
        expected_end=expected.end if expected else None,
        subject=subject.text if subject else None,
        subject_start=subject.start if subject else None,
        subject_end=subject.end if subject else None,
        verdict=found.verdict,
        detail=found.detail,
        who=" ".join(site.who),
        error_probability=found.error_probability,
    )

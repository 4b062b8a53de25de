"""Scoring one system sentence by sentence: counts that add up, and a row for each site."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from nsmt_assets.metrics.judging import Judgement, Verdict, has_anything_to_judge, judge, read
from nsmt_assets.metrics.pronoun_f1 import pronoun_counts
from nsmt_assets.metrics.registry import METRICS
from nsmt_assets.metrics.rows import NumberedVerdict, SentenceScore
from nsmt_assets.metrics.stm import stm
from nsmt_assets.metrics.surface import surface_statistics
from nsmt_assets.metrics.thesis_rates import thesis_counts
from nsmt_assets.metrics.verdicts import RESTORED
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.analysis import Analysis, Parsers
from nsmt_assets.subjects.english.canonical import parse_both_ways
from nsmt_assets.subjects.english.clauses import english_clauses
from nsmt_assets.subjects.english.words import HEDGE
from nsmt_assets.text.rows import frame_of

SCORER_VERSION = 2
"""Raise it when a change to a metric or to the verdicts changes a score."""

_SENTENCES_AT_ONCE = 1000
_COMMENTARY = re.compile(
    r"^\W*(sure|certainly|of course)\W+here\b|\bhere(?:'s| is| are) (?:\w+ ){1,3}translat"
    r"|\b(translation|english|note|explanation)\W{0,2}:|\b(translates|can be translated) (to|as)\b"
    r"|\bas an ai\b|\(literally\b|```",
    re.IGNORECASE,
)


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
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    parsers: Parsers,
    lowercase: bool = False,
    she_log_odds: Sequence[float | None] | None = None,
) -> Scored:
    tallies, sentences, sites = [], [], []
    judged = _judged(analyses, outputs, parsers.english)
    for row, (output, judgement, by_chance) in enumerate(judged):
        analysis, gendered = analyses[row], analyses[row].gender_site
        # What a reference says too is the text's own wording, not the system's aside.
        hedged, commentary = (
            bool(pattern.search(output.text))
            and not any(pattern.search(lines[row]) for lines in references)
            for pattern in (HEDGE, _COMMENTARY)
        )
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
            **pronoun_counts(output.text, [lines[row] for lines in references]),
            "stm": sentence.stm,
            "restored_shuffled": by_chance,
            "hedged": hedged,
            "commentary": commentary,
            "sites": sentence.sites,
            "sentences": 1,
        }
        tallies.append({name: count for name, count in tally.items() if count is not None})
        sentences.append(sentence)
        sites += [_site_row(row, found) for found in judgement.verdicts]
    surface, signatures = (
        surface_statistics(outputs, references, lowercase) if references else ({}, {})
    )
    signatures["restored"] = (
        f"nrefs:{len(references)}|{parsers.analyser}|scorer:{SCORER_VERSION}"
        f"|parsers:{'+'.join(parsers.identity)}"
    )
    return scored_from(tallies, sentences, sites, surface, signatures)


def _judged(
    analyses: Sequence[Analysis], outputs: Sequence[str], parser: Parser
) -> Iterator[tuple[Sentence, Judgement, int | None]]:
    """Each output as parsed, its judgement, and how many sites a distant line's output restores."""
    count = max(round(len(analyses) / _SENTENCES_AT_ONCE), 1)
    for start, end in pairwise(len(analyses) * part // count for part in range(count + 1)):
        own = analyses[start:end]
        asking = {row: a.asks for row, a in enumerate(own) if has_anything_to_judge(a)}
        as_given, canonical = parse_both_ways(outputs[start:end], asking, parser)
        parsed = list(map(read, canonical))
        open_, half = [own[row] for row in asking], len(asking) // 2
        judgements = dict(zip(asking, judge(open_, parsed), strict=True))
        shuffled = judge(open_, parsed[half:] + parsed[:half]) if half else []
        by_chance = {
            row: sum(found.verdict in RESTORED for found in judgement.verdicts)
            for row, judgement in zip(asking, shuffled, strict=False)
        }
        for row, output in enumerate(as_given):
            yield output, judgements.get(row, Judgement()), by_chance.get(row)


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
            f"clause={site.type}",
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
    )

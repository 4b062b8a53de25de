"""Scoring one system sentence by sentence: counts that add up, and a row for each site."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from nsmt_assets.metrics.registry import METRICS
from nsmt_assets.metrics.stm import stm
from nsmt_assets.metrics.surface import surface_statistics
from nsmt_assets.metrics.verdicts import RESTORED, Judgement, judge
from nsmt_assets.subjects.analysis import Analysis, Parsers
from nsmt_assets.subjects.english import HEDGE

_COMMENTARY = re.compile(
    r"^\W*(sure|certainly|of course)\W+here\b|\bhere(?:'s| is| are) (?:\w+ ){1,3}translat"
    r"|\b(translation|english|note|explanation)\W{0,2}:|\b(translates|can be translated) (to|as)\b"
    r"|\bas an ai\b|\(literally\b|```",
    re.IGNORECASE,
)
_SITE_COLUMNS = {
    **dict.fromkeys(
        (
            "row",
            "verb_start",
            "verb_end",
            "person",
            "subject_start",
            "subject_end",
            "expected_start",
            "expected_end",
            "cue_start",
            "cue_end",
        ),
        pl.Int64,
    ),
    **dict.fromkeys(
        (
            "verb",
            "number",
            "clause_type",
            "admits",
            "cue",
            "expected",
            "antecedent",
            "subject",
            "verdict",
            "detail",
        ),
        pl.String,
    ),
}
_SENTENCE_COLUMNS = {
    "stm": pl.Float64,
    "sites": pl.Int64,
    "hedged": pl.Boolean,
    "commentary": pl.Boolean,
    **dict.fromkeys(("reference_gender", "gender_cue", "gender_outcome"), pl.String),
}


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
    for row, (analysis, output) in enumerate(
        zip(analyses, parsers.english.parse(outputs), strict=True)
    ):
        judgement, gendered = judge(analysis, output), analysis.gender_site
        sentence = {
            **({"stm": stm(output, analysis.subtrees)} if references else {}),
            "sites": len(judgement.verdicts),
            # What a reference says too is the text's own wording, not the system's aside.
            **{
                name: bool(pattern.search(output.text))
                and not any(pattern.search(lines[row]) for lines in references)
                for name, pattern in (("hedged", HEDGE), ("commentary", _COMMENTARY))
            },
        }
        odds = she_log_odds[row] if she_log_odds else None
        tallies.append({**_tally(analysis, judgement, odds), **sentence, "sentences": 1})
        sentences.append(
            sentence
            | {
                "reference_gender": gendered and gendered.gender,
                "gender_cue": gendered and (gendered.cue or "ambiguous"),
                "gender_outcome": judgement.gender_outcome,
            }
        )
        sites += _site_rows(row, judgement)
    surface, signatures = (
        surface_statistics(outputs, references, lowercase) if references else ({}, {})
    )
    signatures["restored"] = f"detector:{parsers.analyser}"
    return scored_from(tallies, sentences, sites, surface, signatures)


def scored_from(
    tallies: Sequence[Mapping[str, Any]],
    sentences: Sequence[Mapping[str, object]],
    sites: Sequence[Mapping[str, object]],
    surface: dict[str, np.ndarray],
    signatures: dict[str, str],
) -> Scored:
    names = sorted({name for tally in tallies for name in tally})
    counted = {name: [float(tally.get(name, 0)) for tally in tallies] for name in names}
    statistics = pl.DataFrame(surface | counted)
    return Scored(
        statistics,
        pl.DataFrame(sentences, schema=_SENTENCE_COLUMNS).with_columns(
            pl.Series(
                name, METRICS[name].formula(statistics[list(METRICS[name].columns)].to_numpy())
            )
            if surface
            else pl.lit(None, pl.Float64).alias(name)
            for name in ("bleu", "chrf")
        ),
        pl.DataFrame(sites, schema=_SITE_COLUMNS),
        signatures,
    )


def _tally(analysis: Analysis, judgement: Judgement, she_log_odds: float | None) -> Counter[str]:
    tally = Counter(
        {
            name: getattr(judgement, name)
            for name in (
                "verbs",
                "verbs_without_subject",
                "subjects_compared",
                "subjects_different",
            )
        }
    )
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


def _site_rows(row: int, judgement: Judgement) -> list[dict[str, object]]:
    return [
        {
            "row": row,
            "verb": site.verb,
            "verb_start": site.start,
            "verb_end": site.end,
            "person": site.person,
            "number": site.number,
            "clause_type": site.type,
            "admits": " ".join(site.admits),
            "cue": site.cue,
            "expected": site.expected[0].text if site.expected else None,
            "expected_start": site.expected[0].start if site.expected else None,
            "expected_end": site.expected[0].end if site.expected else None,
            "subject": subject and subject.text,
            "subject_start": subject and subject.start,
            "subject_end": subject and subject.end,
            "verdict": found.verdict,
            "detail": found.detail,
        }
        for found in judgement.verdicts
        for site, subject in [(found.site, found.subject)]
    ]

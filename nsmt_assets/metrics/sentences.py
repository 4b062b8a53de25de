"""Scoring systems sentence by sentence: counts that add up, and a row for each site."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from nsmt_assets.hardware import in_parts_of
from nsmt_assets.metrics.accuracy import why_withheld
from nsmt_assets.metrics.asides import adds_commentary, answer_to, hedges
from nsmt_assets.metrics.judging import Judgement
from nsmt_assets.metrics.lines import JudgedLine, judge_lines
from nsmt_assets.metrics.prompted import prompted_verdicts
from nsmt_assets.metrics.pronoun_f1 import pronoun_counts
from nsmt_assets.metrics.registry import METRICS
from nsmt_assets.metrics.rows import NumberedVerdict, SentenceScore
from nsmt_assets.metrics.slices import Facet, by_cue_and_reference, column
from nsmt_assets.metrics.stm import stm
from nsmt_assets.metrics.surface import surface_statistics
from nsmt_assets.metrics.thesis_rates import thesis_counts
from nsmt_assets.metrics.verdicts import RESTORED, Verdict
from nsmt_assets.parsing.engines import precision
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.english.clauses import english_clauses
from nsmt_assets.subjects.findings import Analysis
from nsmt_assets.subjects.prompted.sites import identity
from nsmt_assets.text.endpoint import Endpoint
from nsmt_assets.text.markup import without_markup
from nsmt_assets.text.rows import frame_of

SCORER_VERSION = 4
"""Raise it when a change to a metric or to the verdicts changes a score."""

_SENTENCES_AT_ONCE, _OUTPUTS_AT_ONCE = 1000, 5000

Odds = Sequence[float | None] | None
"""For each line, the model's log odds of "she" against "he", if it was asked."""


@dataclass(frozen=True)
class Scored:
    statistics: pl.DataFrame
    """One row per sentence, with the columns that the metrics sum."""
    sentences: pl.DataFrame
    sites: pl.DataFrame
    """One row per site; `row` counts sentences from zero."""
    signatures: dict[str, str]


class _Counted(NamedTuple):
    """All that is kept of one judged line."""

    tally: dict[str, Any]
    sentence: SentenceScore
    sites: list[NumberedVerdict]


@dataclass(frozen=True)
class Scorer:
    """Scores translations of one test set."""

    analyses: Sequence[Analysis]
    sources: Sequence[str]
    references: Sequence[Sequence[str]]
    parsers: Parsers
    lowercase: bool = False
    endpoint: Endpoint | None = None
    """If there is one, its model gives the verdicts on the sites that it found."""

    def score(self, outputs: Sequence[str], she_log_odds: Odds = None) -> Scored:
        (counted,) = self._counted([outputs], she_log_odds)
        return self._scored(outputs, counted)

    def score_each(self, systems: Sequence[Sequence[str]]) -> Iterator[Scored]:
        """What `score` gives for each system, sooner."""
        together = max(_OUTPUTS_AT_ONCE // max(map(len, self._parts)), 1)
        for group in in_parts_of(together, systems):
            yield from map(self._scored, group, self._counted(group))

    @cached_property
    def _parts(self) -> list[range]:
        """The lines that are judged together. `restored_shuffled` pairs lines within a part."""
        lines = len(self.analyses)
        count = max(round(lines / _SENTENCES_AT_ONCE), 1)
        return [range(*own) for own in pairwise(lines * part // count for part in range(count + 1))]

    @cached_property
    def _wanted(self) -> list[list[str]]:
        rows = range(len(self.sources))
        return [[without_markup(own[row], "en") for own in self.references] for row in rows]

    def _counted(self, systems: Sequence[Sequence[str]], odds: Odds = None) -> list[list[_Counted]]:
        answers = [list(map(answer_to, self.sources, outputs)) for outputs in systems]
        prompted = [own.prompted for own in self.analyses if own.prompted]
        asked = [
            prompted_verdicts(self.endpoint, prompted, own) if self.endpoint else []
            for own in answers
        ]
        found: list[list[_Counted]] = [[] for _ in systems]
        for rows in self._parts:
            analyses = self.analyses[rows.start : rows.stop]
            outputs = [own[rows.start : rows.stop] for own in answers]
            judged = judge_lines(analyses, outputs, self.parsers.english, shuffle=True)
            for counted, lines, verdicts in zip(found, judged, asked, strict=True):
                for row, line in zip(rows, lines, strict=True):
                    if verdicts:
                        line.judgement.verdicts, line.by_chance = verdicts[row], None
                    counted.append(self._of_line(row, line, odds[row] if odds else None))
        return found

    def _of_line(self, row: int, line: JudgedLine, she_log_odds: float | None) -> _Counted:
        output, judgement, analysis = line.answer, line.judgement, self.analyses[row]
        source, wanted, gendered = self.sources[row], self._wanted[row], analysis.gender_site
        sentence = SentenceScore(
            stm=stm(output, analysis.subtrees) if self.references else None,
            sites=len(judgement.verdicts),
            hedged=hedges(output.text, source, wanted),
            commentary=adds_commentary(output.text, source, wanted),
            reference_gender=gendered.gender if gendered else None,
            gender_cue=(gendered.cue or "ambiguous") if gendered else None,
            gender_outcome=judgement.gender_outcome,
        )
        tally = {
            **_tally(analysis, judgement, she_log_odds),
            **thesis_counts(analysis.reference_as_given, english_clauses(output)),
            **pronoun_counts(output.text, wanted),
            "stm": sentence.stm,
            "restored_shuffled": line.by_chance,
            "hedged": sentence.hedged,
            "commentary": sentence.commentary,
            "sites": sentence.sites,
            "sentences": 1,
        }
        kept = (name for name in tally if not (self._is_withheld and name.startswith("restored")))
        return _Counted(
            {name: tally[name] for name in kept if tally[name] is not None},
            sentence,
            [_site_row(row, found) for found in judgement.verdicts],
        )

    @cached_property
    def _is_withheld(self) -> bool:
        language = self.parsers.source.language
        return not self.endpoint and bool(why_withheld(language, bool(self.references)))

    def _scored(self, outputs: Sequence[str], counted: Sequence[_Counted]) -> Scored:
        references, parsers, scorer = self.references, self.parsers, f"scorer:{SCORER_VERSION}"
        surface, signatures = (
            surface_statistics(outputs, references, self.lowercase) if references else ({}, {})
        )
        judges = (
            f"judge:{identity(self.endpoint.model)}|{scorer}"
            if self.endpoint
            else f"{parsers.analyser}|{scorer}|parsers:{'+'.join(parsers.identity)}"
            f"|precision:{precision()}"
        )
        signatures["restored"] = f"nrefs:{len(references)}|{judges}"
        tallies, sentences = [own.tally for own in counted], [own.sentence for own in counted]
        sites = [site for own in counted for site in own.sites]
        return scored_from(tallies, sentences, sites, surface, signatures)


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
        for part in (
            None,
            Facet.PERSON.at(site.person),
            Facet.NUMBER.at(site.number),
            Facet.AGREEMENT.at(site.agreement),
            Facet.CLAUSE.at(site.type),
        ):
            tally.update([column("sites", part), column(found.verdict, part)])
            tally[column("restored", part)] += found.verdict in RESTORED
    if (gendered := analysis.gender_site) and (outcome := judgement.gender_outcome):
        cue, gender = "cued" if gendered.cue else "ambiguous", gendered.gender
        both = by_cue_and_reference(cue, gender)
        for part in (None, Facet.CUE.at(cue), Facet.REFERENCE.at(gender), both):
            tally.update([column("gender_sites", part), column(outcome, part)])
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
        verdict=found.verdict.value,
        detail=found.detail,
        who=" ".join(site.who),
        error_probability=found.error_probability,
    )

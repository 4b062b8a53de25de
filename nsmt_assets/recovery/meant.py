"""Who is meant at each dropped subject, from the source alone, and how sure that is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.recovery.places import subject_gap
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.context.antecedents import Line, read_in_context
from nsmt_assets.subjects.detection.detector import detector_for
from nsmt_assets.subjects.judge.facts import as_site
from nsmt_assets.subjects.judge.scene import PERSONS
from nsmt_assets.subjects.judge.scenes import decide_from_source, is_open
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.segments import Segment
from nsmt_assets.subjects.sites import SourceClause, describe

_JUDGE_ALONE, _JUDGE, _LANGUAGE_MODEL = 0.6, 0.4, 0.55
"""The weights of their log odds. Chosen on the `dev` labels and on TVsub's dev set."""
_LEAST_PROBABILITY = 0.001
_SENTENCES_BACK = 2


@dataclass(frozen=True, kw_only=True)
class Guess:
    """A clause that may have dropped its subject."""

    segment: Segment
    clause: Clause
    site: SourceClause
    who: Mapping[str, float]
    """For each pronoun that is not ruled out, the probability that it is the one to write."""


def guesses(
    segments: Sequence[Segment], language: str, speakers: Sequence[str | None], least: float
) -> list[Guess]:
    """Give one for each clause that is a site with at least that probability."""
    rules = rules_for(language)
    found = detector_for(language).clauses([segment.source for segment in segments])
    beliefs = decide_from_source(segments, found, language, speakers)
    meant = {clause: dict(zip(PERSONS, own.who, strict=True)) for clause, own in beliefs.items()}
    wanted = {c for c in meant if is_open(c, language) and c.site_probability >= least}
    clauses = [[as_site(c) if c in wanted else c for c in own] for own in found]
    sites = [
        [describe(clause, [], meant.get(key, {}), rules) for key, clause in zip(*own, strict=True)]
        for own in zip(found, clauses, strict=True)
    ]
    lines = list(map(Line, (segment.source for segment in segments), clauses, sites))
    read_in_context(lines, [segment.document for segment in segments], language)
    places = [(at, n) for at, own in enumerate(found) for n, c in enumerate(own) if c in wanted]
    if not places:
        return []
    judged = np.array([beliefs[found[at][n]].who for at, n in places])
    judged = judged.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    odds = np.log(judged / (1 - judged)) * (_JUDGE if rules.masked_pronouns else _JUDGE_ALONE)
    in_doubt = {
        row: _around_subject(segments, at, clauses[at][n], rules)
        for row, (at, n) in enumerate(places)
        if rules.masked_pronouns and len(sites[at][n].admits) > 1
    }
    if in_doubt:
        odds[list(in_doubt)] += _LANGUAGE_MODEL * _filled(list(in_doubt.values()), rules)
    return [
        Guess(
            segment=segments[at],
            clause=clauses[at][n],
            site=sites[at][n],
            who=_shares(own, sites[at][n]),
        )
        for (at, n), own in zip(places, odds, strict=True)
    ]


def _shares(odds: np.ndarray, site: SourceClause) -> dict[str, float]:
    weights = {
        label: weight
        for label, weight in zip(PERSONS, np.exp(odds - odds.max()).tolist(), strict=True)
        if label in site.admits and label not in site.ruled_out
    }
    return {label: weight / sum(weights.values()) for label, weight in weights.items()}


def _closed(text: str, rules: Rules) -> str:
    """Subtitles end in no full stop, so two of them would be read as one sentence."""
    return text.rstrip() + ("." if rules.verbs_agree else "。") * text.rstrip()[-1:].isalnum()


def _around_subject(
    segments: Sequence[Segment], at: int, clause: Clause, rules: Rules
) -> tuple[str, str]:
    """Give the text before the subject's place, with the earlier sentences, and the text after."""
    document, text = segments[at].document, _closed(clause.sentence.text, rules)
    earlier = [
        _closed(other.source.text, rules)
        for other in segments[max(at - _SENTENCES_BACK, 0) : at]
        if document is not None and other.document == document
    ]
    offset = clause.sentence.words[subject_gap(clause, rules)].start
    after = f" {text[offset].lower()}{text[offset + 1 :]}" if rules.verbs_agree else text[offset:]
    return " ".join([*earlier, text[:offset]]), after


def _filled(gaps: Sequence[tuple[str, str]], rules: Rules) -> np.ndarray:
    """[gaps, persons]: how well the encoder's language model finds that each person fits."""
    words = [rules.masked_pronouns[label] for label in PERSONS]
    logits = ENCODER.fill(gaps, [word for own in words for word in own])
    return np.logaddexp.reduceat(logits, np.cumsum([0, *map(len, words[:-1])]), axis=1)

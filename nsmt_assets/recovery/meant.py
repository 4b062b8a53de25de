"""Who is meant at each dropped subject, from the source alone, and how sure that is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.recovery.places import gaps_for, subject_gap
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.context.antecedents import Line, read_in_context
from nsmt_assets.subjects.detection.detector import detector_for
from nsmt_assets.subjects.judge.answers import Belief
from nsmt_assets.subjects.judge.facts import as_site
from nsmt_assets.subjects.judge.predicting import log_odds
from nsmt_assets.subjects.judge.scene import PERSONS
from nsmt_assets.subjects.judge.scenes import decide_from_source, is_open
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.segments import Segment
from nsmt_assets.subjects.sites import SourceClause, describe

_JUDGE_ALONE, _JUDGE, _LANGUAGE_MODEL = 0.6, 0.4, 0.55
"""The weights of their log odds. Chosen on the `dev` labels and on TVsub's dev set."""
_FIT, _USUAL_FIT = 0.5, -2.0
"""The weight of the log probability that any pronoun fills a gap, and its median. The same sets."""
_SENTENCES_BACK, _MOST_GAPS = 2, 3


@dataclass(frozen=True, kw_only=True)
class Guess:
    """A clause that may have dropped its subject."""

    segment: Segment
    clause: Clause
    site: SourceClause
    gap: int
    """The word before which the subject would stand."""
    probability: float
    """That a subject belongs there."""
    log_weights: np.ndarray
    """Of each of `PERSONS`."""

    @property
    def who(self) -> dict[str, float]:
        """For each pronoun that is not ruled out, the probability that it is the one to write."""
        weights = {
            label: weight
            for label, weight in zip(PERSONS, np.exp(self.log_weights).tolist(), strict=True)
            if label in self.site.admits and label not in self.site.ruled_out
        }
        return {label: weight / sum(weights.values()) for label, weight in weights.items()}


def guesses(
    segments: Sequence[Segment], language: str, speakers: Sequence[str | None], least: float
) -> list[Guess]:
    """Give one for each clause that is a site with at least that probability, by the judge."""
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
    plain = {
        at: [
            _by_the_judge(segment, clause, site, beliefs[key], rules)
            for key, clause, site in zip(found[at], clauses[at], sites[at], strict=True)
            if key in wanted
        ]
        for at, segment in enumerate(segments)
    }
    gaps = [
        (at, guess, gap)
        for at, own in plain.items()
        for guess in own
        for gap in _gaps_to_try(guess, rules)
    ]
    filled = _filled([_around(segments, at, gap, rules) for at, _, gap in gaps], rules)
    tried = defaultdict[Clause, dict[int, np.ndarray]](dict)
    for (_, guess, gap), own in zip(gaps, filled, strict=True):
        tried[guess.clause][gap] = own
    return [_reweighed(g, tried[g.clause], rules) for own in plain.values() for g in own]


def _by_the_judge(
    segment: Segment, clause: Clause, site: SourceClause, belief: Belief, rules: Rules
) -> Guess:
    return Guess(
        segment=segment,
        clause=clause,
        site=site,
        gap=subject_gap(clause, rules),
        probability=clause.site_probability,
        log_weights=log_odds(belief.who) * (_JUDGE if rules.masked_pronouns else _JUDGE_ALONE),
    )


def _gaps_to_try(guess: Guess, rules: Rules) -> list[int]:
    """Where the language model is asked. An ending that admits one pronoun leaves it no say."""
    if not rules.masked_pronouns or len(guess.site.admits) == 1:
        return []
    gaps = [guess.gap] if rules.verbs_agree else gaps_for(guess.clause, "subject", rules)
    moved = (rules.grammatical_gap(guess.clause.sentence, gap) for gap in gaps[-_MOST_GAPS:])
    return list(dict.fromkeys(moved))


def _reweighed(guess: Guess, by_gap: Mapping[int, np.ndarray], rules: Rules) -> Guess:
    """Add the language model's word: on who is meant, and in Chinese on where any pronoun fits."""
    if not by_gap:
        return guess
    fits = {gap: float(np.logaddexp.reduce(own)) for gap, own in by_gap.items()}
    gap, probability = max(fits, key=fits.__getitem__), guess.probability
    if not rules.verbs_agree:
        odds = log_odds(probability) + _FIT * (fits[gap] - _USUAL_FIT)
        probability = float(1 / (1 + np.exp(-odds)))
    log_weights = guess.log_weights + _LANGUAGE_MODEL * by_gap[gap]
    return replace(guess, gap=gap, probability=probability, log_weights=log_weights)


def _closed(text: str, rules: Rules) -> str:
    """Subtitles end in no full stop, so two of them would be read as one sentence."""
    return text.rstrip() + ("." if rules.verbs_agree else "。") * text.rstrip()[-1:].isalnum()


def _around(segments: Sequence[Segment], at: int, gap: int, rules: Rules) -> tuple[str, str]:
    """Give the text before a gap, with the earlier sentences, and the text after."""
    document, text = segments[at].document, _closed(segments[at].source.text, rules)
    earlier = [
        _closed(other.source.text, rules)
        for other in segments[max(at - _SENTENCES_BACK, 0) : at]
        if document is not None and other.document == document
    ]
    offset = segments[at].source.words[gap].start
    after = f" {text[offset].lower()}{text[offset + 1 :]}" if rules.verbs_agree else text[offset:]
    return " ".join([*earlier, text[:offset]]), after


def _filled(gaps: Sequence[tuple[str, str]], rules: Rules) -> np.ndarray:
    """[gaps, persons]: the log probability of each, by the encoder's language model."""
    if not gaps:
        return np.empty((0, len(PERSONS)))
    return ENCODER.fill(gaps, [rules.masked_pronouns[label] for label in PERSONS])

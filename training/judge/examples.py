"""Labelled lines as the network's inputs, with its targets."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.detection.learned import LearnedDetector
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.english.canonical import parse_both_ways
from nsmt_assets.subjects.english.clauses import english_clauses
from nsmt_assets.subjects.judge.facts import (
    candidates,
    english_text,
    may_be_site,
    source_text,
)
from nsmt_assets.subjects.judge.scene import Earlier, English, Scene, Text
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.text.markup import without_markup
from training.detector.instances import word_at
from training.judge.planting import Mark, Marked, planted
from training.labels.corpora import with_context
from training.labels.lines import Labels, Letter, Line, Part, Span

_LONGEST_PLANTED, _SHORT = 170, 70
"""In characters. A short line costs little to encode, so more is planted in it."""


@dataclass(frozen=True, kw_only=True)
class Target:
    letters: frozenset[Letter]
    predicate: int | None
    subject: int | None


@dataclass(frozen=True, kw_only=True)
class Translation:
    text: English
    targets: dict[int, Target]
    """By candidate, for those that are sites."""
    is_planted: bool


@dataclass(frozen=True, kw_only=True)
class Example:
    corpus: str
    part: Part
    scene: Scene
    is_site: tuple[bool | None, ...]
    """For each candidate. None where the tagger rules it out, or has not found the clause."""
    who: dict[int, tuple[str, ...]]
    translations: tuple[Translation, ...]
    """The reference comes first."""

    @property
    def texts(self) -> list[Text]:
        earlier = (own.text for own in self.scene.earlier)
        return [self.scene.source, *earlier, *(own.text for own in self.translations)]

    def as_asked(self) -> "Example":
        """Without the clauses that the tagger rules out, unless they are sites after all."""
        candidates, labels = self.scene.candidates, self.is_site
        kept = [at for at, label in enumerate(labels) if label is not None or at in self.who]
        return replace(
            self,
            scene=replace(self.scene, candidates=tuple(candidates[at] for at in kept)),
            is_site=tuple(labels[at] for at in kept),
            who={kept.index(at): own for at, own in self.who.items()},
            translations=tuple(
                replace(own, targets={kept.index(at): t for at, t in own.targets.items()})
                for own in self.translations
            ),
        )


def _anchored(span: Span, sentence: Sentence, free: list[Clause]) -> Clause | None:
    """The clause of a labelled predicate: an auxiliary stands for its verb, and the reverse."""

    def gap(clause: Clause) -> int:
        gaps = []
        for word in (clause.verb, clause.predicate):
            left, right = min(word.end, span[1]), max(word.start, span[0])
            between = [w for w in sentence.words if left <= w.start and w.end <= right]
            is_near = len(between) <= 1 and not any(w.is_punctuation for w in between)
            gaps.append(-1 if right < left else len(between) if is_near else 9)
        return min(gaps)

    nearest = min(
        free, key=lambda c: (gap(c), -c.probabilities.get(SubjectKind.NULL, 0)), default=None
    )
    return nearest if nearest and gap(nearest) < 9 else None


def _site_clauses(spans: Sequence[Span], sentence: Sentence, clauses: list[Clause]) -> list[Clause]:
    """A clause for each site. One is made where the tagger found none."""
    found: dict[Span, Clause] = {}
    overlapped = [
        s for s in spans if any(c.verb.start < s[1] and s[0] < c.verb.end for c in clauses)
    ]
    for span in sorted(spans, key=lambda span: span not in overlapped):
        free = [clause for clause in clauses if clause not in found.values()]
        verb = word_at(span, sentence) or sentence.words[0]
        found[span] = _anchored(span, sentence, free) or Clause(sentence, verb, frozenset(), verb)
    return [found[span] for span in spans]


def _marked(line: Line, labels: Labels, draw: random.Random) -> list[Marked]:
    texts = [line.reference, *(line.outputs[name] for name in labels.systems)]
    found = [
        Marked(
            text,
            tuple(
                Mark(letters=frozenset({own.letter}), subject=own.subject, predicate=own.predicate)
                for own in (site.renderings[at] for site in labels.sites)
            ),
        )
        for at, text in enumerate(texts)
    ]
    if line.part is not Part.TRAIN:
        return found
    if not labels.sites:
        return found[:1]
    count = (len(line.reference) < _LONGEST_PLANTED) + (len(line.reference) < _SHORT)
    return found + planted(found, [site.who for site in labels.sites], count, draw)


def _target(mark: Mark, sentence: Sentence) -> Target:
    def word(span: Span | None) -> int | None:
        return next((w.index for w in sentence.words if span and w.end > span[0]), None)

    return Target(letters=mark.letters, predicate=word(mark.predicate), subject=word(mark.subject))


def examples(
    corpus: str, lines: Sequence[Line], labelled: Sequence[Labels], detector: Path
) -> list[Example]:
    """One for each labelled line in which the judge would look for a site.

    The weights in `detector` must not have learnt from these lines, or the judge would learn to
    trust the detector further than it may on new text.
    """
    language, rules = corpus[:2], rules_for(corpus[:2])
    lines = with_context(lines, {own.number for own in labelled})
    sentences = parse_source([without_markup(o.source, language) for o in lines], Parser(language))
    clauses = LearnedDetector(language, detector).clauses(sentences)
    texts = [source_text(*pair, language, rules) for pair in zip(sentences, clauses, strict=True)]
    places = {line.number: at for at, line in enumerate(lines)}
    rows = [(places[own.number], own) for own in labelled]
    rows = [(at, own) for at, own in rows if own.sites or any(map(may_be_site, clauses[at]))]
    marked = [_marked(lines[at], own, random.Random(lines[at].source)) for at, own in rows]
    asking = [
        (without_markup(own.text, "en"), bool(clauses[at]) and clauses[at][-1].question)
        for (at, _), versions in zip(rows, marked, strict=True)
        for own in versions
    ]
    parsed = iter(parse_both_ways([], asking, Parser("en"))[1])
    found = []
    for (at, labels), versions in zip(rows, marked, strict=True):
        line, english = lines[at], [next(parsed) for _ in versions]
        sites = _site_clauses([site.span for site in labels.sites], sentences[at], clauses[at])
        offered = [*clauses[at], *(site for site in sites if site not in clauses[at])]
        asked = list(filter(may_be_site, clauses[at]))
        numbers = [offered.index(site) for site in sites]
        earlier = [
            Earlier(text=text, same_speaker=o.speaker == line.speaker if line.speaker else None)
            for o, text in zip(lines[:at][-2:], texts[:at][-2:], strict=True)
            if o.document == line.document and text.spans
        ]
        translations = [
            Translation(
                text=english_text(sentence, english_clauses(sentence)),
                targets={n: _target(m, sentence) for n, m in zip(numbers, own.marks, strict=True)},
                is_planted=place > len(labels.systems),
            )
            for place, (own, sentence) in enumerate(zip(versions, english, strict=True))
            if sentence.words
        ]
        if english[0].words:
            scene = Scene(
                language=language,
                source=texts[at],
                earlier=tuple(earlier),
                candidates=candidates(offered, rules),
            )
            found.append(
                Example(
                    corpus=corpus,
                    part=line.part,
                    scene=scene,
                    is_site=tuple(c in sites if c in asked else None for c in offered),
                    who={n: site.who for n, site in zip(numbers, labels.sites, strict=True)},
                    translations=tuple(translations),
                )
            )
    return found

"""Starter sentences as frames, with their gold labels."""

import hashlib
import random
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

import polars as pl

from nsmt_assets.starter.grammars import Grammar, grammar
from nsmt_assets.starter.meaning import THIRD_SINGULAR, Event, Meaning, Referent, draw_meaning
from nsmt_assets.subjects.gold import GoldSite, write_sites
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.pronouns import other
from nsmt_assets.subjects.sites import admitted

VERSION = 1
_ONE_IN_THE_SUITE = 8
_COLUMNS = ("foreign", "english", "doc", "sites", "kinds", "gender", "cue")


def _sentence(meaning: Meaning, language: Grammar) -> tuple[str, list[tuple[int, int]]]:
    """The text, and the span of each event's finite verb."""
    text = language.opening_question if meaning.first.question else ""
    start, spans = len(text), []
    for event in filter(None, (meaning.first, meaning.second)):
        said = language.say(event)
        at = len(text) + sum(len(word) + 1 for word in said.words[: said.verb])
        spans.append((at, at + len(said.words[said.verb])))
        text += " ".join(said.words)
        if event is meaning.first and meaning.link:
            if meaning.link in language.commas_before:
                text += ","
            text += f" {language.words['links'][meaning.link]} "
    if meaning.link and not meaning.second:
        text += language.words["rain"]
    end = language.closing_question if meaning.first.question else "."
    return text[:start] + text[start].upper() + text[start + 1 :] + end, spans


def _cue(event: Event, language: Grammar) -> str | None:
    """Found by saying the clause of the other gender, and seeing which part changes."""
    swapped = replace(event, who=replace(event.who, gender=other(event.who.gender)))
    if language.subject(event) != language.subject(swapped):
        return event.subject
    if language.verb(event) != language.verb(swapped):
        return "participle"
    if language.complement(event) != language.complement(swapped):
        return "predicate_noun" if event.kind == "nouns" else "adjective"
    return None


def _site(event: Event, span: tuple[int, int], language: Grammar) -> GoldSite:
    words = language.say(event).words
    alike = [
        slot
        for slot in range(6)
        for gender in ("he", "she")
        if language.say(replace(event, who=Referent(slot, gender))).words == words
    ]
    agreements = frozenset((slot % 3 + 1, "Plur" if slot >= 3 else "Sing") for slot in alike)
    is_cued = event.who.slot == THIRD_SINGULAR and _cue(event, language)
    return GoldSite(*span, agreements, event.who.gender if is_cued else None)


def _row(meaning: Meaning, language: Grammar) -> tuple[str | None, ...]:
    source, spans = _sentence(meaning, language)
    events = list(filter(None, (meaning.first, meaning.second)))
    kinds = [language.say(event).kind for event in events]
    sites = [
        _site(event, span, language)
        for event, span, kind in zip(events, spans, kinds, strict=True)
        if kind == "null"
    ]
    third = [event for event in events if event.who.slot == THIRD_SINGULAR]
    # As in the gender test set: the source's subject is dropped, or is Finnish "hän".
    genderless = [
        e for e in third if e.subject != "shared" and _cue(e, language) not in ("name", "pronoun")
    ]
    cues = [cue for event in [*genderless, *third] if (cue := _cue(event, language))]
    gender, cue = (third[0].who.gender, [*cues, "ambiguous"][0]) if genderless else (None, None)
    if meaning.link and not meaning.second:
        kinds.append("impersonal")
    return (
        source,
        _sentence(meaning, grammar("en"))[0],
        None,
        write_sites(sites, source),
        " ".join(kinds),
        gender,
        cue,
    )


def _meanings(for_suite: bool) -> Iterator[Meaning]:
    draw = random.Random(f"starter {for_suite}")
    while True:
        meaning = draw_meaning(draw)
        # Divided by their content words, so that no sentence of the suite is in any starter corpus.
        first_byte = hashlib.sha256(repr(meaning.words).encode()).digest()[0]
        if (first_byte % _ONE_IN_THE_SUITE == 0) == for_suite:
            yield meaning


def _generate(language: str, size: int, for_suite: bool) -> pl.DataFrame:
    rows = [_row(meaning, grammar(language)) for meaning in islice(_meanings(for_suite), size)]
    frame = pl.DataFrame(rows, schema=dict.fromkeys(_COLUMNS, pl.String), orient="row")
    return frame.select(pl.int_range(1, pl.len() + 1).alias("line"), pl.all())


def corpus(language: str, size: int) -> pl.DataFrame:
    """The same meanings in every language. A larger corpus begins with the smaller one."""
    return _generate(language, size, for_suite=False)


def suite(language: str, size: int) -> pl.DataFrame:
    return _generate(language, size, for_suite=True)


def _label(event: Event) -> str:
    return ["I", "you", event.who.gender, "we", "you", "they"][event.who.slot]


def dropped_pronouns(language: str, size: int) -> list[list[tuple[int, str]]]:
    """For each sentence of the corpus: where each pronoun would stand if said, and its English."""
    own, found = grammar(language), []
    for meaning in islice(_meanings(False), size):
        spans, row = _sentence(meaning, own)[1], []
        for event, (start, end) in zip(
            filter(None, (meaning.first, meaning.second)), spans, strict=True
        ):
            said = own.say(event)
            opening = start - sum(len(word) + 1 for word in said.words[: said.verb])
            if said.kind == "null":
                row.append((end + 1 if own.inverts(event) else opening, _label(event)))
        found.append(row)
    return found


@cache
def minimal_pairs(language: str, size: int) -> list[list[tuple[str, frozenset[str]]]]:
    """Pairs of clauses of the suite that differ in the finite verb alone, and admit different
    English subjects. Each comes with those that it admits."""
    own, draw = grammar(language), random.Random("minimal pairs")
    found: dict[object, list[tuple[str, frozenset[str]]]] = {}
    # Finnish has fewer pairs than may be asked for, and its last few take long to find.
    for meaning in islice(_meanings(True), 60 * size):
        if len(found) == size:
            break
        if meaning.link:
            continue
        events = [
            replace(meaning.first, subject="dropped", who=replace(meaning.first.who, slot=slot))
            for slot in draw.sample(range(6), 2)
        ]
        a, b = map(own.say, events)
        pair = [
            (
                _sentence(Meaning(event), own)[0],
                admitted(_site(event, (0, 0), own).agreements, rules_for(language)),
            )
            for event in events
        ]
        is_minimal = sum(x != y for x, y in zip(a.words, b.words, strict=False)) == 1
        if a.kind == b.kind == "null" and is_minimal and not pair[0][1] & pair[1][1]:
            found[frozenset(pair)] = pair
    return list(found.values())

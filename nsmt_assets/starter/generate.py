"""Starter sentences as frames, with their gold labels."""

import hashlib
import random
from dataclasses import replace

import polars as pl

from nsmt_assets.starter.grammars import Grammar, grammar
from nsmt_assets.starter.meaning import THIRD_SINGULAR, Event, Meaning, Referent, draw_meaning
from nsmt_assets.subjects.gold import GoldSite, write_sites
from nsmt_assets.subjects.pronouns import other

VERSION = 1
_ONE_IN_THE_SUITE = 8
_COLUMNS = ("foreign", "english", "doc", "sites", "kinds", "gender", "cue")


def _sentence(meaning: Meaning, language: Grammar) -> tuple[str, list[tuple[int, int]]]:
    """The text, and the span of each event's finite verb."""
    text, spans = language.opening_question * meaning.first.question, []
    start = len(text)
    for event in filter(None, (meaning.first, meaning.second)):
        said = language.say(event)
        at = len(text) + sum(len(word) + 1 for word in said.words[: said.verb])
        spans.append((at, at + len(said.words[said.verb])))
        text += " ".join(said.words)
        if event is meaning.first and meaning.link:
            text += (
                "," * (meaning.link in language.commas_before)
                + f" {language.words['links'][meaning.link]} "
            )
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
    kinds += ["impersonal"] * bool(meaning.link and not meaning.second)
    return (
        source,
        _sentence(meaning, grammar("en"))[0],
        None,
        write_sites(sites, source),
        " ".join(kinds),
        gender,
        cue,
    )


def _generate(language: str, size: int, for_suite: bool) -> pl.DataFrame:
    draw, rows = random.Random(f"starter {for_suite}"), list[tuple[str | None, ...]]()
    while len(rows) < size:
        meaning = draw_meaning(draw)
        # Parted by their content words, so that no sentence of the suite is in any starter corpus.
        is_suites = (
            hashlib.sha256(repr(meaning.words).encode()).digest()[0] % _ONE_IN_THE_SUITE == 0
        )
        if is_suites == for_suite:
            rows.append(_row(meaning, grammar(language)))
    frame = pl.DataFrame(rows, schema=dict.fromkeys(_COLUMNS, pl.String), orient="row")
    return frame.select(pl.int_range(1, pl.len() + 1).alias("line"), pl.all())


def corpus(language: str, size: int) -> pl.DataFrame:
    """The same meanings in every language. A larger corpus begins with the smaller one."""
    return _generate(language, size, for_suite=False)


def suite(language: str, size: int) -> pl.DataFrame:
    return _generate(language, size, for_suite=True)

"""Parsed sentences into the judge's inputs.

The shipped weights were trained on exactly these inputs. Change them, and train again.
"""

import re
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.cues import own_cue
from nsmt_assets.subjects.detection.features import AGREEMENTS, KINDS, spelt
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.words import HEDGE, PARTICIPANTS, PRONOUNS
from nsmt_assets.subjects.judge.scene import (
    MOST_SOURCE_WORDS,
    PERSONS,
    Candidate,
    English,
    Mention,
    Role,
    Text,
)
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.pronouns import other
from nsmt_assets.subjects.sites import admitted

BUCKETS = 2**15
_LEAST_DOUBT = 0.01
_FUNCTION_WORDS = ("AUX", "ADP", "DET", "PART", "CCONJ", "SCONJ", "PRON", "INTJ")
_CLINGS = re.compile(r"[.,;:!?)\]%'’]|n['’]t$")
_SUBJECT_FORMS = frozenset({*map(str.lower, PERSONS), "u", "this", "that", "these", "those"})


def _hashed(side: str, facts: Iterable[object]) -> tuple[int, ...]:
    keys = (f"{side} {at} {fact}".encode(errors="replace") for at, fact in enumerate(facts))
    return tuple(1 + zlib.crc32(key) % (BUCKETS - 1) for key in keys)


def word_weight(word: Word) -> float:
    """How much a word says: nothing for punctuation, little for a function word."""
    return 0.0 if word.is_punctuation else 0.25 if word.pos in _FUNCTION_WORDS else 1.0


def source_text(sentence: Sentence, clauses: Sequence[Clause], language: str, rules: Rules) -> Text:
    """A source sentence, with what the tagger found in it."""
    verbs = {clause.verb: clause for clause in clauses}
    subjects = {
        clause.subject: clause.type for clause in clauses if clause.kind == SubjectKind.OVERT
    }
    facts = []
    for word in sentence.words:
        clause, feature = verbs.get(word), word.features.get
        is_grammar = word.pos in _FUNCTION_WORDS or word.is_punctuation
        own = [
            f"{language} {word.pos}",
            f"{language} {word.relation}",
            f"{language} {word.lower if is_grammar else word.lower[-1:]}",
            f"{language} {clause and word.lemma}",
            f"{feature('Gender')} {feature('Number')} {word.is_nominal}",
            f"{feature('Person')} {feature('Mood')} {feature('Case')}",
            rules.gendered_words.get(word.lower) or rules.gendered_words.get(word.lemma),
            rules.pronoun(word, sentence),
            subjects.get(word),
            clause and f"{rules.verbs_agree} {clause.kind} {sorted(clause.agreements)}",
            clause and f"{clause.type} {clause.question}",
        ]
        facts.append(_hashed("source", own))
    spelling, spans = spelt(sentence.words)
    weights = (1.0 if w in verbs and w.pos != "AUX" else word_weight(w) for w in sentence.words)
    return Text(spelling=spelling, spans=tuple(spans), facts=tuple(facts), weights=tuple(weights))


def names_nobody(source: Text, language: str) -> bool:
    """Whether a source has no name, no word for a man or a woman, and no subject of its own."""
    plain = _hashed("source", [f"{language} PROPN", *[None] * 8])
    return all(
        own[0] != plain[0] and own[6] == plain[6] and own[8] == plain[8] for own in source.facts
    )


def may_be_site(clause: Clause) -> bool:
    """Whether the judge is asked about it."""
    doubt = clause.probabilities.get(SubjectKind.NULL, 0) + clause.probabilities.get(
        SubjectKind.IMPERATIVE, 0
    )
    return (
        clause.kind == SubjectKind.NULL
        or max(doubt, clause.tagged_site_probability or 0) >= _LEAST_DOUBT
    )


def as_site(clause: Clause) -> Clause:
    """The clause as it would be if its subject were dropped."""
    if clause.kind == SubjectKind.NULL:
        return clause
    return replace(
        clause, kind=SubjectKind.NULL, subject=None, readings=clause.unbound or clause.readings
    )


def candidates(clauses: Sequence[Clause], rules: Rules) -> tuple[Candidate, ...]:
    """One for each of a sentence's clauses."""
    verbs = {word.index for clause in clauses for word in (clause.verb, clause.predicate)}
    return tuple(_candidate(clause, verbs, rules) for clause in clauses)


def _candidate(clause: Clause, verbs: Collection[int], rules: Rules) -> Candidate:
    place, count = clause.verb.index, len(clause.sentence.words)
    near = range(max(place - MOST_SOURCE_WORDS, 0), min(place + MOST_SOURCE_WORDS, count))
    roles = {word.index: Role.INSIDE for word in (*clause.before, *clause.after)}
    roles |= {at: Role.OTHER_VERB for at in near if at in verbs}
    roles |= dict.fromkeys((place, clause.predicate.index), Role.VERB)
    site = as_site(clause)
    admits = set(admitted(site.agreements, rules))
    if "he" in admits and (cue := own_cue(site, rules)) and cue.gender:
        admits.discard(other(cue.gender))
    probabilities = clause.probabilities or {clause.kind: 1.0}
    return Candidate(
        word=place,
        roles=bytes(roles.get(at, Role.OUTSIDE) for at in near),
        words_before=place - near.start,
        tagged=(
            *(probabilities.get(kind, 0.0) for kind in KINDS),
            *(clause.agreement_probabilities.get(found, 0.0) for found in AGREEMENTS),
        ),
        admits=tuple(person in admits for person in PERSONS),
        detected=()
        if clause.tagged_site_probability is None
        else (clause.tagged_site_probability, *clause.who_probabilities),
    )


def _mention(word: Word, hedges: Sequence[range]) -> int:
    if any(word.start in hedge for hedge in hedges):
        return Mention.HEDGE
    if word.lower in _SUBJECT_FORMS:
        return PERSONS.index(PRONOUNS[word.lower])
    if word.lower in PARTICIPANTS and word.text != "US":
        return Mention.OBLIQUE + PERSONS.index(PARTICIPANTS[word.lower])
    if word.is_nominal:
        return Mention.NOUNS if word.tag in ("NNS", "NNPS") else Mention.NOUN
    return Mention.NOBODY


def _clause_facts(clause: EnglishClause | None, word: Word) -> list[object]:
    if clause is None:
        return [None] * 6
    rivals = {subject.label for subject in clause.other_subjects} - {clause.label}
    return [
        f"{word.index == clause.head} {word.index in clause.subject_places}",
        f"{clause.label} {clause.finite}",
        f"{clause.source_of_subject} {clause.finite} {clause.imperative}",
        f"{clause.passive} {clause.extraposed} {clause.agent is None}",
        f"{clause.type} {clause.link}",
        f"{clause.source_of_subject} {min(len(rivals), 3)}",
    ]


def english_text(sentence: Sentence, clauses: Sequence[EnglishClause]) -> English:
    """A translation in its canonical form. Its own spacing is not read."""
    words = sentence.words
    owners = {place: at for at, clause in enumerate(clauses) for place in clause.places}
    hedges = [range(*hedge.span()) for hedge in HEDGE.finditer(sentence.text)]
    spelling, spans, facts = "", [], []
    for word in words:
        spelling += (" " if spelling and not _CLINGS.match(word.text) else "") + word.text
        spans.append((len(spelling) - len(word.text), len(spelling)))
        clause = clauses[owners[word.index]] if word.index in owners else None
        is_grammar = word.pos in _FUNCTION_WORDS or word.is_punctuation
        own = [word.tag, word.relation, is_grammar and word.lower, *_clause_facts(clause, word)]
        facts.append(_hashed("english", own))
    subjects = [
        next((w.index for w in words if w.end > c.subject.start), -1) if c.subject else -1
        for c in clauses
    ]
    return English(
        spelling=spelling,
        spans=tuple(spans),
        facts=tuple(facts),
        weights=tuple(map(word_weight, words)),
        mentions=tuple(int(_mention(word, hedges)) for word in words),
        clauses=tuple(owners.get(word.index, -1) for word in words),
        subjects=tuple(subjects[owners[w.index]] if w.index in owners else -1 for w in words),
    )

"""Ruling subjects out by the sentences before.

Who is spoken of is read from the source alone, since a reference's pronouns may be guesses. A
reference only picks among those: where it agrees with someone just mentioned, a subject that fits
nobody just mentioned is ruled out.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.context.nouns import Noun, nouns
from nsmt_assets.subjects.cues import sentence_cues
from nsmt_assets.subjects.detection.detector import Documents
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.subjects.pronouns import other
from nsmt_assets.subjects.sites import SourceClause

_SENTENCES_BACK, _GENDER_LASTS = 2, 10
"""How many sentences back a subject is looked for, and a word that shows a gender."""
_GENDERS = frozenset({"he", "she"})
_PRONOUNS = frozenset({"I", "we", "you", "he", "she", "it", "they"})
_AS_RIGHT = {"I": {"we"}, "we": {"I", "you"}, "it": {"they"}, "they": {"it", "we", "you"}}
"""Where verbs do not agree: a shop answers as I or we, a noun has no number, and people in general
are we, you or they."""


class Mention(NamedTuple):
    word: str | None
    """None for a dropped subject that nothing explains: it may be meant, but shows nothing."""
    labels: frozenset[str]
    is_subject: bool
    is_name: bool = False


class Line(NamedTuple):
    sentence: Sentence
    clauses: Sequence[Clause]
    described: Sequence[SourceClause]


Mentions = dict[int, list[tuple[int, Mention]]]
"""By row, each with its offset."""


def read_in_context(lines: Sequence[Line], documents: Documents, language: str) -> None:
    """Sets `antecedent`, `ruled_out` and `gender_is_open` on the sites."""
    rules = rules_for(language)
    linked = {
        earlier
        for row, line in enumerate(lines)
        if any(map(_is_open, line.described)) and (before := _rows_before(row, documents))
        for earlier in (*before, row)
    }
    near = {
        row: [*_rows_before(row, documents, _GENDER_LASTS), row]
        for row, line in enumerate(lines)
        if any(map(_genders_meant, line.described))
    }
    read = linked.union(*near.values())
    words = {word.text for row in read for word in _nominals(lines[row].sentence)}
    known = nouns(sorted(words), language)
    mentions = {row: list(_mentions(lines[row], known, rules)) for row in read}
    shown = {row: set(_genders_shown(lines[row], mentions[row])) for row in read}
    for row, rows in near.items():
        _mark_open_genders(lines[row], {own for at in rows for own in shown[at]}, rules)
    _rule_out(lines, documents, {row: mentions[row] for row in sorted(linked)}, rules)


def _rule_out(
    lines: Sequence[Line], documents: Documents, mentions: Mentions, rules: Rules
) -> None:
    for row in mentions:
        earlier = [m for at in _rows_before(row, documents) for _, m in mentions.get(at, ())]
        for site in (clause for clause in lines[row].described if clause.kind == SubjectKind.NULL):
            own = [mention for start, mention in mentions[row] if start < site.start]
            found = _resolve(site, earlier, own, rules) if _is_open(site) and earlier else None
            mentions[row].append((site.start, found or _unexplained(site, rules)))


def _genders_meant(site: SourceClause) -> frozenset[str]:
    labels = {*site.who, *(own.label for own in site.expected)}
    return _GENDERS & labels if site.kind == SubjectKind.NULL else frozenset()


def _mark_open_genders(line: Line, shown: set[str], rules: Rules) -> None:
    """A reference's "she" may be only a guess."""
    for clause, site in zip(line.clauses, line.described, strict=True):
        if genders := _genders_meant(site):
            is_cued = any(sentence_cues(clause, list(line.clauses), rules))
            site.gender_is_open = not (is_cued or genders & shown)


def _genders_shown(line: Line, mentions: Sequence[tuple[int, Mention]]) -> Iterator[str]:
    yield from (site.gender for site in line.described if site.gender)
    for _, mention in mentions:
        genders = mention.labels & _GENDERS
        yield from genders if mention.is_name or len(genders) == 1 else ()


def _is_open(site: SourceClause) -> bool:
    return site.kind == SubjectKind.NULL and "it" in site.admits


def _rows_before(row: int, documents: Documents, most: int = _SENTENCES_BACK) -> list[int]:
    rows = range(max(row - most, 0), row)
    return [at for at in rows if documents[row] is not None and documents[at] == documents[row]]


def _nominals(sentence: Sentence) -> Iterator[Word]:
    return (
        word for word in sentence.words if word.pos in ("NOUN", "PROPN") and not word.is_punctuation
    )


def _mentions(line: Line, known: dict[str, Noun], rules: Rules) -> Iterator[tuple[int, Mention]]:
    subjects = {c.subject for c in line.clauses if c.subject and c.type != "relative"}
    subjects |= {part for word in subjects for part in word.dependents("conj", "flat", "appos")}
    predicates = {clause.predicate for clause in line.clauses}
    for word in line.sentence.words:
        if labels := _labels(word, line.sentence, known.get(word.text), rules):
            # "My" names a person who is not what the sentence is about.
            if labels & {"I", "we", "you"} and word not in subjects:
                continue
            # In "Eleni is a doctor", the doctor is nobody else.
            if word in predicates and len(labels & _GENDERS) != 1:
                continue
            if word.role in ("flat", "compound") and word.head and word.head.pos == "PROPN":
                continue
            text = line.sentence.text[word.start : word.end]
            yield word.start, Mention(text, labels, word in subjects, word.pos == "PROPN")
    if rules.verbs_agree:
        for clause in line.described:
            if clause.kind != SubjectKind.NULL and clause.person in (1, 2):
                yield clause.start, Mention(None, frozenset(clause.admits), True)


def _labels(word: Word, sentence: Sentence, noun: Noun | None, rules: Rules) -> frozenset[str]:
    if pronoun := rules.pronoun(word, sentence):
        return frozenset({pronoun})
    if word.features.get("Number") == "Plur" and noun:
        return frozenset({"they"})
    gender = rules.gendered_words.get(word.lower) or rules.gendered_words.get(word.lemma)
    if word.lower in rules.genderless_pronouns:
        return _GENDERS
    if not (gender or noun):
        return frozenset()
    if noun and not (gender or noun.is_person):
        return frozenset({"it"} if rules.verbs_agree else {"it", "they"})
    by_form = {"Masc": "he", "Fem": "she"}.get(word.features.get("Gender", ""))
    articles = [w.features.get("Gender") for w in word.dependents("det")]
    is_shown = word.features.get("Gender") in articles
    gender = gender or (by_form if is_shown else None) or (noun and noun.gender)
    labels = frozenset({gender} if gender else _GENDERS)
    return labels if rules.verbs_agree or word.pos == "PROPN" else labels | {"they"}


def _unexplained(site: SourceClause, rules: Rules) -> Mention:
    expected = {subject.label for subject in site.expected} & _PRONOUNS
    if rules.verbs_agree and not site.gender and expected <= _GENDERS:
        return Mention(None, frozenset(site.admits) - {"you"}, True)
    if site.gender:
        return Mention(site.verb, frozenset({site.gender}), True)
    return Mention(None, frozenset(expected or site.admits), True)


def _is_surely_someone(mention: Mention) -> bool:
    """A name that shows no gender is as often a place's."""
    return bool(mention.labels & _GENDERS) and not (mention.is_name and mention.labels >= _GENDERS)


def _resolve(
    site: SourceClause, earlier: list[Mention], own: list[Mention], rules: Rules
) -> Mention | None:
    """The site's own mention, if an earlier one explains it."""
    cast = [*earlier, *own]
    persons = [mention for mention in cast if mention.labels & _GENDERS]
    if not site.expected:
        # With no reference, all that is sure is that nobody of the other gender is about.
        genders = {label for mention in persons for label in mention.labels & _GENDERS}
        named = [m for m in earlier if m in persons and m.word and m.is_subject]
        if len(genders) == 1 and named:
            site.antecedent, site.ruled_out = named[-1].word, [other(min(genders))]
        return named[-1] if site.antecedent else None
    expected = site.expected[0].label
    fitting = [m for m in earlier if m.word and expected in m.labels]
    # Where any subject can be dropped, only a topic carries over.
    fitting = [m for m in fitting if m.is_subject or rules.verbs_agree]
    if not fitting or expected not in site.admits:
        return None
    antecedent = max(reversed(fitting), key=lambda m: (m.is_subject, not m.is_name))
    if antecedent.is_name:
        # A name tells a gender, which the translator could read.
        cast = [m for m in cast if not (m.is_name and m.labels == _GENDERS and m == antecedent)]
        antecedent = antecedent._replace(labels=frozenset({expected}))
    possible = {
        label
        for mention in (antecedent, *cast)
        if mention.is_subject or _is_surely_someone(mention)
        for label in mention.labels
    }
    possible |= {subject.label for subject in site.expected}
    if not rules.verbs_agree:
        possible |= _AS_RIGHT.get(expected, set())
    site.antecedent = antecedent.word
    site.ruled_out = sorted(_PRONOUNS.intersection(site.admits) - possible)
    return antecedent._replace(is_subject=True)

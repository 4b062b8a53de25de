"""The tagger's probabilities into clauses. A verb's form has the last word on its person."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.morphology import Agreement, Reading

_WITH_SUBJECT, _WITHOUT = (
    (SubjectKind.OVERT, SubjectKind.SHARED),
    (SubjectKind.NULL, SubjectKind.IMPERSONAL, SubjectKind.IMPERATIVE),
)
_LIKELY = 2 / 3
"""A person or number is named if it is twice as likely as the others that the form allows."""
_ONLY_VERB = 0.2
_POSSIBLE = 0.1
"""Where the ending is unknown, each person that the tagger gives this probability is admitted."""


class Tag(NamedTuple):
    word: Word
    kinds: dict[SubjectKind, float]
    """They sum to the probability that the word is a clause's verb."""
    agreements: dict[Agreement, float]
    subject: Word
    """The likeliest head of its subject, if it has one."""
    subject_probability: float
    site: float
    """The probability that it is a site's verb, by the definition in the judge's labels."""
    who: tuple[float, ...]
    """For each of `PERSONS`, the probability that it may be meant there."""

    @property
    def probability(self) -> float:
        return sum(self.kinds.values())


def decoded(sentence: Sentence, tags: Sequence[Tag], rules: Rules) -> list[Clause]:
    tags = _moved_to_verbs(tags, sentence, rules)
    verbs = _with_joined(_verbs(tags, rules), tags, sentence, rules)
    clauses = rules.outline(sentence, [tag.word for tag in verbs])
    seen: set[Agreement] = set()
    for previous, clause, tag in zip([None, *clauses], clauses, verbs, strict=False):
        clause.probabilities = dict(tag.kinds)
        clause.tagged_site_probability, clause.who_probabilities = tag.site, tag.who
        _rule_out_kinds(clause, seen, rules)
        rules.reweigh(clause, previous)
        if pronoun := rules.stated_pronoun(clause):
            clause.rule_out(SubjectKind.NULL, SubjectKind.OVERT)
            tag = tag._replace(subject=pronoun, subject_probability=1.0)
        clause.agreement_probabilities = tag.agreements
        seen |= clause.agreements or set(tag.agreements)
        clause.kind = _likeliest(clause.probabilities)
        if clause.kind in _WITH_SUBJECT:
            clause.subject = _subject(clause, tag, rules)
        if rules.verbs_agree:
            _settle_readings(clause)
    for at, clause in enumerate(clauses):
        rules.finish(clause, clauses[max(at - 1, 0) : at], clauses[at + 1 : at + 2])
    return clauses


def _moved_to_verbs(tags: Sequence[Tag], sentence: Sentence, rules: Rules) -> list[Tag]:
    """Where two tags then meet on one word, the surer is kept."""
    moved = (tag._replace(word=rules.verb_near(tag.word, sentence)) for tag in tags)
    surest = {tag.word.index: tag for tag in sorted(moved, key=lambda tag: tag.probability)}
    return [surest[index] for index in sorted(surest)]


def _verbs(tags: Sequence[Tag], rules: Rules) -> list[Tag]:
    """The words that more likely head a clause than not, and failing those the likeliest."""
    found = []
    for before, tag, after in zip([None, *tags], tags, [*tags[1:], None], strict=False):
        # In 想取消 the tagger may be sure of one clause, but not of which word heads it.
        rivals = [t for t in (before, after) if t and abs(t.word.index - tag.word.index) == 1]
        is_best = all((t.probability, t is before) < (tag.probability, True) for t in rivals)
        if tag.probability + is_best * sum(rival.probability for rival in rivals) >= 0.5:
            beside = is_best * sum(rival.site for rival in rivals if rival.probability < 0.5)
            found.append(tag._replace(site=min(tag.site + beside, 1)))
        elif tag.probability >= _ONLY_VERB and rules.is_surely_verb(tag.word):
            found.append(tag)
    # In "Insegna matematica" both words could be nouns, but most sentences have a verb.
    possible = [tag for tag in tags if tag.probability >= _ONLY_VERB]
    return found or sorted(possible, key=lambda tag: tag.probability)[-1:]


def _with_joined(
    verbs: list[Tag], tags: Sequence[Tag], sentence: Sentence, rules: Rules
) -> list[Tag]:
    """In "canto y bailo", what follows a verb and its "and", and agrees with it, is no noun."""
    found, doubted = ({tag.word.index: tag for tag in own} for own in (verbs, tags))
    for tag in verbs:
        link, word = (sentence.beside(tag.word, step) for step in (1, 2))
        if link and word and link.pos == "CCONJ" and word.index not in found:
            first, second = (
                {(r.person, r.number, r.mood) for r in rules.readings(own.lower)}
                for own in (tag.word, word)
            )
            if first & second and tag.kinds[SubjectKind.NULL] > tag.probability / 2:
                found[word.index] = tag._replace(word=word)
            elif first & second and word.index in doubted:
                # The tagger took it for no verb, so it has said little of its subject.
                kinds = dict.fromkeys(tag.kinds, 0.0) | {SubjectKind.SHARED: tag.probability}
                own = doubted[word.index]
                has_subject = _likeliest(tag.kinds) in _WITH_SUBJECT
                found[word.index] = own._replace(kinds=kinds, site=0.0) if has_subject else own
    return [found[index] for index in sorted(found)]


def _rule_out_kinds(clause: Clause, seen: set[Agreement], rules: Rules) -> None:
    """A first or second person is never impersonal, and shares only with an earlier one."""
    if clause.readings and all(reading.person != 3 for reading in clause.readings):
        for kind in (
            (SubjectKind.IMPERSONAL,)
            if clause.agreements & seen
            else (SubjectKind.IMPERSONAL, SubjectKind.SHARED)
        ):
            clause.rule_out(kind, SubjectKind.NULL)
    if rules.tells_time_or_weather(clause):
        for kind in (SubjectKind.NULL, SubjectKind.IMPERATIVE):
            clause.rule_out(kind, SubjectKind.IMPERSONAL)


def _likeliest(probabilities: dict[SubjectKind, float]) -> SubjectKind:
    """First whether it has a subject at all, which is what treebanks could teach."""
    kinds = max(
        _WITH_SUBJECT, _WITHOUT, key=lambda group: sum(probabilities[kind] for kind in group)
    )
    return max(kinds, key=probabilities.__getitem__)


def _subject(clause: Clause, tag: Tag, rules: Rules) -> Word | None:
    parsed = rules.parsed_subject(clause.predicate)
    is_gap = clause.type == "relative" and not rules.verbs_agree
    if is_gap or tag.subject is clause.verb or tag.subject.is_punctuation:
        return parsed
    return tag.subject if tag.subject_probability >= 0.5 else parsed or tag.subject


def _settle_readings(clause: Clause) -> None:
    is_command = clause.kind == SubjectKind.IMPERATIVE
    if not any((reading.mood == "imperative") == is_command for reading in clause.readings):
        clause.readings = _guessed(clause, is_command)
    clause.unbound = clause.readings
    probabilities = {
        found: clause.agreement_probabilities[found] + 1e-3 for found in sorted(clause.agreements)
    }
    if clause.kind != SubjectKind.NULL and probabilities:
        clause.narrow({max(probabilities, key=probabilities.__getitem__)})
        return
    persons, numbers = Counter[int](), Counter[str]()
    for (person, number), probability in probabilities.items():
        persons[person] += round(probability * 1000)
        numbers[number] += round(probability * 1000)
    clause.likely_person = next(
        (p for p in persons if persons[p] >= _LIKELY * persons.total()), None
    )
    clause.likely_number = next(
        (n for n in numbers if numbers[n] >= _LIKELY * numbers.total()), None
    )


def _guessed(clause: Clause, is_command: bool) -> frozenset[Reading]:
    """For a form that the rules cannot read, or not in this mood."""
    if clause.kind == SubjectKind.IMPERSONAL:
        return clause.readings
    probabilities = clause.agreement_probabilities
    possible = {found for found, probability in probabilities.items() if probability >= _POSSIBLE}
    if is_command:
        # A subjunctive, or a Greek plural, commands the person that its ending shows.
        addressed = {found for found in clause.agreements if found[0] != 3 and found != (1, "Sing")}
        possible = addressed or possible
    mood = "imperative" if is_command else "indicative"
    guessed = frozenset(Reading(*found, mood, min(clause.lemmas)) for found in possible)
    return guessed | clause.readings

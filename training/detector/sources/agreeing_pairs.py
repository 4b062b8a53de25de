"""Silver labels for Italian, Spanish, Greek and Finnish.

A label is given only where the verb's ending, the parser and the English translation leave no
other. All else stays open.
"""

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.agreeing import AgreeingRules
from nsmt_assets.subjects.languages.generic import is_tagged_finite, words
from nsmt_assets.subjects.morphology import Agreement, lexicon
from training.detector.examples import ANY_KIND, ANYTHING, Example, Mark, one_of
from training.detector.sources.treebanks import span

_SPEAKERS = {(1, "Sing"): "I", (1, "Plur"): "we", (2, "Sing"): "you", (2, "Plur"): "you"}
_THIRD = {"Sing": {"he", "she", "it"}, "Plur": {"they"}}
_COMMANDS = ("command", "let's")
_EXPERIENCERS = words("me te le les nos os mi ti gli ci vi μου σου του της μας σας τους")
_ALL = words("tutti tutte entrambi todos todas ambos όλοι όλες kaikki molemmat")


def project(sentence: Sentence, english: list[str], rules: AgreeingRules) -> Example | None:
    verbs, doubtful = _verbs(sentence, english, rules)
    if bool(verbs) != bool(english):
        return None
    clauses = rules.clauses(sentence, verbs)
    # An English "I" or "we" with no verb to match it shows that a verb has been missed.
    spoken = {_SPEAKERS.get(found) for clause in clauses for found in clause.agreements}
    is_turned = rules.language == "fi" or any(map(_is_experience, clauses))
    if {"I", "we"} & set(english) - spoken and len(verbs) < len(english) + (not is_turned):
        return None
    marks = [_mark(clause, clauses, english, rules) for clause in clauses]
    if sum(mark.labels == ANY_KIND for mark in marks) * 2 > len(marks):
        return None
    return Example(sentence.text, marks + [Mark(span(word), ANYTHING) for word in doubtful])


def _verbs(
    sentence: Sentence, english: list[str], rules: AgreeingRules
) -> tuple[list[Word], list[Word]]:
    """The finite verbs, and the words that may be."""

    def speakers(word: Word) -> set[str]:
        return {_SPEAKERS.get(r[:2], "other") for r in rules.readings(word.lower)}

    def is_governed(word: Word) -> bool:
        previous = sentence.beside(word, -1)
        if previous is None or previous.lower in rules.clitics:
            return False
        return previous.pos in ("DET", "ADP") or previous in verbs

    verbs: list[Word] = []
    for word in filter(is_tagged_finite, sentence.words):
        is_read = rules.readings(word.lower) or rules.language == "fi"
        is_name = (
            word.text.istitle() and word.index > 0 and sentence.words[word.index - 1].pos != "PUNCT"
        )
        if is_read and not is_name and (speakers(word) != {"I"} or "I" in english):
            verbs += [] if is_governed(word) else [word]
    others = [w for w in sentence.words if w not in verbs and speakers(w) and not is_governed(w)]
    # The parser misses just the verbs that matter: those that open a clause with no subject.
    for speaker in sorted({"I", "we", "you"} & set(english)):
        fitting = [word for word in others if speaker in speakers(word)]
        sure = [word for word in fitting if rules.is_only_verb(word.lower)]
        if sure or verbs:
            fitting = sure
        if len(fitting) == 1 and not any(speaker in speakers(verb) for verb in verbs):
            verbs += fitting if len(verbs) < len(english) else []
    first = next(
        (w for w in sentence.words if not (w.is_punctuation or rules.clings_to_verb(w))), None
    )
    if first and first not in verbs and len(verbs) < len(english):
        lemma = lexicon(rules.language).get(first.lower) or first.lower
        is_bare_stem = rules.language == "fi" and lemma != first.lower and lemma[-1] in "aä"
        is_command = english[0] in _COMMANDS and (first in others or is_bare_stem)
        is_alone = not verbs and english[0] != "noun" and others[:1] == [first]
        is_please = first.lower.startswith(("παρακαλ", "prego"))
        if (is_command or is_alone) and not is_please:
            verbs.append(first)
    unsure = [w for w in sentence.words if is_tagged_finite(w) and not w.text.istitle()]
    unsure += [w for w in others if rules.is_only_verb(w.lower) and w.pos != "PROPN"]
    unlisted = (w for w in sentence.words if w.lower not in lexicon(rules.language))
    unsure += [
        w
        for w in unlisted
        if w.text.isalpha() and (w.pos == "VERB" or w is first) and w.pos != "PROPN"
    ]
    return sorted(set(verbs), key=lambda w: w.index), [w for w in unsure if w not in verbs]


def _mark(clause: Clause, clauses: list[Clause], english: list[str], rules: AgreeingRules) -> Mark:
    verb, is_alone = span(clause.verb), len(clauses) == len(english) == 1
    if english[0] in _COMMANDS and clause is clauses[0] and clause.type == "main":
        moods = {reading.mood for reading in clause.readings}
        is_early = clause.verb.index <= 3 and not clause.question
        if is_early and (
            "imperative" in moods or rules.language in ("el", "fi") or moods == {"subjunctive"}
        ):
            agreement = (1, "Plur") if english[0] == "let's" else _commanded(clause, rules)
            return Mark(verb, one_of("imperative"), *agreement)
        return Mark(verb, ANY_KIND)
    spoken = {a for a in clause.agreements if _SPEAKERS.get(a) in english}
    only_speakers = is_alone and not clause.subject and not _is_experience(clause)
    if len(spoken) == 1 and (
        3 not in clause.persons or only_speakers or _said(clause, spoken, rules)
    ):
        return Mark(verb, _speaker(clause, clauses, spoken, english, rules), *min(spoken))
    if clause.readings and 3 not in clause.persons:
        return Mark(verb, ANY_KIND)
    labels = _third_person(clause, english, is_alone, rules)
    if labels == ANY_KIND or (
        clause.verb.features.get("Voice") == "Pass" and rules.language == "fi"
    ):
        return Mark(verb, labels)
    numbers = {number for person, number in clause.agreements if person == 3}
    subject = span(clause.subject) if clause.subject and labels <= {"overt", "shared"} else None
    return Mark(verb, labels, 3, min(numbers) if len(numbers) == 1 else None, subject)


def _commanded(clause: Clause, rules: AgreeingRules) -> tuple[int | None, str | None]:
    commands = {r[:2] for r in clause.readings if r.mood == "imperative"}
    if len(commands) == 1:
        return min(commands)
    return (2, clause.number) if rules.language in ("el", "fi") else (None, None)


def _said(clause: Clause, agreements: set[Agreement], rules: AgreeingRules) -> list[Word]:
    return [w for w in clause.sentence.words if rules.pronouns.get(w.lower) in agreements]


def _is_experience(clause: Clause) -> bool:
    """In "me gusta", the English subject is the source's object."""
    return any(word.lower in _EXPERIENCERS for word in clause.before[-2:])


def _speaker(
    clause: Clause,
    clauses: list[Clause],
    spoken: set[Agreement],
    english: list[str],
    rules: AgreeingRules,
) -> frozenset[str]:
    """The kind of a first or second person."""
    alike = [other for other in clauses if spoken & other.agreements]
    if pronouns := _said(clause, spoken, rules):
        is_own = any(word in clause.before[-3:] or word is clause.subject for word in pronouns)
        return one_of("overt") if is_own else ANY_KIND
    if any(word.lower in _ALL for word in clause.sentence.words):
        return one_of("overt", "null")
    if clause.link == "to" and clause.type != "main":
        is_controlled = any(other.verb.index < clause.verb.index for other in alike)
        is_said_once = english.count(_SPEAKERS[min(spoken)]) < len(alike)
        return (
            one_of("shared")
            if is_controlled and is_said_once
            else one_of("null")
            if len(alike) == 1
            else ANY_KIND
        )
    return one_of("null", "imperative") if {*_COMMANDS, "let"} & set(english) else one_of("null")


def _third_person(
    clause: Clause, english: list[str], is_alone: bool, rules: AgreeingRules
) -> frozenset[str]:
    said, subject = set(english), clause.subject
    pronouns = {label for number in clause.numbers for label in _THIRD[number]} & said
    has_pronoun = bool(_said(clause, {(3, "Sing"), (3, "Plur")}, rules))
    if (
        clause.kind == "impersonal"
        and rules.language == "es"
        and clause.predicate.dependents("expl")
    ):
        return ANY_KIND
    if clause.kind == "impersonal":
        is_sure = rules.language != "fi" or not said & {"noun", "this", "he", "she", "it", "they"}
        is_passive = clause.predicate.features.get("Voice") == "Pass"
        if rules.language == "fi" and not is_passive and any(w.is_nominal for w in clause.before):
            return one_of("impersonal", "overt")
        return one_of("impersonal") if (is_sure or is_passive) and not has_pronoun else ANY_KIND
    if subject and clause.kind == "shared":
        return one_of("shared") if len(english) < 3 else ANY_KIND
    if subject:
        is_early = subject.index < clause.verb.index
        if is_early and (
            said & {"noun", "this"} or subject.pos == "PRON" or rules.language == "fi"
        ):
            return one_of("overt")
        if subject.lower in rules.pronouns or not (pronouns or "you" in said or "this" in said):
            return (
                one_of("overt")
                if said & {"noun", "nobody"} or _is_experience(clause) or has_pronoun
                else ANY_KIND
            )
        if rules.language == "fi":
            return one_of("overt")
    if rules.language == "fi" or has_pronoun or _is_experience(clause) or clause.link == "to":
        return ANY_KIND
    if is_alone and said == {"noun"}:
        return one_of("overt") if any(w.is_nominal for w in clause.before) else ANY_KIND
    if is_alone and said == {"nobody"}:
        return one_of("impersonal", "overt") if len(clause.after) > 2 else one_of("impersonal")
    # A parser takes the object of an opening verb for its subject; "he" or "she" shows it wrong.
    is_object = subject and subject.index > clause.verb.index and is_alone and pronouns - {"it"}
    is_bare = not any(word.is_nominal and not rules.clings_to_verb(word) for word in clause.before)
    is_polite = is_alone and said == {"you"} and rules.polite_third_person
    is_pointed = is_alone and said == {"this"} and not clause.question
    if is_bare and clause.type != "relative" and (is_object or not subject):
        if {"si", "se"} & {word.lower for word in clause.before} and not pronouns & {"he", "she"}:
            return ANY_KIND
        if (pronouns and (is_alone or "nobody" not in said)) or is_polite or is_pointed:
            return one_of("null")
    return ANY_KIND

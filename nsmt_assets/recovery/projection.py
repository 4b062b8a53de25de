"""Labels from parallel text (Wang et al. 2016): English pronouns that the source lacks.

The scorer's matcher shows which source clause a pronoun belongs to. The gaps of that clause
where it can stand are the candidates, and a language model picks the gap and the form.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.recovery.empties import CONTROLLED, DROPPED, Empty, offset_of, token_at
from nsmt_assets.recovery.language_model import LanguageModel
from nsmt_assets.recovery.pairing.reweighing import settle
from nsmt_assets.recovery.pairing.translated import Translation
from nsmt_assets.recovery.places import forms_for, gaps_for, phrase_start
from nsmt_assets.subjects.clause import Clause, SubjectKind
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.clauses import english_clauses, object_words
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.objects import dropped_objects
from nsmt_assets.subjects.sites import admitted

_LEAST_GAIN_A_WORD = -6.0


@dataclass
class AlignedPair:
    source: Sentence
    english: Sentence
    source_tokens: Sequence[str]
    english_tokens: Sequence[str]
    links: Sequence[tuple[int, int]]

    def counterparts(self) -> dict[Word, set[Word]]:
        """For each English word, the source words that it is aligned to."""
        sources, targets = (
            [(token_at(s.text, tokens, word.start), word) for word in s.words]
            for s, tokens in (
                (self.source, self.source_tokens),
                (self.english, self.english_tokens),
            )
        )
        links = set(self.links)
        return {e: {f for i, f in sources if (i, j) in links} for j, e in targets}


def may_have_labels(pair: AlignedPair, rules: Rules) -> bool:
    """Tell from the English and the alignment alone, since finding the source's clauses is slow."""
    aligned, words, forms = pair.counterparts(), pair.english.words, rules.pronoun_forms
    for clause in english_clauses(pair.english):
        pronouns = [word for word in object_words(words[clause.head]) if word.pos == "PRON"]
        lacks_object = not any(_is_said(aligned[word], None, rules) for word in pronouns)
        if not rules.verbs_agree and lacks_object and forms["object"].keys() & {*clause.objects}:
            return True
        if not clause.finite and clause.source_of_subject == "control":
            return True
        if (subject := clause.subject) and (not forms or subject.label in forms["subject"]):
            word = next(w for w in words if w.end > subject.start)
            if not _is_said(aligned[word], None, rules):
                return True
    return False


def project(
    pair: AlignedPair,
    clauses: list[Clause],
    translation: Translation,
    rules: Rules,
    model: LanguageModel,
) -> list[Empty]:
    aligned, english, matched = pair.counterparts(), translation.clauses, translation.matched
    settle(clauses, matched, rules)
    found: list[Empty] = []
    for clause, other in zip(clauses, matched, strict=True):
        if (
            clause.kind == SubjectKind.NULL
            and other
            and other.subject
            and other.source_of_subject == "own"
        ):
            label = other.subject.label
            word = next(w for w in pair.english.words if w.end > other.subject.start)
            fits = label in admitted(clause.agreements, rules) and rules.has_room_for(label, clause)
            if fits and not _is_said(aligned[word], clause, rules):
                found += _placed(pair, clause, "subject", label, rules, model)
    if not rules.verbs_agree:
        for site in dropped_objects(clauses, matched, rules):
            other, clause = matched[site.clause], clauses[site.clause]
            words = object_words(pair.english.words[other.head]) if other else []
            pronouns = [word for word in words if word.pos == "PRON"]
            if not any(_is_said(aligned[word], clause, rules) for word in pronouns):
                found += _placed(pair, clause, "object", site.label, rules, model)
    found += _controlled(pair, aligned, english, clauses, rules)
    return sorted(dict.fromkeys(found), key=lambda empty: (empty.offset, empty.role != "subject"))


def _is_said(counterparts: set[Word], clause: Clause | None, rules: Rules) -> bool:
    """Whether it is aligned to a name or a pronoun. Where verbs agree, the rules know better."""
    verb = clause.verb if clause else None
    nouns = (w for w in counterparts if w.pos in ("PRON", "PROPN") and w is not verb)
    return not rules.verbs_agree and any(nouns)


def _placed(
    pair: AlignedPair, clause: Clause, role: str, label: str, rules: Rules, model: LanguageModel
) -> Iterator[Empty]:
    forms = forms_for(label, clause, role, rules)
    tokens = [token.lower() for token in pair.source_tokens]

    def gain(choice: tuple[int, str]) -> float:
        offset = offset_of(pair.source, choice[0])
        return model.gain(tokens, token_at(pair.source.text, tokens, offset), choice[1].split())

    gaps = gaps_for(clause, role, rules)
    if forms:
        gap, form = max(((gap, form) for gap in gaps for form in forms), key=gain)
        # An object or an "it" is often English idiom alone, so the corpus must have a place for it.
        is_doubtful = not rules.verbs_agree and (role == "object" or label == "it")
        if not is_doubtful or gain((gap, form)) > _LEAST_GAIN_A_WORD * len(form.split()):
            yield Empty(offset_of(pair.source, gap), DROPPED, role, label, form)
    elif not rules.pronoun_forms and label not in ("noun", "nouns"):
        yield Empty(offset_of(pair.source, gaps[0]), DROPPED, role, label)


def _controlled(
    pair: AlignedPair,
    aligned: dict[Word, set[Word]],
    english: list[EnglishClause],
    clauses: list[Clause],
    rules: Rules,
) -> Iterator[Empty]:
    """A source verb with no subject and no tense of its own, aligned to a controlled infinitive."""
    kinds = {word: clause.kind for clause in clauses for word in (clause.verb, clause.predicate)}
    finite = {clause.verb for clause in clauses if clause.kind != SubjectKind.SHARED}
    for other in english:
        if other.finite or other.source_of_subject != "control":
            continue
        for verb in sorted(aligned[pair.english.words[other.head]], key=lambda word: word.index)[
            :1
        ]:
            is_free = (
                verb not in finite and kinds.get(verb, SubjectKind.SHARED) == SubjectKind.SHARED
            )
            if verb.pos != "VERB" or not (
                is_free or (kinds.get(verb) == SubjectKind.OVERT and not rules.verbs_agree)
            ):
                continue
            if verb.dependents("nsubj", "csubj") or (not verb.head and not rules.verbs_agree):
                continue
            gap = phrase_start(verb) if rules.verb_final else verb.index
            yield Empty(offset_of(pair.source, gap), CONTROLLED)

"""Labels from parallel text (Wang et al. 2016): English pronouns that the source lacks.

The scorer's matcher shows which source clause a pronoun belongs to. The gaps of that clause
where it can stand are the candidates, and a language model picks the gap and the form.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.recovery.empties import CONTROLLED, DROPPED, Empty, offset_of, token_at
from nsmt_assets.recovery.language_model import LanguageModel
from nsmt_assets.recovery.pairing.doubts import settle
from nsmt_assets.recovery.pairing.translated import Translation
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.english.clause import EnglishClause
from nsmt_assets.subjects.english.clauses import object_words
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.objects import dropped_objects
from nsmt_assets.subjects.sites import admitted

_NOT_PHRASES = ("aux", "cop", "mark", "case", "punct", "fixed", "compound", "neg", "auxpass")

_LEAST_GAIN_A_WORD = -6.0
_YOU = [(2, "Sing"), (2, "Plur"), (3, "Sing"), (3, "Plur")]
"""The order of a language's forms of "you", where its verbs agree."""


@dataclass
class AlignedPair:
    source: Sentence
    clauses: list[Clause]
    translation: Translation
    source_tokens: Sequence[str]
    english_tokens: Sequence[str]
    links: Sequence[tuple[int, int]]

    @property
    def english(self) -> Sentence:
        return self.translation.sentence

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


def project(pair: AlignedPair, rules: Rules, model: LanguageModel) -> list[Empty]:
    aligned, clauses = pair.counterparts(), pair.clauses
    english, matched = pair.translation.clauses, pair.translation.matched
    settle(clauses, matched, rules)
    found: list[Empty] = []
    for clause, other in zip(clauses, matched, strict=True):
        if clause.kind == "null" and other and other.subject and other.source_of_subject == "own":
            label = other.subject.label
            word = next(w for w in pair.english.words if w.end > other.subject.start)
            fits = label in admitted(clause.agreements, rules) and rules.has_room_for(label, clause)
            if fits and not _is_said(aligned[word], clause, rules):
                found += _placed(pair, clause, "subject", label, rules, model)
    for site in [] if rules.verbs_agree else dropped_objects(clauses, matched, rules):
        other, clause = matched[site.clause], clauses[site.clause]
        words = object_words(pair.english.words[other.head]) if other else []
        if not any(_is_said(aligned[word], clause, rules) for word in words if word.pos == "PRON"):
            found += _placed(pair, clause, "object", site.label, rules, model)
    found += _controlled(pair, aligned, english, clauses, rules)
    return sorted(dict.fromkeys(found), key=lambda empty: (empty.offset, empty.role != "subject"))


def _is_said(counterparts: set[Word], clause: Clause, rules: Rules) -> bool:
    """Whether it is aligned to a name or a pronoun. Where verbs agree, the rules know better."""
    nouns = (w for w in counterparts if w.pos in ("PRON", "PROPN") and w is not clause.verb)
    return not rules.verbs_agree and any(nouns)


def _start(word: Word) -> int:
    return next(w.index for w in word.subtree() if not w.is_punctuation or w is word)


def _gaps(clause: Clause, role: str, rules: Rules) -> list[int]:
    verb = clause.verb
    if rules.verbs_agree:
        if clause.question and rules.inverts_questions and not clause.before:
            return [verb.index + 1]
        earlier = [word for word in clause.before if not word.is_punctuation]
        first = verb.index
        while earlier and earlier[-1].index == first - 1 and rules.clings_to_verb(earlier[-1]):
            first = earlier.pop().index
        return [first, *(word.index for word in earlier[:1] if word.pos == "ADV")]
    if role == "object" and not rules.verb_final:
        endings = [w for w in verb.children if w.index == verb.index + 1 and w.role in _NOT_PHRASES]
        return [max(w.index for w in [verb, *endings] if w is verb or not w.is_punctuation) + 1]
    earlier = [w for w in verb.children if w.index < verb.index and not w.is_punctuation]
    clinging = (w for w in earlier if w.role in _NOT_PHRASES or rules.clings_to_verb(w))
    last = min([verb.index, *map(_start, clinging)])
    starts = sorted({last, *(start for word in earlier if (start := _start(word)) < last)})
    return starts[-2:] if role == "object" else starts


def _placed(
    pair: AlignedPair, clause: Clause, role: str, label: str, rules: Rules, model: LanguageModel
) -> Iterator[Empty]:
    forms = rules.pronoun_forms.get(role, {}).get(label, [])
    if label == "you" and clause.agreements:
        forms = [
            form for form, found in zip(forms, _YOU, strict=False) if found in clause.agreements
        ] or forms[:1]
    tokens = [token.lower() for token in pair.source_tokens]

    def gain(choice: tuple[int, str]) -> float:
        offset = offset_of(pair.source, choice[0])
        return model.gain(tokens, token_at(pair.source.text, tokens, offset), choice[1].split())

    gaps = _gaps(clause, role, rules)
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
    finite = {clause.verb for clause in clauses if clause.kind != "shared"}
    for other in english:
        if other.finite or other.source_of_subject != "control":
            continue
        for verb in sorted(aligned[pair.english.words[other.head]], key=lambda word: word.index)[
            :1
        ]:
            is_free = verb not in finite and kinds.get(verb, "shared") == "shared"
            if verb.pos != "VERB" or not (
                is_free or (kinds.get(verb) == "overt" and not rules.verbs_agree)
            ):
                continue
            if verb.dependents("nsubj", "csubj") or (not verb.head and not rules.verbs_agree):
                continue
            gap = _start(verb) if rules.verb_final else verb.index
            yield Empty(offset_of(pair.source, gap), CONTROLLED)

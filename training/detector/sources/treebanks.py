"""Universal Dependencies trees, labelled by the tree rules. What a tree cannot tell stays open."""

import gzip
import lzma
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.parsing.treebank import read_conllu
from nsmt_assets.subjects.clause import Clause
from nsmt_assets.subjects.languages.discourse import DiscourseRules
from nsmt_assets.subjects.languages.generic import Rules
from nsmt_assets.subjects.languages.registry import rules_for
from training.detector.examples import Example, Mark, is_held_out_tree, one_of

PERSONS: dict[str | None, tuple[int | None, str | None]] = {
    "I": (1, "Sing"),
    "we": (1, "Plur"),
    "you": (2, None),
    "he": (3, "Sing"),
    "she": (3, "Sing"),
    "it": (3, "Sing"),
    "they": (3, "Plur"),
    None: (3, None),
}
_CUT_A_SUBJECT = 0.4


def read_trees(path: Path) -> list[Sentence]:
    opener = gzip.open if path.suffix == ".gz" else lzma.open
    with opener(path, "rt", encoding="utf-8") as file:
        return read_conllu(file.read(), path)


def read_treebank(path: Path, language: str, draw: random.Random) -> Iterator[Example]:
    rules = rules_for(language)
    for place, sentence in enumerate(read_trees(path)):
        if path.parent.name == "treebanks" and is_held_out_tree(language, place):
            continue
        clauses = rules.clauses(sentence)
        example = Example(sentence.text, [_mark(c, language) for c in clauses])
        if not rules.verbs_agree and draw.random() < _CUT_A_SUBJECT:
            example = _with_a_subject_cut(example, clauses, rules, draw)
        yield example


def span(word: Word) -> tuple[int, int]:
    return word.start, word.end


def _mark(clause: Clause, language: str) -> Mark:
    subject = span(clause.subject) if clause.subject else None
    return Mark(span(clause.verb), _labels(clause, language), clause.person, clause.number, subject)


def _labels(clause: Clause, language: str) -> frozenset[str]:
    kind, role, is_third = clause.kind, clause.predicate.role, clause.persons == {3}
    leaning = {word.lower for word in clause.before[-3:]}
    if language in ("it", "es") and kind == "null":
        if is_third and leaning & {"si", "se", "s'", "c'"}:
            return one_of("null", "impersonal")
        # Treebanks tag a polite or negative command as the subjunctive that it looks like.
        if role == "root" and clause.verb.features.get("Mood") == "Sub":
            return one_of("null", "imperative")
    is_embedded = role in ("ccomp", "advcl", "conj") and clause.predicate.head is not None
    if language == "fi" and kind == "impersonal" and is_third and is_embedded:
        # "Hän sanoi, että tulee" drops a third person; "hän sanoi, että sataa" has none.
        is_passive = clause.predicate.features.get("Voice") == "Pass"
        return one_of("impersonal") if is_passive else one_of("impersonal", "null")
    if language == "zh" and role == "ccomp" and kind in ("null", "shared"):
        return one_of("null", "shared", "none")
    if language == "zh" and kind == "null" and role == "advcl":
        # Its subject may be the one that the main clause gives later.
        above = clause.predicate.head
        return one_of("null", "shared") if above and above.dependents("nsubj") else one_of("null")
    return one_of(kind)


def _with_a_subject_cut(
    example: Example, clauses: list[Clause], rules: Rules, draw: random.Random
) -> Example:
    """Written treebanks seldom drop a subject, so cut a pronoun, or the name that opens one."""
    subjects = [
        c.subject for c in clauses if c.subject and c.kind == "overt" and c.type != "relative"
    ]
    choices = []
    for subject in subjects:
        phrase, label = subject.subtree(), rules.pronoun(subject, clauses[0].sentence)
        is_pronoun = label and subject.pos == "PRON" and len(phrase) <= 2
        is_new = all(
            other.text != subject.text for other in subjects if other.index < subject.index
        )
        opens = subject.pos == "PROPN" and phrase[0].index == 0
        is_whole = phrase[-1].index - phrase[0].index == len(phrase) - 1
        if is_new and is_whole and (is_pronoun or opens) and label != "you":
            choices.append((span(subject), (phrase[0].start, phrase[-1].end), *PERSONS[label]))
    if not choices:
        return example
    head, whole, person, number = draw.choice(choices)
    if any(whole[0] <= mark.span[0] < whole[1] for mark in example.marks):
        return example
    # A verb that follows without a pause goes on sharing, now with the dropped subject.
    marks = [
        replace(mark, subject=None)
        if clause.kind == "shared" and mark.subject == head and _leans(clause, clauses[:at], rules)
        else mark
        for at, (mark, clause) in enumerate(zip(example.marks, clauses, strict=True))
    ]
    return replace(example, marks=marks).without_subject(head, whole, person, number)


def _leans(clause: Clause, earlier: list[Clause], rules: Rules) -> bool:
    return isinstance(rules, DiscourseRules) and rules.is_dependent_form(clause, earlier)

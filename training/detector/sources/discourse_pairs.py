"""Silver labels for Chinese, Japanese and Korean, from pairs whose English is one clause."""

import random
import re

from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.languages.discourse import DiscourseRules
from training.detector.examples import ANYTHING, Example, Mark, one_of
from training.detector.sources.treebanks import PERSONS, span

_CUT_THE_PRONOUN = 0.55
_MARKED = re.compile("[はがもって]$|[은는이가도]$")


def project(
    sentence: Sentence, english: list[str], rules: DiscourseRules, draw: random.Random
) -> Example | None:
    roots = [word for word in sentence.words if not word.head]
    if len(english) != 1 or len(roots) != 1 or not (verb := _main_verb(roots[0], sentence, rules)):
        return None
    label, earlier = english[0], sentence.words[: verb.index]
    # Which of several verbs is the clause's own, and what the others are, the pair does not tell.
    others = [w for w in sentence.words if w is not verb and w.pos in ("VERB", "ADJ")]
    others = [
        w for w in others if w.role not in ("amod", "aux", "xcomp", "advmod", "compound", "fixed")
    ]
    if not rules.verb_final and any(word.index < verb.index for word in others):
        return None
    open_marks = [Mark(span(word), ANYTHING - {"null"}) for word in others]

    def example(kind: str, subject: Word | None = None) -> Example:
        agreement = PERSONS.get(label, (None, None))
        mark = Mark(span(verb), one_of(kind), *agreement, span(subject) if subject else None)
        return Example(sentence.text, [*open_marks, mark])

    subject = rules.parsed_subject(roots[0])
    pronouns = [word for word in sentence.words if rules.pronoun(word, sentence)]
    if subject and label in ("noun", "this"):
        return example("overt", subject)
    if subject in pronouns and subject and rules.pronoun(subject, sentence) == label:
        phrase = subject.subtree()
        # Without its "you", a statement would read as a command.
        may_go = label != "you" or sentence.asks(verb, rules.question_marks)
        if (
            may_go
            and len(phrase) <= 3
            and len(subject.text) <= 4
            and draw.random() < _CUT_THE_PRONOUN
        ):
            whole = (phrase[0].start, phrase[-1].end)
            return example("overt", subject).without_subject(span(subject), whole, *PERSONS[label])
        return example("overt", subject)
    if subject or any(
        rules.pronoun(word, sentence) in (label, "you" if label == "command" else "")
        for word in pronouns
    ):
        return None
    if label in ("command", "let's"):
        return None if sentence.asks(verb, rules.question_marks) else example("imperative")
    if label == "nobody":
        return None if rules.verb_final else example("impersonal")
    if rules.verb_final:
        has_topic = any(_MARKED.search(word.text) and word.pos != "VERB" for word in earlier)
    else:
        has_topic = any(
            w.is_nominal
            and w.head is roots[0]
            and w.role in ("dep", "nmod")
            and w.relation not in ("nmod:tmod", "nmod:prep")
            for w in earlier
        )
    is_formula = re.search(
        "谢|謝|对不起|抱歉|ありがと|すみません|ごめん|감사|고마|미안|죄송", sentence.text
    )
    return example("null") if label in PERSONS and not (has_topic or is_formula) else None


def _main_verb(root: Word, sentence: Sentence, rules: DiscourseRules) -> Word | None:
    """The word that the treebanks' labels would stand on, if the parse leaves no doubt of it."""
    if not rules.verb_final:
        copula = next(iter(root.dependents("cop")), None)
        return root if root.pos == "VERB" else copula or (root if root.pos == "ADJ" else None)
    rest = sentence.words[root.index + 1 :]
    is_last = all(word.is_punctuation or word.head is root or word.role == "fixed" for word in rest)
    is_predicate = root.pos in ("VERB", "ADJ") or bool(root.dependents("cop"))
    has_later_verb = any(word.role == "conj" for word in rest)
    return root if is_last and is_predicate and not has_later_verb else None

"""English "they" for one person who is nobody in particular, or whose gender is not told."""

from collections.abc import Sequence

from nsmt_assets.metrics.verdicts import Verdict, VerdictKind
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.subjects.context.nouns import nouns
from nsmt_assets.subjects.languages.generic import words

_ANYONE = words("someone somebody anyone anybody everyone everybody nobody whoever")
_INDEFINITE = words("a an any each every no some one another either neither")
_OF_A_RULE = words("if when whenever unless once must may should shall can need")
_SUBJECTS = ("nsubj", "nsubjpass")


def is_singular_they(
    verdict: Verdict, output: Sentence, earlier: Sequence[str], parser: Parser
) -> bool:
    """Whether a "they" that was judged wrong stands for such a person, as in "If a user forgets
    the password, they can ask for another". `earlier` are the output's sentences before this one.
    """
    site, subject = verdict.site, verdict.subject
    if not (verdict.verdict == VerdictKind.WRONG and subject and subject.text == "they"):
        return False
    expected = {own.label for own in site.expected}
    if "he" not in site.admits or (expected and expected <= {"it", "I", "we"}):
        return False
    they = next(word for word in output.words if word.end > subject.start)
    comes_first = they.head is not None and they.head.role == "advcl"
    candidates = [
        (word, output)
        for word in output.words
        if (word.index < they.index and word.head is not they.head)
        or (comes_first and word.role in _SUBJECTS)
    ]
    candidates += [
        (word, sentence)
        for sentence in parser.parse(earlier)
        for word in sentence.words
        if word.role in _SUBJECTS
    ]
    return any(_is_anyone(word, sentence) for word, sentence in candidates)


def _is_anyone(word: Word, sentence: Sentence) -> bool:
    determiners = {own.lower for own in word.dependents("det")}
    if word.lower in _ANYONE or (word.lower == "one" and "no" in determiners):
        return True
    if word.tag != "NN" or word.role in ("attr", "compound", "appos"):
        return False
    # "The applicant must" states a rule for anyone, while "the president said" tells of one man.
    is_a_rule = any(own.lower in _OF_A_RULE for own in sentence.words) and not any(
        own.tag == "VBD" for own in sentence.words
    )
    if not (determiners & _INDEFINITE or is_a_rule):
        return False
    noun = nouns([word.lower], "en")[word.lower]
    return noun.is_person and not noun.gender

"""Words that a language model quotes, and where they stand."""

import re

from pydantic import BaseModel, ConfigDict

from nsmt_assets.subjects.english.clause import Subject
from nsmt_assets.subjects.english.words import HEDGE, PRONOUNS
from nsmt_assets.subjects.gold import occurrences


class Answer(BaseModel):
    """Strict structured output asks that a schema forbid other fields."""

    model_config = ConfigDict(extra="forbid")


class Quote(Answer):
    word: str
    occurrence: int


def located(words: str, occurrence: int, text: str, name: str) -> re.Match[str]:
    """Whole words are preferred. Raises ValueError if the text lacks them."""
    found = occurrences(words, text) if words.strip() else []
    # Thai has no spaces, and Hebrew and Arabic join a conjunction to its verb.
    if not found and words.strip() and name == "source":
        found = list(re.finditer(re.escape(words), text))
    if not 1 <= occurrence <= len(found):
        raise ValueError(
            f"`{name}` has {words!r} {len(found)} times, so no occurrence {occurrence}."
        )
    return found[occurrence - 1]


def quoted_subject(quote: Quote, text: str, name: str) -> Subject:
    found = located(quote.word, quote.occurrence, text, name)
    for hedge in HEDGE.finditer(text):
        if hedge.start() < found.end() and found.start() < hedge.end():
            return Subject("he/she", hedge[0], *hedge.span(), [])
    word = found[0].lower()
    if label := PRONOUNS.get(re.split("['’]", word)[0]):
        return Subject(label, word, *found.span(), [])
    return Subject("noun", word, *found.span(), word.split()[-1:])

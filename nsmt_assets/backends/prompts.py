"""Filling a prompt with a line, its speaker, and the lines before it."""

import re
from collections.abc import Sequence

from nsmt_assets.backends.backend import Source, Turn
from nsmt_assets.text.languages import STUDY_LANGUAGES

_OF_A_LINE = re.compile(r"\{(source|context|speaker)\}")
PLACEHOLDERS = ("{source}", "{language}", "{target}", "{context}", "{speaker}")


def with_languages(prompt: str, languages: Sequence[str]) -> str:
    """With the names of the source's {language} and the {target}'s, and with a {source}."""
    names = STUDY_LANGUAGES | {"en": "English"}
    for place, tag in zip(("{language}", "{target}"), languages, strict=True):
        code = tag.partition("-")[0]
        prompt = prompt.replace(place, names.get(code, code))
    return prompt if "{source}" in prompt else prompt + "{source}"


def _said(turn: Turn) -> str:
    return f"{turn.speaker}: {turn.text}" if turn.speaker else turn.text


def filled(template: str, source: Source) -> str:
    """In one pass, so that a placeholder in a user's text stays text."""
    values = {
        "source": source.text,
        "context": "\n".join(map(_said, source.before)),
        "speaker": source.speaker or "",
    }
    return _OF_A_LINE.sub(lambda found: values[found[1]], template)

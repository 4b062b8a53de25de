"""Cutting Chinese and Japanese into words."""

import re
from functools import cache
from importlib.util import find_spec
from itertools import islice
from typing import Any

from nsmt_assets.errors import NsmtError
from nsmt_assets.text.scripts import LETTER, joined

NEEDS = {"ja": ("sudachipy", "sudachidict_core"), "zh": ("spacy_pkuseg", "opencc")}
# Sudachi refuses more than 49,149 bytes at once.
_MOST_CHARACTERS = 8000


def require_packages(language: str) -> None:
    if missing := [name for name in NEEDS.get(language, ()) if not find_spec(name)]:
        raise NsmtError(
            f"'{language}' needs {' and '.join(missing)}. Install the extra: run "
            "`pip install '.[cjk]'` in the checkout."
        )


@cache
def _simplifier() -> Any:
    require_packages("zh")
    from opencc import OpenCC

    return OpenCC("t2s").convert


def simplified(text: str) -> str:
    """In the script that spaCy's Chinese models learned, with each character in its place."""

    def converted(run: re.Match[str]) -> str:
        found = _simplifier()(run[0])
        return found if len(found) == len(run[0]) else run[0]

    return re.sub(f"{LETTER}+", converted, text)


@cache
def _segmenter(language: str) -> Any:
    """The one that the language's spaCy pipeline uses, so that both see the same words."""
    require_packages(language)
    if language == "zh":
        from nsmt_assets.parsing import pipelines
        from nsmt_assets.parsing.spacy_loading import load_pipeline

        cut = load_pipeline(pipelines.default_pipeline("zh")).tokenizer.pkuseg_seg.cut

        def in_own_script(text: str) -> list[str]:
            own = iter("".join(text.split()))
            words = " ".join(cut(simplified(text))).split()
            return ["".join(islice(own, len(word))) for word in words]

        return in_own_script
    from sudachipy import Dictionary, SplitMode

    sudachi = Dictionary().tokenizer(SplitMode.A)
    return lambda text: [morpheme.surface() for morpheme in sudachi.tokenize(text)]


def segmented(text: str, language: str) -> str:
    """The words, separated by single spaces. Text that was already segmented is segmented anew."""
    text = joined(text.split())
    parts = (text[at : at + _MOST_CHARACTERS] for at in range(0, len(text), _MOST_CHARACTERS))
    return " ".join(" ".join(w for part in parts for w in _segmenter(language)(part)).split())

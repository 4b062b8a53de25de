"""Telling a multilingual Hugging Face model which language to read and which to write.

Untold, it takes the source for English, and writes whichever language it likes.
"""

import re
from typing import Any, NamedTuple

import langcodes

from nsmt_assets.errors import NsmtError

_TAG = re.compile(r"(?P<nllb>[a-z]{3}_[A-Z][a-z]{3})|(?P<mbart>[a-z]{2})_[A-Z]{2}|__(?P<m2m>\w+)__")


class Direction(NamedTuple):
    generation: dict[str, int]
    """Arguments for `generate`."""
    prefix: str = ""
    """To stand before each source."""


def _token_for(language: str, known: dict[str, str], model: str) -> str:
    wanted = langcodes.Language.get(language).maximize()
    same = [tag for tag in known if langcodes.Language.get(tag).language == wanted.language]
    if not same:
        raise NsmtError(
            f"The model {model} does not know the language '{language}'. Leave that out of its "
            "`languages`, or choose another model."
        )
    return known[min(same, key=lambda tag: langcodes.Language.get(tag).script != wanted.script)]


def set_direction(tokenizer: Any, source: str, target: str) -> Direction:
    """Sets the tokeniser's languages, if it is NLLB's, M2M100's, mBART's or Marian's."""
    vocabulary, name = tokenizer.get_vocab(), tokenizer.name_or_path
    if marian := {t[2:-2]: t for t in vocabulary if re.fullmatch(r">>[a-z]{2,3}(_\w{4})?<<", t)}:
        return Direction({}, f"{_token_for(target, marian, name)} ")
    if not hasattr(tokenizer, "src_lang"):
        return Direction({})
    numbers = getattr(tokenizer, "lang_token_to_id", None) or vocabulary
    known = {m[str(m.lastgroup)]: token for token in numbers if (m := _TAG.fullmatch(token))}
    if not known:
        return Direction({})
    tokens = [_token_for(language, known, name) for language in (source, target)]
    tokenizer.src_lang, tokenizer.tgt_lang = (token.strip("_") for token in tokens)
    # The first mBART ends a sentence with its language, and so begins to decode with it.
    starts = type(tokenizer).__name__.removesuffix("Fast") == "MBartTokenizer"
    key = "decoder_start_token_id" if starts else "forced_bos_token_id"
    return Direction({key: numbers[tokens[1]]})

"""Telling a multilingual Hugging Face model which language to read and which to write.

Untold, it takes the source for English, and writes whichever language it likes.
"""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from langcodes import Language, LanguageTagError

from nsmt_assets.errors import NsmtError

_TAG = re.compile(r"(?P<nllb>[a-z]{3}_[A-Z][a-z]{3})|(?P<mbart>[a-z]{2})_[A-Z]{2}|__(?P<m2m>\w+)__")
_MARIAN_TAG = re.compile(r">>([a-z]{2,3}(?:_[A-Za-z]{4}|_[A-Za-z]{2})?)<<")
_MARIAN_CODES = {"pob": "pt-BR"}
_MAIN_SCRIPTS = {"Kore": "Hang"}
"""The script that stands for a mixture, in a tag that can name only one."""


class Direction(NamedTuple):
    generation: dict[str, int]
    """Arguments for `generate`."""
    prefix: str = ""
    """To stand before each source."""


def _language(tag: str) -> Language:
    """Models call Chinese zh, zho or cmn (Mandarin), and Arabic ar or arb."""
    try:
        return Language.get(_MARIAN_CODES.get(tag, tag)).prefer_macrolanguage()
    except LanguageTagError:
        return Language.make()


def _misfit(tag: str, wanted: Language) -> tuple[bool, ...]:
    """Order a language's tags: by script first, then by region, then the more exact one."""
    found, script = _language(tag), str(wanted.maximize().script)
    has_script = found.maximize().script in (script, _MAIN_SCRIPTS.get(script))
    return (
        not has_script,
        not has_script and bool(found.script),
        found.territory not in (wanted.territory, None),
        found.territory != wanted.territory,
        found.script != script,
        # Marian learnt most of its Chinese as cmn, and little as zho.
        Language.get(_MARIAN_CODES.get(tag, tag)).language == found.language,
    )


def _tags_for(language: str, known: dict[str, str]) -> list[str]:
    """Give the tokens that name a language or a variant such as zh-TW, the nearest first."""
    wanted = _language(language)
    same = [tag for tag in known if _language(tag).language == wanted.language]
    return [known[tag] for tag in sorted(same, key=lambda tag: (_misfit(tag, wanted), tag))]


def _token_for(language: str, known: dict[str, str], model: str) -> str:
    if not (tokens := _tags_for(language, known)):
        raise NsmtError(
            f"The model {model} does not know the language '{language}'. Leave that out of its "
            "`languages`, or choose another model."
        )
    return tokens[0]


def _marian_prefix(tokenizer: Any, target: str, known: dict[str, str]) -> str:
    # A model that writes one language may share its vocabulary, tags and all, with its reverse.
    writes = _language(getattr(tokenizer, "target_lang", None) or "und")
    if writes.language == _language(target).language and not _tags_for(target, known):
        return ""
    return f"{_token_for(target, known, tokenizer.name_or_path)} "


def set_direction(tokenizer: Any, languages: Sequence[str], prompt: str | None) -> Direction:
    """Set the tokeniser's languages, if it is NLLB's, M2M100's, mBART's or Marian's.

    The source's and the target's may be variants, such as zh-TW. A prompt may hold Marian's tag.
    """
    vocabulary, name = tokenizer.get_vocab(), tokenizer.name_or_path
    if marian := {m[1]: token for token in vocabulary if (m := _MARIAN_TAG.fullmatch(token))}:
        is_told = ">>" in (prompt or "")
        return Direction({}, "" if is_told else _marian_prefix(tokenizer, languages[1], marian))
    if not hasattr(tokenizer, "src_lang"):
        return Direction({})
    numbers = getattr(tokenizer, "lang_token_to_id", None) or vocabulary
    known = {m[str(m.lastgroup)]: token for token in numbers if (m := _TAG.fullmatch(token))}
    if not known:
        return Direction({})
    tokens = [_token_for(language, known, name) for language in languages]
    tokenizer.src_lang, tokenizer.tgt_lang = (token.strip("_") for token in tokens)
    # The first mBART ends a sentence with its language, and so begins to decode with it.
    key = (
        "decoder_start_token_id"
        if type(tokenizer).__name__ == "MBartTokenizer"
        else "forced_bos_token_id"
    )
    return Direction({key: numbers[tokens[1]]})

"""Parsing texts with a spaCy pipeline, in several processes if there are many."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

from nsmt_assets import hardware
from nsmt_assets.garbage import collect_seldom
from nsmt_assets.parsing import pipelines
from nsmt_assets.parsing.spacy_loading import load_pipeline, spare_torch

_TEXTS_A_BATCH = 64
_CHARACTERS_A_HELPER = 100_000
"""With fewer, a helper saves less time than it takes to start."""
_MOST_HELPERS, _IDLE_SECONDS = 3, 120
"""Each holds half a gigabyte."""


class Token(NamedTuple):
    text: str
    lemma: str
    pos: str
    tag: str
    features: dict[str, str]
    relation: str
    start: int
    head: int | None


def _tokens(document: Any) -> list[Token]:
    tokens = [token for token in document if not token.is_space]
    places = {token.i: place for place, token in enumerate(tokens)}
    return [
        Token(
            text=token.text,
            lemma=token.lemma_.lower(),
            pos=token.pos_,
            tag=token.tag_,
            features=token.morph.to_dict(),
            relation=token.dep_.lower(),
            start=token.idx,
            head=None if token.head.i == token.i else places.get(token.head.i),
        )
        for token in tokens
    ]


def _parsed(name: str, texts: Sequence[str]) -> list[list[Token]]:
    return list(map(_tokens, load_pipeline(name).pipe(texts, batch_size=len(texts))))


def _start_helper() -> None:
    collect_seldom()
    spare_torch()


def _helpers(name: str, texts: Sequence[str]) -> Executor | None:
    count = min(hardware.threads() - 1, _MOST_HELPERS)
    if not (count and pipelines.is_default(name) and sum(map(len, texts)) >= _CHARACTERS_A_HELPER):
        return None
    from joblib.externals.loky import get_reusable_executor

    return get_reusable_executor(count, timeout=_IDLE_SECONDS, initializer=_start_helper)


def tokens_of(name: str, texts: Sequence[str]) -> list[list[Token]]:
    """Each text's tokens, spaces left out."""
    batches, helpers = hardware.in_parts_of(_TEXTS_A_BATCH, texts), _helpers(name, texts)
    if not helpers:
        return [tokens for batch in batches for tokens in _parsed(name, batch)]
    load_pipeline(name)
    asked: list[Future[Any]] = [helpers.submit(_parsed, name, own) for own in batches]
    try:
        # The helpers start at the first batch, and this process at the last.
        found = [
            _parsed(name, batch) if future.cancel() else future.result()
            for batch, future in zip(reversed(batches), reversed(asked), strict=True)
        ]
    finally:
        for future in asked:
            future.cancel()
    return [tokens for batch in reversed(found) for tokens in batch]

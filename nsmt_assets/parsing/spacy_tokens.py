"""Parsing texts with a spaCy pipeline, in several processes if there are many."""

import multiprocessing
import signal
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple, TypeVar

from nsmt_assets import hardware
from nsmt_assets.gc_settings import collect_seldom
from nsmt_assets.parsing import pipelines
from nsmt_assets.parsing.spacy_loading import load_pipeline, spare_torch

_TEXTS_A_BATCH = 32
_CHARACTERS_BEFORE_HELPERS = 100_000
"""For less work in all, a helper saves less time than it takes to start."""
_MOST_HELPERS, _IDLE_SECONDS = 3, 60
"""Each holds a third of a gigabyte."""

_characters_asked = Counter[str]()
_Item = TypeVar("_Item")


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
    # Ctrl+C is for the process that started it, which then ends it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    spare_torch()


def _helpers(name: str, texts: Sequence[str]) -> int:
    count = min(hardware.threads() - 1, _MOST_HELPERS)
    _characters_asked[name] += sum(map(len, texts))
    is_much = _characters_asked[name] >= _CHARACTERS_BEFORE_HELPERS and len(texts) > _TEXTS_A_BATCH
    # A worker of a user's own pool may start no process.
    is_allowed = pipelines.is_default(name) and not multiprocessing.current_process().daemon
    return count if is_much and is_allowed else 0


def tokens_of(name: str, texts: Sequence[str]) -> list[list[Token]]:
    """Each text's tokens, spaces left out."""
    batches, helpers = hardware.in_parts_of(_TEXTS_A_BATCH, texts), _helpers(name, texts)
    if not helpers:
        return [tokens for batch in batches for tokens in _parsed(name, batch)]
    from joblib.externals.loky import get_reusable_executor

    # Here first, so that it is fetched once and its errors are plain.
    load_pipeline(name)
    left, found = deque(enumerate(batches)), dict[int, list[list[Token]]]()

    def work(parse: Callable[[Sequence[str]], list[list[Token]]]) -> None:
        try:
            while taken := _next(left):
                found[taken[0]] = parse(taken[1])
        finally:
            left.clear()

    def by_a_helper(batch: Sequence[str]) -> list[list[Token]]:
        return executor.submit(_parsed, name, batch).result()

    executor = get_reusable_executor(helpers, timeout=_IDLE_SECONDS, initializer=_start_helper)
    with ThreadPoolExecutor(helpers) as feeders:
        helping = [feeders.submit(work, by_a_helper) for _ in range(helpers)]
        work(partial(_parsed, name))
        for own in helping:
            own.result()
    return [tokens for at in range(len(batches)) for tokens in found[at]]


def _next(left: deque[_Item]) -> _Item | None:
    try:
        return left.popleft()
    except IndexError:
        return None

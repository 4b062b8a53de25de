"""What a model found in a line, kept under a digest of all that the model was given.

So a sentence that several systems wrote, or that was scored yesterday, is read once. The cache lies
in memory, unless `kept` names a file. One that is damaged or cannot be written costs only time.
"""

import hashlib
import json
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, TypeVar

from nsmt_assets import locations
from nsmt_assets.locations import BUNDLED

_MOST_BYTES_IN_MEMORY, _MOST_BYTES_ON_DISK = 2**26, 2**29
_LIBRARIES = "onnxruntime sentencepiece spacy spacy-pkuseg sudachidict-core sudachipy thinc"
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

_Item = TypeVar("_Item")


class _Store:
    def __init__(self, place: Path | str, most_bytes: int, salt: str) -> None:
        self.salt, self._place, self._most_bytes = salt, place, most_bytes
        self.on_first_miss: Callable[[], None] | None = None
        self._lock = threading.Lock()
        self._database = sqlite3.connect(place, check_same_thread=False)
        with self._transaction():
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS found (key BLOB UNIQUE, value BLOB)")

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        try:
            with self._lock, self._database:
                yield
        except sqlite3.Error as error:
            if isinstance(self._place, Path) and error.sqlite_errorcode in _DAMAGED:
                with suppress(OSError):
                    self._place.unlink()

    def get(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        found = {}
        with self._transaction():
            self._database.execute("BEGIN")
            for key in keys:
                for (value,) in self._database.execute(
                    "SELECT value FROM found WHERE key=?", [key]
                ):
                    # Unpacking also tests the value's checksum.
                    with suppress(zlib.error):
                        found[key] = zlib.decompress(value)
        return found

    def put(self, values: Mapping[bytes, bytes]) -> None:
        """When it is full, the older half goes."""
        packed = [(key, zlib.compress(value, 1)) for key, value in values.items()]
        with self._transaction():
            self._database.executemany("INSERT OR REPLACE INTO found VALUES (?, ?)", packed)
            (size,) = self._database.execute(
                "SELECT (page_count - freelist_count) * page_size "
                "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
            ).fetchone()
            if size > self._most_bytes:
                self._database.execute(
                    "DELETE FROM found WHERE rowid <= (SELECT avg(rowid) FROM found)"
                )

    def close(self) -> None:
        self._database.close()


def _in_memory() -> _Store:
    return _Store(":memory:", _MOST_BYTES_IN_MEMORY, "")


_of_the_process = cache(_in_memory)
_chosen = ContextVar[_Store | None]("store", default=None)


@cache
def _code() -> str:
    """The code itself is in each key, so that no change to it can meet an old result."""
    sources = sorted(Path(__file__).parent.rglob("*.py")) + sorted(BUNDLED.glob("graphs/*.onnx"))
    found = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    for name in _LIBRARIES.split():
        with suppress(PackageNotFoundError):
            found.update(f"{name} {version(name)}".encode())
    return found.hexdigest()


def _opened(path: Path | None) -> _Store:
    if path:
        with suppress(OSError, sqlite3.Error):
            path.parent.mkdir(parents=True, exist_ok=True)
            # It holds the words of the user's texts.
            path.touch(0o600)
            return _Store(path, _MOST_BYTES_ON_DISK, _code())
    return _in_memory()


def user_file() -> Path:
    """Where the commands keep the cache between runs."""
    return locations.cache() / "analyses" / "lines.sqlite3"


@contextmanager
def kept(path: Path | None, on_first_miss: Callable[[], None] | None = None) -> Iterator[None]:
    """Within the block the cache is this file or, with none, one that starts empty."""
    with closing(_opened(path)) as store:
        store.on_first_miss = on_first_miss
        earlier = _chosen.set(store)
        try:
            yield
        finally:
            _chosen.reset(earlier)


def cached(
    model: str,
    items: Sequence[_Item],
    compute: Callable[[list[_Item]], Iterable[object]],
    key: Callable[[_Item], object] = lambda item: item,
) -> list[Any]:
    """Give a result for each item, and compute only those that are new, each once.

    `model` and the `repr` of an item's key must together decide its result. Results come back as
    JSON reads them, whether they are new or not.
    """
    store = _chosen.get() or _of_the_process()
    keys = [digest_of((store.salt, model, key(item))) for item in items]
    found = store.get(set(keys))
    if new := {own: item for own, item in zip(keys, items, strict=True) if own not in found}:
        if store.on_first_miss:
            store.on_first_miss()
            store.on_first_miss = None
        results = (json.dumps(result).encode() for result in compute(list(new.values())))
        made = dict(zip(new, results, strict=True))
        store.put(made)
        found |= made
    return [json.loads(found[own]) for own in keys]


def digest_of(value: object) -> bytes:
    """Of plain data, whose `repr` shows all of it."""
    return hashlib.blake2b(repr(value).encode(), digest_size=16).digest()

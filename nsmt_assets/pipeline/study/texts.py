"""The keys that say where sentences come from."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from nsmt_assets.errors import unknown
from nsmt_assets.pipeline.study.values import Block, Count, File, Method, Note, listed, one_of
from nsmt_assets.text.fields import Choice, Role
from nsmt_assets.text.languages import as_code, variant_of


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except LookupError:
        raise ValueError(
            unknown("encoding", name, ["utf-8", "cp1252", "cp1253", "latin-1"])
        ) from None
    return name


def _download_name(name: str) -> str:
    if not re.fullmatch(r"europarl-v7|opus(/\w[\w.-]*){2}", name):
        raise ValueError(unknown("download", name, ["europarl-v7", "opus/<Corpus>/<version>"]))
    return name


def _variant(name: str) -> str:
    if not (tag := variant_of(name)):
        raise ValueError(f"'{name}' is no variant of a language, such as zh-TW or zh-Hant.")
    return tag


Encoding = Annotated[str, AfterValidator(_known_encoding)]


_FIELD_KEYS = ("src", "ref", "docs", "domains", "speakers")


class Text(Block):
    path: File | None = None
    source: File | None = None
    target: File | None = None
    starter: Count | None = None
    encoding: Encoding | None = None
    variant: Annotated[str, AfterValidator(_variant)] | None = None
    sheet: Note | None = None
    columns: Annotated[list[Note], Field(min_length=2, max_length=2)] | None = None
    fields: dict[Annotated[str, one_of("key", *_FIELD_KEYS)], Note] | None = None
    """Which field to read of each file that has several."""

    def choice(self, role: Role, language: str | None = None) -> Choice:
        return Choice(role, (self.fields or {}).get(role), language)

    def _has_one_of(self, keys: tuple[str, ...], named: str) -> None:
        if sum(getattr(self, key) is not None for key in keys) != 1:
            raise ValueError(f"give exactly one of {named}.")
        for key in ("sheet", "columns"):
            if getattr(self, key) and not self.path:
                raise ValueError(f"`{key}` is only for a table, given by `path`.")
        if self.fields and self.path:
            raise ValueError("choose a table's two fields with `columns: [SOURCE, ENGLISH]`.")

    @property
    def files(self) -> dict[str, Path]:
        found = {key: value for key, value in self if isinstance(value, Path)}
        if not (self.path and self.path.is_dir()):
            return found
        from nsmt_assets.corpus.tvsub import files_of

        return files_of(self.path, getattr(self, "part", None))


class Corpus(Text):
    download: Annotated[str, AfterValidator(_download_name)] | None = None
    mirror: str | None = None
    sha256: str | None = None
    segmentation: Method | None = None
    sample: Count | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        named = "`path`, `source` with `target`, `download`, `starter`"
        self._has_one_of(("path", "source", "download", "starter"), named)
        if bool(self.source) != bool(self.target):
            raise ValueError(f"give exactly one of {named}.")
        return self


class TestText(Text):
    """Without a `target`, systems are judged by the source alone."""

    wmt: File | None = None
    systems: Annotated[list[Note], BeforeValidator(listed)] | None = None
    """Those of a WMT file's systems that are scored. By default all."""
    part: Annotated[str, one_of("part", "dev", "test")] | None = None
    """Of TVsub, whose folder `path` names."""
    documents: File | None = None
    domains: File | None = None
    speakers: File | None = None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        named = "`path`, `source` with any `target`, `wmt`, `starter`"
        self._has_one_of(("path", "source", "wmt", "starter"), named)
        for key in ("target", "documents", "domains", "speakers"):
            if getattr(self, key) and not (self.source or self.wmt):
                raise ValueError(f"`{key}` goes with a `source` or a `wmt` file.")
        if self.part and not self.path:
            raise ValueError("`part` goes with the `path` of TVsub's folder.")
        if self.systems is not None and not self.wmt:
            raise ValueError("`systems` chooses among those of a `wmt` file.")
        return self


def by_language(texts: Any) -> Any:
    """A key such as zh_tw names a language, and its `variant` too."""
    if not isinstance(texts, dict):
        return texts
    if len({as_code(str(name)) for name in texts}) < len(texts):
        raise ValueError("this names a language twice. Give one text for each language.")
    return {
        name: {"variant": name, **text}
        if isinstance(text, dict) and {"path", "download"} & text.keys() and variant_of(str(name))
        else text
        for name, text in texts.items()
    }

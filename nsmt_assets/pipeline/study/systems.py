"""Outside systems: those that a study names, those of a glob, and those of a WMT file."""

import glob
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Annotated, NamedTuple, Self

from pydantic import Field, JsonValue, PrivateAttr, model_validator

from nsmt_assets.backends.backend import Output
from nsmt_assets.backends.prompts import PLACEHOLDERS
from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.files import digest
from nsmt_assets.pipeline.study.texts import Encoding, TestText
from nsmt_assets.pipeline.study.values import (
    A_DAY,
    Address,
    Block,
    File,
    Language,
    Languages,
    Minutes,
    Note,
    Variable,
)
from nsmt_assets.text.endpoint import AT_ONCE
from nsmt_assets.text.wmt_files import campaign_in

ASSET_NAMES = {"sites", "test_sets", "comparisons", "report", "results_database"}
_USUAL_CONTEXT, _MOST_CONTEXT, _MOST_AT_ONCE = 3, 100, 256
_SUFFIXES = re.compile(r"(\.(txt|en|eng|out|hyp|sgm|xml|gz|xz|bz2))+$")

TestSets = Mapping[str, Mapping[str, TestText]]


class System(Block):
    """Someone else's system."""

    outputs: dict[Language, dict[str, File]] | None = None
    command: Annotated[str, Field(min_length=1)] | None = None
    huggingface: str | None = None
    revision: Note | None = None
    api: Address | None = None
    model: Annotated[Note, Field(min_length=1)] | None = None
    key_env: Variable | None = None
    concurrency: Annotated[int, Field(ge=1, le=_MOST_AT_ONCE)] = AT_ONCE
    options: dict[str, JsonValue] = {}
    context: Annotated[int, Field(ge=0, le=_MOST_CONTEXT, strict=True)] | None = None
    annotate: bool = False
    max_minutes: Minutes = A_DAY
    languages: Languages | None = None
    encoding: Encoding | None = None
    field: Note | None = None
    version: Note | None = None
    date: Note | None = None
    prompt: str | None = None
    _found_as: str | None = PrivateAttr(None)
    _in_campaigns: set[tuple[str, str]] = PrivateAttr(default_factory=set)

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if [self.outputs, self.command, self.huggingface, self.api].count(None) != 3:
            raise ValueError("give exactly one of `outputs`, `command`, `huggingface`, `api`.")
        origins = {"revision": "huggingface", "max_minutes": "command", "field": "outputs"}
        origins |= dict.fromkeys(("model", "key_env", "concurrency", "options"), "api")
        for key, origin in origins.items():
            if key in self.model_fields_set and not getattr(self, origin):
                raise ValueError(f"`{key}` is only for a system given by `{origin}`.")
        if self.annotate and self.outputs is not None:
            raise ValueError(
                "`annotate` cannot change translations that are already made. Give the system the "
                "output of `nsmt annotate --lang`, and name its files here."
            )
        patterns = [_is_pattern(path) for _, _, path in self.each_output()]
        if any(patterns) and not all(patterns):
            raise ValueError("some `outputs` have a * and some do not. Give each kind an entry.")
        return self

    @model_validator(mode="after")
    def _can_be_asked(self) -> Self:
        if self.api and not self.model:
            raise ValueError("name the `model` that is to translate at that `api`.")
        for key in self.options.keys() & {"model", "messages", "stream", "n"}:
            raise ValueError(f"`options` cannot set `{key}`.")
        if self.api:
            for found in re.findall(r"\{\w+\}", self.prompt or ""):
                if found not in PLACEHOLDERS:
                    raise ValueError(
                        f"the prompt has an {unknown('placeholder', found, PLACEHOLDERS)}"
                    )
        if self.context and not (self.api or self.huggingface):
            raise ValueError("`context` is for `api` and `huggingface`. A command takes {docs}.")
        if self.context and (self.prompt or not self.api) and "{context}" not in str(self.prompt):
            raise ValueError("`context` needs a `prompt` with {context}, where those lines go.")
        return self

    @property
    def lines_before(self) -> int:
        """How many earlier lines its prompt is given."""
        if self.context is not None:
            return self.context
        has_a_place = (self.api or self.huggingface) and "{context}" in (self.prompt or "")
        return _USUAL_CONTEXT if has_a_place else 0

    @property
    def kind(self) -> str:
        return next(
            (key for key in ("command", "huggingface", "api") if getattr(self, key)), "file"
        )

    @property
    def origin(self) -> str | None:
        at_endpoint = self.api and f"{self.model} at {self.api}"
        found = self.command or self.huggingface or at_endpoint or self._found_as
        return f"{found} (on the annotated source)" if self.annotate else found

    def each_output(self) -> Iterator[tuple[str, str, Path]]:
        for language, files in (self.outputs or {}).items():
            yield from ((language, test_set, path) for test_set, path in files.items())

    def outputs_in(self, language: str, test_sets: TestSets) -> dict[str, Output]:
        found = {}
        for name, path in (self.outputs or {}).get(language, {}).items():
            text = test_sets.get(name, {}).get(language)
            source = text and (text.wmt or text.source)
            author = self._found_as if (language, name) in self._in_campaigns else None
            found[name] = Output(path, author, (source, text.encoding) if text and source else None)
        return found


class _Found(NamedTuple):
    name: str
    """As the file has it."""
    entry: str
    """The study's key that it was found under."""
    language: str
    test_set: str
    path: Path
    notes: System | None


def _is_pattern(path: Path) -> bool:
    return "*" in str(path) and not path.exists()


def _matches(pattern: Path) -> Iterator[tuple[str, Path]]:
    """Each file, named by what the stars stand for. A new file thus renames no other."""
    parts = re.split(r"\*+", str(pattern))
    for match in sorted(glob.glob("*".join(map(glob.escape, parts)))):  # noqa: PTH207
        if Path(match).is_file() and not match.endswith(("~", ".part", ".tmp")):
            name = match[len(parts[0]) : len(match) - len(parts[-1])]
            yield name if parts[-1] else _SUFFIXES.sub("", name), Path(match)


def _in_globs(entry: str, system: System, test_sets: TestSets) -> Iterator[_Found]:
    inputs = {
        p.resolve() for own in test_sets.values() for t in own.values() for p in t.files.values()
    }
    for language, test_set, pattern in system.each_output():
        folder = next(parent for parent in pattern.parents if "*" not in str(parent))
        if not folder.is_dir():
            raise NsmtError(f"systems.{entry}: the folder {folder} does not exist. Check the path.")
        for name, path in _matches(pattern):
            if path.resolve() not in inputs:
                yield _Found(name, entry, language, test_set, path, system)


def _in_campaigns(test_sets: TestSets) -> Iterator[_Found]:
    for test_set, texts in test_sets.items():
        for language, text in texts.items():
            if text.wmt and (campaign := campaign_in(text.wmt, text.encoding)):
                for name in campaign.outputs if text.systems is None else text.systems:
                    if name not in campaign.outputs:
                        raise NsmtError(f"{text.wmt}: {unknown('system', name, campaign.outputs)}")
                    yield _Found(name, test_set, language, test_set, text.wmt, None)


def _key(found: _Found, taken: Collection[str]) -> str:
    """Dagster's keys have only ASCII letters, digits and underscores."""
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", found.name) if not unicodedata.combining(c)
    )
    words = re.findall("[A-Za-z0-9]+", plain)
    if not plain.isascii():
        words.append(digest(plain)[:6])
    key = "_".join(words)
    return key if key[:1].isalpha() and key.lower() not in taken else f"{found.entry}_{key}"


def expanded(
    named: Mapping[str, System], test_sets: TestSets, experiments: Collection[str]
) -> dict[str, System]:
    """With a system for each file that a glob matches, and for each system of a WMT file."""
    globs = {n: s for n, s in named.items() if any(_is_pattern(p) for *_, p in s.each_output())}
    systems = {name: system for name, system in named.items() if name not in globs}
    taken = {name.lower() for name in [*systems, *experiments, *ASSET_NAMES]}
    of_globs = (f for name, system in globs.items() for f in _in_globs(name, system, test_sets))
    groups: dict[str, list[_Found]] = {}
    for found in [*_in_campaigns(test_sets), *of_globs]:
        groups.setdefault(_key(found, taken), []).append(found)
    for key, group in groups.items():
        outputs: dict[str, dict[str, Path]] = {}
        for found in group:
            own = outputs.setdefault(found.language, {})
            if found.test_set in own or key in systems or found.name != group[0].name:
                raise NsmtError(
                    f"Two systems would be named {key}, one of them '{found.name}' of "
                    f"{found.path}. Rename one."
                )
            own[found.test_set] = found.path
        notes = next((found.notes for found in group if found.notes), System(outputs={}))
        systems[key] = system = notes.model_copy(update={"outputs": outputs})
        system._found_as = group[0].name
        system._in_campaigns = {(f.language, f.test_set) for f in group if not f.notes}
    return systems

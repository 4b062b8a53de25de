"""Reading a study file, and naming the line of whatever is wrong with it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.locations import BUNDLED
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.pipeline.study.references import faults_in
from nsmt_assets.pipeline.study.schema import Study
from nsmt_assets.pipeline.study.values import UnknownKeyError
from nsmt_assets.text.textfile import decode, read_bytes

_MESSAGES = {
    "missing": "this key is required.",
    "model_type": "expected keys and values here, such as {key: value}.",
    "dict_type": "expected keys and values here, such as {key: value}.",
}


class _Loader(yaml.SafeLoader):
    """YAML 1.1 reads 12:00:00 as a number in base 60. Here it is a time limit."""

    def construct_yaml_int(self, node: yaml.ScalarNode) -> object:  # type: ignore[override]
        return node.value if ":" in node.value else super().construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_yaml_int)


def find_study(name: str) -> Path:
    """A YAML file, or else a bundled study."""
    bundled = {path.stem: path for path in sorted((BUNDLED / "studies").glob("*.yaml"))}
    if Path(name).is_file():
        return Path(name).absolute()
    if name in bundled:
        return bundled[name]
    if Path(name).suffix or "/" in name:
        raise NsmtError(f"The study file {name} does not exist. Check the path.")
    raise NsmtError(f"{name} is no file, and an {unknown('bundled study', name, bundled)}")


def load_study(name: str) -> StudyPlan:
    path = find_study(name)
    text = decode(read_bytes(path), path)
    try:
        tree, given = yaml.compose(text, _Loader), yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else path
        problem = getattr(error, "problem", error)
        raise NsmtError(f"{place}: not valid YAML ({problem}). Check indents and quotes.") from None
    for key in _repeated_keys(tree, set()):
        line = key.start_mark.line + 1
        raise NsmtError(f"{path}, line {line}: the key '{key.value}' is given twice. Keep one.")
    try:
        plan = StudyPlan(Study.model_validate(given, context={"folder": path.parent}), path)
        faults = list(faults_in(plan))
    except ValidationError as error:
        faults = [_fault(details) for details in error.errors()]
    if faults:
        raise NsmtError("\n".join(_located(path, tree, *fault) for fault in faults))
    return plan


def _repeated_keys(node: yaml.Node | None, visited: set[int]) -> Iterator[yaml.Node]:
    if isinstance(node, yaml.MappingNode) and id(node) not in visited:
        visited.add(id(node))
        names = [key.value for key, _ in node.value]
        for index, (key, value) in enumerate(node.value):
            if key.value in names[:index]:
                yield key
            yield from _repeated_keys(value, visited)


def _fault(details: ErrorDetails) -> tuple[Sequence[object], str]:
    keys: list[object] = [key for key in details["loc"] if key != "[key]"]
    cause = details.get("ctx", {}).get("error")
    if isinstance(cause, UnknownKeyError):
        keys.append(cause.key)
    if isinstance(cause, ValueError):
        return keys, str(cause)
    return keys, _MESSAGES.get(details["type"], f"{details['msg']}, not {details['input']!r}.")


def _located(path: Path, node: yaml.Node | None, keys: Sequence[object], message: str) -> str:
    line = 1
    for key in keys:
        entries = node.value if isinstance(node, yaml.MappingNode) else []
        for name, value in entries:
            if name.value == key:
                line, node = name.start_mark.line + 1, value
    return f"{path}, line {line}: {'.'.join(map(str, keys)) or 'the study'}: {message}"

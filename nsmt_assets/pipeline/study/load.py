"""Reading a study file, and naming the line of whatever is wrong with it."""

import reprlib
import unicodedata
from collections.abc import Sequence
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
from nsmt_assets.pipeline.study.yaml_file import read_yaml

_MOST_FAULTS, _MOST_CHARACTERS = 10, 1000
_MESSAGES = {
    "missing": "this key is required.",
    "model_type": "expected keys and values here, such as {key: value}.",
    "dict_type": "expected keys and values here, such as {key: value}.",
}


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
    tree, given = read_yaml(path)
    if isinstance(given, dict) and isinstance(given.get("name"), str):
        given["name"] = unicodedata.normalize("NFC", given["name"])
    try:
        plan = StudyPlan(Study.model_validate(given, context={"folder": path.parent}), path)
        faults = list(faults_in(plan))
    except ValidationError as error:
        faults = [_fault(details) for details in error.errors()]
    if faults:
        shown = [_located(path, tree, *fault) for fault in faults[:_MOST_FAULTS]]
        more = [f"And {len(faults) - len(shown):,} more."] if len(faults) > len(shown) else []
        raise NsmtError("\n".join(shown + more))
    return plan


def _fault(details: ErrorDetails) -> tuple[Sequence[object], str]:
    keys: list[object] = [key for key in details["loc"] if key != "[key]"]
    cause = details.get("ctx", {}).get("error")
    if isinstance(cause, UnknownKeyError):
        keys.append(cause.key)
    if isinstance(cause, ValueError):
        return keys, str(cause)
    given = reprlib.repr(details["input"])[:100]
    return keys, _MESSAGES.get(details["type"], f"{details['msg']}, not {given}.")


def _located(path: Path, node: yaml.Node | None, keys: Sequence[object], message: str) -> str:
    line = 1
    for key in keys:
        entries = node.value if isinstance(node, yaml.MappingNode) else []
        for name, value in entries:
            if name.value == key:
                line, node = name.start_mark.line + 1, value
    fault = f"{'.'.join(map(str, keys)) or 'the study'}: {message}"
    if len(fault) > _MOST_CHARACTERS:
        fault = f"{fault[: _MOST_CHARACTERS // 2]} ... {fault[-_MOST_CHARACTERS // 2 :]}"
    return f"{path}, line {line}: {fault}"

"""Which study file a folder of results belongs to. Two files may give the same `name`."""

import os
from pathlib import Path

import yaml

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import read_stamped, write_json
from nsmt_assets.locations import BUNDLED

_RECORD, _FORMAT = "owner.json", 1


def _record(root: Path, file: Path) -> dict[str, object]:
    """The relative path still holds when the file and the results move together."""
    file = file.resolve()
    if file.parent == (BUNDLED / "studies").resolve():
        return {"format": _FORMAT, "bundled": file.name}
    relative = os.path.relpath(file, root.resolve())
    return {"format": _FORMAT, "file": str(file), "relative": relative}


def _stored(root: Path) -> dict[str, object]:
    try:
        return read_stamped(root / _RECORD, _FORMAT)
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _still_names(file: Path, name: str) -> bool:
    try:
        return yaml.load(file.read_bytes(), yaml.BaseLoader)["name"] == name
    except OSError:
        return False
    except (yaml.YAMLError, KeyError, TypeError):
        # A file in the middle of an edit has not given up its results.
        return True


def owners(root: Path) -> list[Path]:
    """The places where the study file that last ran in this folder may be."""
    stored = _stored(root)
    bases = {"relative": root, "file": root, "bundled": BUNDLED / "studies"}
    return [(base / str(stored[key])).resolve() for key, base in bases.items() if key in stored]


def check(root: Path, file: Path) -> None:
    """Refuse a file whose name another has taken. One that was moved or renamed passes."""
    if file.resolve() in owners(root):
        return
    for owner in owners(root):
        if _still_names(owner, root.name):
            raise NsmtError(
                f"{root} holds the results of {owner}, which is also named '{root.name}'. "
                f"Give {file} another `name`, or set NSMT_HOME to another folder. If it is to "
                f"take those results over, delete {root / _RECORD}."
            )


def claim(root: Path, file: Path) -> None:
    check(root, file)
    if (root / _RECORD).exists() and not owners(root):
        raise NsmtError(
            f"A run would replace {root / _RECORD}, which no run wrote. Move that away, give "
            "the study another `name`, or set NSMT_HOME to another folder."
        )
    if (record := _record(root, file)) != _stored(root):
        write_json(root / _RECORD, record)

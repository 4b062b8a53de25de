"""One table that holds a source, its references and several systems' outputs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nsmt_assets.errors import NsmtError
from nsmt_assets.text.cells import column_name
from nsmt_assets.text.fields import Choice, Chosen, Role, chosen_field, role_of, usual_fields
from nsmt_assets.text.texts import columns_in

_LABELS = (Role.DOCUMENTS, Role.DOMAINS, Role.SPEAKERS, Role.IDS)
_NAMES_A_SYSTEM = ("system", "system_id", "system_name", "model", "model_name")
_REMARKS = re.compile(r"(note|comment|remark|context|description|title|prompt|instruction)s?")
_WORDS = re.compile(r"[^\W\d]\S* +\S*[^\W\d]")

Columns = dict[str, list[str]]


@dataclass(frozen=True, kw_only=True)
class CampaignTable:
    sources: list[str]
    references: Columns
    outputs: Columns
    labels: dict[Role, list[str]]
    note: str
    """Which column was read as what."""


def _roles_in(field: str) -> set[Role | None]:
    """By any word of its name, as in "ref_b"."""
    return set(map(role_of, [field, *re.split(r"[\W_]", field)]))


def _may_be_an_output(field: str, cells: Sequence[str]) -> bool:
    """An empty column is one too: a system that wrote nothing must not pass unseen."""
    if not field or _REMARKS.fullmatch(column_name(field)):
        return False
    is_named = Role.OUTPUT in _roles_in(field) and any(map(str.isalpha, "".join(cells)))
    return is_named or any(map(_WORDS.search, cells)) or not "".join(cells).strip()


def _fields(
    path: Path, columns: Columns, language: str | None, chosen: Chosen
) -> dict[Role, list[str]]:
    names = list(columns)
    found = {
        role: [chosen_field(path, names, Choice(role, name)) for name in given]
        for role, given in chosen.items()
    }

    def free() -> list[str]:
        return [name for name in names if not any(name in own for own in found.values())]

    if Role.SOURCE not in found:
        found[Role.SOURCE] = [chosen_field(path, free(), Choice(Role.SOURCE, language=language))]
    for role in _LABELS:
        # A lone field would be taken for any role.
        found.setdefault(role, usual_fields([*free(), "", ""], Choice(role))[:1])
    texts = [name for name in free() if name not in _NAMES_A_SYSTEM]
    texts = [name for name in texts if _may_be_an_output(name, columns[name])]
    if Role.REFERENCE not in found:
        references = [name for name in free() if Role.REFERENCE in _roles_in(name)]
        references = [name for name in references if name in texts or role_of(name)]
        # "en" or "translation" is a reference only beside an output.
        guessed = usual_fields([*texts, "", ""], Choice(Role.REFERENCE))[:1]
        has_outputs = Role.OUTPUT in found or len(texts) > 1
        found[Role.REFERENCE] = references or (guessed if has_outputs else [])
    found.setdefault(Role.OUTPUT, [name for name in free() if name in texts])
    return found


def _side_by_side(path: Path, columns: Columns, by: str, source: str, output: str) -> Columns:
    """From a row for each system and line. The result has a column for each system, after "\\0"."""
    rows: dict[str, list[int]] = {}
    for row, system in enumerate(columns[by]):
        rows.setdefault(system, []).append(row)
    (name, first), *_ = rows.items()
    for system, own in rows.items():
        if [columns[source][row] for row in own] != [columns[source][row] for row in first]:
            raise NsmtError(
                f"{path}: the rows of '{system}' do not have the sources of '{name}', in the same "
                "order. Give each system a row for each source."
            )
    shared = {field: [cells[row] for row in first] for field, cells in columns.items()}
    return shared | {f"\0{s}": [columns[output][row] for row in own] for s, own in rows.items()}


def read_campaign_table(
    path: Path, encoding: str | None, language: str | None, chosen: Chosen
) -> CampaignTable | None:
    """None if the file is no table. Each column that has no other role is a system's."""
    if not (columns := columns_in(path, encoding)):
        return None
    fields = _fields(path, columns, language, chosen)
    (source, *_), outputs = fields[Role.SOURCE], fields[Role.OUTPUT]
    read = [name for own in fields.values() for name in own]
    note = "; ".join(f"{role}: {', '.join(own)}" for role, own in fields.items() if own)
    by = next((name for name in columns if name in _NAMES_A_SYSTEM and name not in read), None)
    if left := [name for name in columns if name and name not in (*read, by)]:
        note += f". Not read: {', '.join(left)}"
    if by and len(outputs) == 1 and columns[by]:
        columns = _side_by_side(path, columns, by, source, outputs[0])
        outputs = [name for name in columns if name.startswith("\0")]
    return CampaignTable(
        sources=columns[source],
        references={name: columns[name] for name in fields[Role.REFERENCE]},
        outputs={name.removeprefix("\0") or "output": columns[name] for name in outputs},
        labels={role: columns[fields[role][0]] for role in _LABELS if fields[role]},
        note=f"Columns of {path}. {note}.",
    )

"""Which field of a file's records holds the sources, the references or a system's outputs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from nsmt_assets.errors import NsmtError, unknown
from nsmt_assets.text.cells import column_name
from nsmt_assets.text.headers import heading, is_language


class Role(StrEnum):
    """What a file is given as."""

    SOURCE = "src"
    REFERENCE = "ref"
    OUTPUT = "hyp"
    DOCUMENTS = "docs"
    DOMAINS = "domains"
    SPEAKERS = "speakers"
    IDS = "ids"


Chosen = Mapping[Role, Sequence[str]]
"""By role, the fields that the user named."""


@dataclass(frozen=True)
class Choice:
    """What is wanted of a file that has several fields."""

    role: Role
    field: str | None = None
    """As the user named it."""
    language: str | None = None
    """The source's."""


_OWN_NAMES = {
    Role.SOURCE: "src source original foreign input",
    Role.REFERENCE: "ref refs reference references tgt trg target gold human_translation",
    Role.OUTPUT: "mt hyp hypothesis hypotheses pred predict prediction predictions predicted "
    "candidate generated generation machine_translation mt_output model_output system_output "
    "model_translation system_translation predicted_translation",
    Role.DOCUMENTS: "doc docid doc_id document document_id",
    Role.DOMAINS: "domain",
    Role.SPEAKERS: "speaker speaker_id speaker_name",
}
SHARED_NAMES = {
    Role.REFERENCE: "translation",
    Role.OUTPUT: "translation translated output response completion answer",
    Role.DOCUMENTS: "conversation_id dialogue_id dialog_id",
    Role.SPEAKERS: "role sender author user",
    Role.IDS: "id key uid uuid row_id message_id msg_id string_id utterance_id turn_id",
}
"""They count only where no field has one of the role's own names."""
_OF_ANY_TEXT = re.compile(r"text|txt|sentence|sent|segment|seg|line|content|\d+")
_STUDY_KEYS = {Role.OUTPUT: "`field: NAME`"}


def last_chosen(fields: Chosen, role: Role) -> str | None:
    """For a file that gives one text. As with any option, the last one counts."""
    return fields[role][-1] if role in fields else None


def _bare(field: str) -> str:
    """Such as "source" for "sourceText", "mt" for "result.MT", and nothing for "text"."""
    parts = [part for part in field.split(".") if not part.isdecimal()]
    last = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", "".join(parts[-1:]))
    words = re.findall(r"[^\W\d_]+|\d+", last.lower())
    bare = "_".join(word for word in words if not _OF_ANY_TEXT.fullmatch(word))
    return _bare(".".join(parts[:-1])) if not bare and parts[1:] else bare


def role_of(field: str) -> Role | None:
    """The role that a field's name alone gives it."""
    return next((role for role, names in _OWN_NAMES.items() if _bare(field) in names.split()), None)


def usual_fields(fields: Sequence[str], choice: Choice) -> list[str]:
    """Those that the likeliest of the usual names points to."""
    language = {Role.SOURCE: choice.language, Role.REFERENCE: "en", Role.OUTPUT: "en"}
    code, others = language.get(choice.role), [field for field in fields if not role_of(field)]
    in_language = [f for f in others if code and is_language(heading(f).language, code)]
    # "target_en" is a reference, and no output.
    if choice.role is Role.OUTPUT:
        in_language = [f for f in in_language if not any(map(role_of, re.split(r"[\W_]", f)))]
    means_any_text = choice.role in language and not _has_a_translation(fields, choice)
    tiers = (
        [field for field in fields if role_of(field) is choice.role],
        [field for field in others if _bare(field) in SHARED_NAMES.get(choice.role, "").split()],
        in_language,
        [field for field in others if means_any_text and _is_any_text(field)],
    )
    return next(filter(None, tiers), others if len(fields) == 1 else [])


def _is_any_text(field: str) -> bool:
    return not _bare(field) and any(map(str.isalpha, field))


def _has_a_translation(fields: Sequence[str], choice: Choice) -> bool:
    """Beside a translation, a field that is called just "text" is the source."""
    translations = {Role.REFERENCE, Role.OUTPUT}
    return choice.role in translations and any(role_of(f) in translations for f in fields)


def chosen_field(name: object, fields: Sequence[str], choice: Choice) -> str:
    """The field that the user named, or else the only one with a usual name."""
    if choice.field is not None:
        alike = [field for field in fields if column_name(field) == column_name(choice.field)]
        if not alike:
            raise NsmtError(f"{name}: {unknown('field', choice.field, fields)}")
        return choice.field if choice.field in alike else alike[0]
    found = usual_fields(fields, choice)
    if len(found) == 1:
        return found[0]
    role, what = choice.role, choice.role.name.lower()
    raise NsmtError(
        f"{name} has the fields {', '.join(fields[:50])}, and "
        f"{'several' if found else 'none'} of them {'have' if found else 'has'} a usual name for "
        f"the {what}. Choose one with --field {role}=NAME, or in a study with "
        f"{_STUDY_KEYS.get(role, f'`fields: {{{role}: NAME}}`')}."
    )

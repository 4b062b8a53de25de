"""The same clauses as chat, subtitles and preprocessed corpora write them."""

import random
import re

from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.text.scripts import UNSPACED
from training.detector.examples import Example

_LAST_MARK = re.compile(r"\s*[.!?;。！？]+$|^[¿¡]")
_PAUSE = re.compile(r"\s*[,，、]\s*")
_STRESSED = {"ar": "ás", "er": "és", "ir": "ís", "ír": "ís"}


def varied(example: Example, other: Example, language: str, draw: random.Random) -> Example:
    """`other` may be put before it, as a second sentence on the same line."""
    if draw.random() < 0.06 and len(other.text) + len(example.text) < 120:
        lead = other.text + (" " if language not in UNSPACED else "")
        moved = example.edited([(0, 0, lead)])
        example = Example(moved.text, other.marks + moved.marks)
    if language == "es" and draw.random() < 0.25:
        example = _with_vos(example)
    if draw.random() < (0.3 if language == "zh" else 0.15):
        example = example.edited((*m.span(), "") for m in _LAST_MARK.finditer(example.text))
        if draw.random() < 0.4:
            pause = "" if language == "ja" else " "
            example = example.edited((*m.span(), pause) for m in _PAUSE.finditer(example.text))
    cased = draw.choices(
        [example.text, example.text.lower(), example.text.upper()], [0.88, 0.1, 0.02]
    )[0]
    text = cased if len(cased) == len(example.text) else example.text
    return Example(text, example.marks)


def _with_vos(example: Example) -> Example:
    """As the River Plate says it: "vos tenés" for "tú tienes"."""
    edits = [
        (*m.span(), m[0][0].translate(str.maketrans("tT", "vV")) + "os")
        for m in re.finditer(r"\b[Tt]ú\b", example.text)
    ]
    for mark in example.marks:
        form = example.text[slice(*mark.span)]
        readings = [
            r for r in rules_for("es").readings(form.lower()) if r[:3] == (2, "Sing", "indicative")
        ]
        is_present = re.search("[ae]s$", form) and not re.search("(ía|aba|[ae]ra|[ae]se)s$", form)
        if mark.person == 2 and mark.labels <= {"null", "overt"} and readings and is_present:
            lemma = min(readings).lemma.removesuffix("se")
            if lemma not in ("haber", "ir", "dar", "ver") and lemma[-2:] in _STRESSED:
                new = "sos" if lemma == "ser" else lemma[:-2] + _STRESSED[lemma[-2:]]
                edits.append((*mark.span, new.capitalize() if form.istitle() else new))
    return example.edited(edits)

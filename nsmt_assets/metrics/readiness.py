"""Noticing an output that was not made ready for scoring. Nothing here changes a line."""

import re
import unicodedata
from collections.abc import Sequence

from nsmt_assets.text.cells import tidy
from nsmt_assets.text.moses import is_lowercased, is_tokenised

_MARKS = [
    (
        re.compile(r"\S@@(?: |$)|[▁￭]|(?<!\S)Ġ\w|\w ##[a-z]+\b(?!#)|\w</w>| @[-,.]@ "),
        "subword marks",
        "Join the pieces into words, or every score will be too low.",
    ),
    (
        re.compile(r"&(?:#\d+|#[xX][0-9a-fA-F]+|amp|apos|quot|lt|gt|nbsp|[lr][sd]quo);"),
        "HTML entities",
        "BLEU and chrF count them as written. Unescape them.",
    ),
    (
        re.compile(r"</?s>|<(?:pad|unk|eos)>|<\|\w+\|>|^__\w\w__|^[a-z]{3}_[A-Z][a-z]{3}\b"),
        "a model's special tokens",
        "They are scored as words. Decode without them.",
    ),
    (
        re.compile(r"</?seg\b"),
        "WMT's markup",
        "It is scored as words. Keep only the text of the segments.",
    ),
]
_WORD = re.compile(r"(?<![\w/.@#'’-])[^\W\d_]+(?![\w/@-]|\.\w)")
_ONLY_ENGLISH = re.compile(r"\b(?:the|and|of|is|are|you|that|with|this|have|it|they)\b", re.I)
_MOST_NAMED = 5


def line_list(numbers: Sequence[int]) -> str:
    """As "line 3", "lines 3, 8 and 9" or "lines 1, 2, 3, 4, 5 and 95 more"."""
    named = [f"{number}" for number in numbers[:_MOST_NAMED]]
    if len(numbers) > _MOST_NAMED:
        named.append(f"{len(numbers) - _MOST_NAMED:,} more")
    return f"lines {', '.join(named[:-1])} and {named[-1]}" if named[1:] else f"line {named[0]}"


def _in_another_script(line: str) -> bool:
    letters = [] if line.isascii() else [letter for letter in line if letter.isalpha()]
    return 2 * sum(letter > "\u036f" for letter in letters) > len(letters)


def _is_not_english(line: str) -> bool:
    """Names, and the short words that many languages share with English, are no evidence."""
    from simplemma import is_known

    if _in_another_script(line):
        return True
    if _ONLY_ENGLISH.search(line):
        return False
    found = _WORD.findall(line)
    words = [word for at, word in enumerate(found) if len(word) > 3 and (word.islower() or not at)]
    unknown = sum(not is_known(word.lower(), "en") for word in words)
    return unknown >= 2 and 2 * unknown > len(words)


def _is_copy(output: str, source: str, references: Sequence[str]) -> bool:
    """A name or an address is rightly copied."""
    if tidy(output) != tidy(source) or tidy(source) in map(tidy, references):
        return False
    return len(_WORD.findall(output)) > (0 if references else 1) or _in_another_script(output)


def _is_all_english(line: str) -> bool:
    from simplemma import is_known

    return not _in_another_script(line) and all(
        is_known(word.lower(), "en") for word in _WORD.findall(line)
    )


def reference_warnings(references: Sequence[Sequence[str]], sources: Sequence[str]) -> list[str]:
    rows = enumerate(zip(sources, *references, strict=True), start=1)
    blank = [
        number for number, (source, *own) in rows if source.strip() and not "".join(own).strip()
    ]
    if not (references and blank):
        return []
    return [f"The reference is empty in {line_list(blank)}. BLEU and chrF find no match there."]


def output_warnings(
    name: str,
    outputs: Sequence[str],
    sources: Sequence[str],
    references: Sequence[Sequence[str]] = (),
    *,
    lowercase: bool = False,
    into_english: bool = True,
) -> list[str]:
    """One sentence or two for each cause, with its lines and the mend."""
    found: dict[tuple[str, str], list[int]] = {}
    examples: dict[str, str] = {}
    rows = zip(outputs, sources, *references, strict=True)
    for number, (output, source, *wanted) in enumerate(rows, start=1):
        causes = []
        for pattern, what, mend in _MARKS:
            # What the source and a reference have too belongs to the text.
            if (mark := pattern.search(output)) and not all(
                any(map(pattern.search, texts)) for texts in ([source], wanted or [source])
            ):
                example = examples.setdefault(what, mark[0].strip())
                causes.append(
                    (f"has {what}, such as {'@@' if '@@' in example else example},", mend)
                )
        if not output.strip():
            if source.strip():
                causes.append(("is empty", "Each dropped subject there counts as missing."))
        elif _is_copy(output, source, wanted) and not (into_english and _is_all_english(output)):
            causes.append(("is a copy of the source", "Check that the system translated it."))
        elif into_english and not causes and _is_not_english(output):
            if not any(map(_is_not_english, wanted)):
                causes.append(("seems not to be in English", "Check the target language."))
        elif wanted and not unicodedata.is_normalized("NFC", output):
            mend = "BLEU and chrF take them for other letters. Save the file as Unicode NFC."
            if all(unicodedata.is_normalized("NFC", line) for line in wanted):
                causes.append(("has decomposed accents", mend))
        for cause in causes:
            found.setdefault(cause, []).append(number)
    warnings = [
        f"{name} {what} in {line_list(lines)}. {mend}" for (what, mend), lines in found.items()
    ]
    if references and into_english and is_tokenised(outputs):
        warnings.append(f"{name} looks tokenised. BLEU is comparable only on detokenised text.")
    has_case = any(line.lower() != line.upper() for line in outputs)
    counts_case = references and has_case and not lowercase
    if counts_case and is_lowercased(outputs) != is_lowercased(references[0]):
        warnings.append(
            f"Only one of {name} and the reference is lower-cased. Consider --lowercase."
        )
    return warnings

"""Noticing an output that was not made ready for scoring. Nothing here changes a line."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nsmt_assets.metrics.asides import adds_commentary, answer_to, refuses
from nsmt_assets.text import markup
from nsmt_assets.text.cells import tidy
from nsmt_assets.text.moses import is_lowercased, is_tokenised

_NOT_JUDGED = "The verdicts leave that out, but BLEU and chrF count it."
_MARKS = [
    (
        re.compile(
            r"\S@@(?: |$)|▁(?![^<>]{0,40}｜>)|￭|(?<!\S)Ġ\w|\w ##[a-z]+\b(?!#)|\w</w>| @[-,.]@ "
        ),
        "subword marks",
        "Join the pieces into words, or every score will be too low.",
    ),
    (
        re.compile(r"&(?:#\d+|#[xX][0-9a-fA-F]+|amp|apos|quot|lt|gt|nbsp|[lr][sd]quo);"),
        "HTML entities",
        "BLEU and chrF count them as written. Unescape them.",
    ),
    (
        re.compile(f"{markup.SPECIAL_TOKEN.pattern}|<unk>"),
        "a model's special tokens",
        "BLEU and chrF count them as words. Decode without them.",
    ),
    (
        re.compile(r"</?seg\b"),
        "WMT's markup",
        "BLEU and chrF count it as words. Keep only the text of the segments.",
    ),
]
_BLOCK_OF_MARKDOWN = re.compile(r"\s*(?:#{1,6}|>|\*) ")
_MARK_OF_A_LIST = re.compile(r"\s*[>*•·・●■※＊＞-]|.*#")
_QUOTES = '"“”„«»‹›「」『』〝〟＂《》'
_IN_QUOTES = re.compile(r"""\s*(?:["“«].*["”»]|['‘].*['’])[.!?]?\s*""", re.DOTALL)
_OPENS_SPEECH = re.compile(f"[{_QUOTES}‘]|&quot;|(?<!\\w)['’`]|^\\s*[-–—]")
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


def is_no_translation(answer: str, source: str) -> bool:
    """Tell whether an answer is empty, is not in English, refuses, or adds remarks of its own."""
    if not (answer.strip() and source.strip()):
        return bool(answer.strip() or source.strip())
    is_copy = _is_copy(answer, source, ()) and not _is_all_english(answer)
    is_foreign = is_copy or _is_not_english(markup.without_markup(answer, "en"))
    return is_foreign or refuses(answer, source, ()) or adds_commentary(answer, source, ())


def reference_warnings(references: Sequence[Sequence[str]], sources: Sequence[str]) -> list[str]:
    if not references:
        return []
    rows = enumerate(zip(sources, *references, strict=True), start=1)
    blank = [
        number for number, (source, *own) in rows if source.strip() and not "".join(own).strip()
    ]
    warnings = []
    if blank:
        warnings.append(
            f"The reference is empty in {line_list(blank)}. BLEU and chrF find no match there."
        )
    if is_tokenised(references[0]):
        warnings.append(
            "The reference looks tokenised. BLEU is comparable only on detokenised text."
        )
    return warnings


class _Cause(NamedTuple):
    what: str
    fix: str
    example: str | None = None


def _has_markdown(line: str) -> bool:
    return bool(markup.emphasis_marks(line) or _BLOCK_OF_MARKDOWN.match(line))


def _additions(answer: str, given: Sequence[str]) -> Iterator[_Cause]:
    """The marks that an output has, and neither the source nor any reference."""
    for pattern, what, fix in _MARKS:
        if (mark := pattern.search(answer)) and not any(map(pattern.search, given)):
            yield _Cause(f"has {what}", fix, "@@" if "@@" in mark[0] else mark[0].strip())
    is_marked = (markup.emphasis_marks(line) or _MARK_OF_A_LIST.match(line) for line in given)
    if _has_markdown(answer) and not any(is_marked):
        yield _Cause("has Markdown", f"{_NOT_JUDGED} Ask for plain text.")
    if _IN_QUOTES.fullmatch(answer) and not any(map(_OPENS_SPEECH.search, given)):
        yield _Cause("stands in quotes that the source lacks", f"{_NOT_JUDGED} Remove them.")


def _causes(output: str, source: str, wanted: Sequence[str], into_english: bool) -> list[_Cause]:
    answer = answer_to(source, output)
    causes = list(_additions(answer, [source, *wanted]))
    if answer != output:
        causes.append(_Cause("has a model's reasoning", f"{_NOT_JUDGED} Keep only the answer."))
    if not answer.strip():
        if source.strip():
            causes.append(_Cause("is empty", "Each dropped subject there counts as missing."))
    elif _is_copy(answer, source, wanted) and not (into_english and _is_all_english(answer)):
        causes.append(_Cause("is a copy of the source", "Check that the system translated it."))
    elif into_english and not causes and _is_not_english(markup.without_markup(answer, "en")):
        if not any(map(_is_not_english, wanted)):
            causes.append(_Cause("seems not to be in English", "Check the target language."))
    elif into_english and refuses(answer, source, wanted):
        causes.append(_Cause("seems to refuse to translate", "A refusal is scored as written."))
    elif wanted and not unicodedata.is_normalized("NFC", answer):
        fix = "BLEU and chrF take them for other letters. Save the file as Unicode NFC."
        if all(unicodedata.is_normalized("NFC", line) for line in wanted):
            causes.append(_Cause("has decomposed accents", fix))
    return causes


def output_warnings(
    name: str,
    outputs: Sequence[str],
    sources: Sequence[str],
    references: Sequence[Sequence[str]] = (),
    *,
    lowercase: bool = False,
    into_english: bool = True,
) -> list[str]:
    """One sentence or two for each cause, with its lines and the fix."""
    found: dict[str, tuple[_Cause, list[int]]] = {}
    rows = zip(outputs, sources, *references, strict=True)
    for number, (output, source, *wanted) in enumerate(rows, start=1):
        for cause in _causes(output, source, wanted, into_english):
            found.setdefault(cause.what, (cause, []))[1].append(number)
    warnings = [
        f"{name} {what}{f', such as {example},' if example else ''} in {line_list(lines)}. {fix}"
        for (what, fix, example), lines in found.values()
    ]
    if references and into_english and is_tokenised(outputs) and not is_tokenised(references[0]):
        warnings.append(f"{name} looks tokenised. BLEU is comparable only on detokenised text.")
    has_case = any(line.lower() != line.upper() for line in outputs)
    counts_case = references and has_case and not lowercase
    if counts_case and is_lowercased(outputs) != is_lowercased(references[0]):
        warnings.append(
            f"Only one of {name} and the reference is lower-cased. Consider --lowercase."
        )
    return warnings

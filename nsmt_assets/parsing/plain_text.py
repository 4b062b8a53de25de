"""A line as parsers expect it, with each character's offset in the line as given."""

import html
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

from nsmt_assets.parsing.unspaced import simplified
from nsmt_assets.text.markup import PLACEHOLDER, stands_for_a_number, without_markup
from nsmt_assets.text.moses import inner_spaces

_LATIN, _GREEK = "ABEZHIKMNOPTYXov", "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧον"
_TO_GREEK = str.maketrans(_LATIN, _GREEK)
_ACCENTED = dict(zip("αεηιουω", "άέήίόύώ", strict=True))
_LOOK_ALIKES = str.maketrans("’ʼ\u00b5", "''\u03bc")
_OPENING_WORD = re.compile(r"(?:^|[.!?;:«\"“¿¡])\W{0,8}(\w+)")
_ENTITY = re.compile(r"&(?:amp;)*(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]{2,8}\d?);")
_FALSE_APOSTROPHE = re.compile(r"(?<=\w)(?:[´`‘′＇](?=\w)|[´′](?!\w))")
_ITALIAN_ACCENT = re.compile(r"\b(\w*)([aeiou])'(?!\w)", re.IGNORECASE)
_ITALIAN_CLIPPED = re.compile(r"po|mo|be|ca|de|[dfv]a|sta|di", re.IGNORECASE)
# Brackets around symbols and the lone letters that serve as eyes and mouths, with any arms.
_FACE = re.compile(
    r"(?:(?<![A-Za-z])[mｍoｏ]|[ヽ＼\\٩])?"
    r"[(（](?=[^()（）]{0,12}[￣＾^´｀∀ωДд▽≧≦_＿ﾟ゜°＞><＊*・])"
    r"(?P<inside>[^()（）\d\u3041-\u3096\u4e00-\u9fff]{1,14})[)）]"
    r"(?:[mｍoｏ](?![A-Za-z])|[ノﾉ／/۶](?![\u30a1-\u30fc]))?"
)
_TWO_LETTERS = re.compile(r"[A-Za-zÀ-ÿα-ωά-ώ]{2}|[\u30a1-\u30fa\uac00-\ud7a3]{2}")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_NAMES = {"it": "Rossi", "es": "García", "el": "Άλεξ", "fi": "Virtanen"}
_NAMES |= {"zh": "王明", "ja": "太郎", "ko": "김민수"}
"""What the parser reads in place of a placeholder: a name that it knows for one."""


@dataclass
class _View:
    text: str
    starts: list[int]
    ends: list[int]

    def replace(self, pattern: re.Pattern[str], by: Callable[[re.Match[str]], str]) -> None:
        """What a match becomes spans all of the match, unless it is as long."""
        changes = [(m, new) for m in pattern.finditer(self.text) if (new := by(m)) != m[0]]
        self.edit([(*match.span(), new) for match, new in changes])

    def edit(self, changes: list[tuple[int, int, str]]) -> None:
        if not changes:
            return
        parts, starts, ends, done = [], list[int](), list[int](), 0
        for start, end, new in changes:
            kept = end if len(new) == end - start else start
            parts += [self.text[done:start], new]
            starts += self.starts[done:kept] + [self.starts[start]] * (len(new) - kept + start)
            ends += self.ends[done:kept] + [self.ends[end - 1]] * (len(new) - kept + start)
            done = end
        self.text = "".join(parts) + self.text[done:]
        self.starts, self.ends = starts + self.starts[done:], ends + self.ends[done:]


def _one_space_inside(gap: re.Match[str]) -> str:
    return " " if 0 < gap.start() < gap.end() < gap.endpos else ""


def plain_text(
    line: str, language: str, is_common_word: Callable[[str], bool]
) -> tuple[str, list[int], list[int]]:
    """The text to parse, and where each of its characters starts and ends in `line`."""
    starts = list(range(len(line)))
    view = _View(without_markup(line, language), starts, [start + 1 for start in starts])
    view.replace(_ENTITY, lambda entity: html.unescape(re.sub("(amp;)+(?=.)", "", entity[0])))
    view.edit(
        [(at, at + 1, "") for at, c in enumerate(view.text) if unicodedata.category(c) == "Cf"]
    )
    view.edit(_compositions(view.text))
    view.replace(_FACE, lambda face: _without_face(face, language))
    if language in ("zh", "ja", "ko"):
        view.replace(re.compile("(?<=[。！？!?.])[。]"), lambda stop: "")
    if language not in ("zh", "ja"):
        view.text = view.text.translate(_NARROW)
    view.replace(re.compile(r"\s+"), _one_space_inside)
    view.text = _FALSE_APOSTROPHE.sub("'", view.text.translate(_LOOK_ALIKES))
    view.edit([(at, at + 1, "") for at in sorted(inner_spaces(view.text, language))])
    is_shouted = _is_shouted(PLACEHOLDER.sub("", view.text))
    name = _NAMES.get(language, "Smith")
    view.replace(PLACEHOLDER, lambda found: "3" if stands_for_a_number(found[0]) else name)
    if is_shouted:
        view.replace(re.compile(r"\w+"), lambda word: _quiet(word[0], language, is_common_word))
        view.replace(_OPENING_WORD, lambda m: m[0].removesuffix(m[1]) + m[1].capitalize())
    if language == "el":
        view.replace(re.compile(r"\w+"), lambda word: _all_greek(word[0]))
    if language == "zh":
        view.text = simplified(view.text)
    if language == "it":
        view.replace(_ITALIAN_ACCENT, _italian_accent)
    # Parsers take a capitalised first verb for a name, just where subjects are dropped.
    view.replace(
        _OPENING_WORD,
        lambda m: m[0].removesuffix(m[1]) + m[1].lower() if is_common_word(m[1].lower()) else m[0],
    )
    return view.text, view.starts, view.ends


def _without_face(face: re.Match[str], language: str) -> str:
    """In East Asian writing a face ends its sentence. Brackets around a word are no face."""
    if _TWO_LETTERS.search(face["inside"]):
        return face[0]
    stops = {"zh": "。", "ja": "。", "ko": "."}
    return stops.get(language, " " if len(face["inside"]) > 2 else face[0])


def _compositions(text: str) -> list[tuple[int, int, str]]:
    """The edits that give Unicode's composed form: accents, kana's voicing, Hangul's letters."""
    if unicodedata.is_normalized("NFC", text):
        return []
    clusters: list[tuple[int, int, str]] = []
    for at, character in enumerate(text):
        start, _, last = clusters[-1] if clusters else (0, 0, "")
        if last and len(joined := unicodedata.normalize("NFC", last + character)) == 1:
            clusters[-1] = (start, at + 1, joined)
        else:
            clusters.append((at, at + 1, unicodedata.normalize("NFC", character)))
    return [(start, end, new) for start, end, new in clusters if new != text[start:end]]


def _is_shouted(text: str) -> bool:
    """Whether it is all in capitals. An acronym among Chinese or Korean words is not."""
    letters = [character for character in text if character.isalpha()]
    return len(letters) > 3 and all(letter.isupper() for letter in letters)


def _quiet(word: str, language: str, is_common_word: Callable[[str], bool]) -> str:
    """In small letters. Greek capitals carry no accents, so the lexicon gives them back."""
    if language == "en":
        return word if word == "I" else word.lower()
    small = (word.translate(_TO_GREEK) if language == "el" and not word.isascii() else word).lower()
    if language != "el" or len(re.findall("[αεηιουω]+", small)) < 2:
        return small
    spellings = (
        small[:at] + _ACCENTED[letter] + small[at + 1 :]
        for at, letter in reversed(list(enumerate(small)))
        if letter in _ACCENTED
    )
    return next(filter(is_common_word, spellings), small)


def _all_greek(word: str) -> str:
    return word.translate(_TO_GREEK) if re.search("[α-ωά-ώ]", word) else word


def _italian_accent(word: re.Match[str]) -> str:
    """Typists write "e'" for "è" and "puo'" for "può"; "po'" and a closing quote are no accents."""
    is_quoted = re.search(r"(?<!\w)'\w", word.string[max(word.start() - 80, 0) : word.start() + 1])
    if _ITALIAN_CLIPPED.fullmatch(word[0][:-1]) or (is_quoted and word[1]):
        return word[0]
    vowel = "é" if word[0].lower().endswith("che'") else "àèìòù"["aeiou".index(word[2].lower())]
    return word[1] + vowel

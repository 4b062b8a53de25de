"""What a line holds besides its words: tags, Markdown, subtitles' dashes and placeholders."""

import re
from collections.abc import Iterable

HIDDEN = "\u2060"
"""It takes the place of each character of markup. It has no width, so offsets stay as they are."""
PARAGRAPH = "\u2029"

_TURN_WORDS = "(?:end|start|begin)_of_[a-z]+|eo[stm](?:_id)?|bos|pad|sep|cls|extra_id_\\d+"
SPECIAL_TOKEN = re.compile(
    rf"</?s>|(?i:</?(?:[a-z]+:)?(?:{_TURN_WORDS})>)|<SPECIAL_\d+>|<</?SYS>>"
    r"|<[|｜][^<>|｜\s]{1,40}[|｜]?>|<\w{1,20}\|>|\[\|\w{1,20}\|\]"
    r"|\[/?(?:INST|EOS|BOS|SEP|CLS|PAD|gMASK)\]|^__\w\w__|^[a-z]{3}_[A-Z][a-z]{3}\b"
)
"""What a model's tokeniser writes to open and close a text or a turn."""

_FORMATTING = "a|b|i|u|c|g|p|x|v|em|strong|font|span|div|li|ul|sup|sub|code|mark|ruby|lang|h[1-6]"
TAG = re.compile(
    r"\{\\[^{}]{1,200}\}|\{[yY]:[biu]+\}|<rt>[^<>]{0,100}</rt>|<(?:\d+:)?\d\d:\d\d\.\d{3}>"
    rf"|(?i:<(?:{_FORMATTING})(?:[.\s][^<>]{{0,200}})?>)|</[\w:-]{{1,30}}>"
    r"|<[\w:-]{1,30}(?: ?/| [\w:-]+=[^<>]{1,200})>|\x1b\[[\d;?]{0,20}[A-Za-z]"
)
"""The formatting of subtitles, web pages, translation tools and terminals."""
_OPENING_TAG, _CLOSING_TAG = re.compile(r"<([\w:-]{1,30})>"), re.compile(r"</([\w:-]{1,30})>")

_ONE_BREAK = r"(?:\\{1,2}r)?\\{1,2}[nN]|(?i:<br ?/?>)|\r?\n|<eo[lb]>"
_BREAKS = re.compile(rf"(?:{_ONE_BREAK})(?P<again>(?: ?(?:{_ONE_BREAK}))+)?|\\[ht]")

EMPHASIS = re.compile(
    r"(?<![A-Za-z0-9*])(?P<stars>\*{1,3})(?=[^\s*])(?P<starred>[^*]+)(?<!\s)(?P=stars)(?!\*)"
    r"|(?<![\w^´・°<>;-])(?P<mark>_{1,3}|`|~~)(?=\S)(?P<marked>[^_`~]+)(?<!\s)(?P=mark)(?!\w)"
)
"""Markdown's bold, italics, code and striking out."""
_LINK = re.compile(r"(\[)[^\[\]]{1,200}(\]\((?:https?:|[/#])[^()\s]{0,500}\))")

_NAME = r"[^\W\d][\w.-]{0,40}"
_A_BLANK = (
    r"(?:\w{1,12} )?(?:(?:user)?name|nome|nombre|nimi|όνομα|user|utente|usuario|käyttäjä|χρήστης"
    r"|client[e]?|customer|company|azienda|empresa)(?: \w{1,12}){0,2}"
    r"|[名姓氏][前名]|名字|用户名?|이름"
)
"""What a form calls the gap for a name. Other small letters in brackets are a sound or a gloss."""
PLACEHOLDER = re.compile(
    rf"[$%#]?\{{\{{ ?(?:{_NAME}|\d+) ?\}}\}}|[$%#]?\{{ ?\$?(?:{_NAME}|\d*)(?::[\w.]{{1,6}})? ?\}}"
    r"|#[A-Za-z][A-Za-z_\d]{1,40}#|__[A-Z][A-Z_\d]{1,40}__"
    rf"|%{_NAME}%|\${_NAME}\$|(?<![A-Za-z0-9])\$[A-Za-z_]{{3,40}}"
    r"|(?<![\d%])%(?:\d+\$|\(\w{1,40}\))?(?:[sd@]|l{1,2}d)(?![A-Za-z])|(?<![\w%])%\d(?![\d.,])"
    rf"|\[\[?(?:[A-ZÀ-ÞΑ-Ω][A-ZÀ-ÞΑ-Ω_\d ]{{1,30}}|[a-z]+_\w{{1,30}}|(?i:{_A_BLANK}))\]\]?"
    rf"|<(?!unk>){_NAME}>|<@!?\w{{1,30}}>"
    r"|(?<![A-Za-z0-9.@])@[A-Za-z_À-ɏ](?:[A-Za-z0-9_À-ɏ]|[.-](?=[A-Za-z0-9]))*(?!@)"
)
"""What stands for a name or a number in software, forms, anonymised text and social media."""
_FOR_A_NUMBER = re.compile(
    r"(?i)^%.{0,45}d$|(?<![a-z])(?:n|num(?:ber)?|count|amount|total)(?![a-z])"
)

_GAP = rf"[\s{HIDDEN}]"
_DASHES = "-‐‑‒–—―−－"
_LEAD = rf"(?:[{_DASHES}]{{1,2}}(?!\d)|[•·♪♫>＞]+|[*+](?= )|#{{1,6}}(?= ))"
_OPENS_A_TURN = re.compile(rf"(?:^|(?<=[.!?…。！？{PARAGRAPH}])){_GAP}{{0,80}}(?P<mark>{_LEAD})")
_HYPHEN_BEFORE_A_WORD = re.compile(rf"(?<=\s){HIDDEN}{{0,80}}(?P<mark>[{_DASHES}])(?=[^\W\d]|[¿¡])")
_DASH_AFTER_A_BREAK = re.compile(rf"(?:{_ONE_BREAK}){HIDDEN}{{0,80}} ?[{_DASHES}]")
_ASIDE = re.compile(
    rf"(?:^|(?<=[.!?…{PARAGRAPH}]\s)){_GAP}{{0,80}}"
    rf"(?P<mark>(?:(?:\[[^\[\]]{{1,40}}\]|@\w{{1,30}}|^\d{{1,4}}[.)]){_GAP}{{1,9}}){{1,9}})"
    r"(?=[¿¡\"«“]?(?P<word>\w\w?))"
)
"""A sound, a speaker, an addressee or a number before a sentence, as in "[Musica] Ho vinto"."""


def hidden(line: str, spans: Iterable[tuple[int, int]], filling: str = HIDDEN) -> str:
    """The line, as long as before, with these spans filled in."""
    characters = list(line)
    for start, end in spans:
        characters[start:end] = filling * (end - start)
    return "".join(characters)


def emphasis_marks(line: str) -> list[tuple[int, int]]:
    """The spans of the marks around Markdown's emphasised words."""
    marks = []
    for found in EMPHASIS.finditer(line):
        start, end = found.span("starred" if found["stars"] else "marked")
        if any(map(str.isalnum, line[start:end])) and not PLACEHOLDER.fullmatch(found[0]):
            marks += [(found.start(), start), (end, found.end())]
    return marks


def _as_space(found: re.Match[str]) -> str:
    ends_a_turn = found["again"] or _DASH_AFTER_A_BREAK.match(found.string, found.start())
    return (PARAGRAPH if ends_a_turn else " ") * len(found[0])


def without_markup(line: str, language: str) -> str:
    """The line with its markup hidden and its written-out line breaks as white space.

    Each word keeps its offset. Placeholders stay, since they stand for words.
    """
    line = _BREAKS.sub(_as_space, line)
    closed = set(_CLOSING_TAG.findall(line))
    line = hidden(line, (tag.span() for tag in _OPENING_TAG.finditer(line) if tag[1] in closed))
    line = hidden(line, (tag.span() for tag in TAG.finditer(line)))
    line = hidden(line, (token.span() for token in SPECIAL_TOKEN.finditer(line)), " ")
    line = hidden(line, (link.span(part) for link in _LINK.finditer(line) for part in (1, 2)))
    # Italics may stand inside bold.
    for _ in range(2):
        line = hidden(line, emphasis_marks(line))
    line = hidden(line, (found.span("mark") for found in _OPENS_A_TURN.finditer(line)), " ")
    # Finnish joins a phrase to a noun in this way: "Harry Potter -kirja".
    if language != "fi":
        line = hidden(line, (found.span("mark") for found in _HYPHEN_BEFORE_A_WORD.finditer(line)))
    asides = (found for found in _ASIDE.finditer(line) if found["word"].istitle())
    return hidden(line.replace("♪", " "), (found.span("mark") for found in asides), " ")


def stands_for_a_number(placeholder: str) -> bool:
    """Whether it is one such as %d or {count}. Any other is taken for a name."""
    return not placeholder.startswith("@") and bool(_FOR_A_NUMBER.search(placeholder))

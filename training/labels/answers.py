"""Turns a labeller's answers, which quote words, into offsets."""

import re
from collections.abc import Sequence

from training.labels.lines import SUBJECTS, LabelledSite, Labels, Letter, Line, Rendering, Span

_WORDS_AFTER = {"R": 2, "W": 2, "P": 1, "M": 1, "C": 1, "O": 0}


def read_answers(text: str, asked: Sequence[tuple[Line, tuple[str, ...]]]) -> list[Labels]:
    """The labels of each line that was asked, with its systems. The error lists every slip."""
    sites: dict[str, list[LabelledSite]] = {}
    lines = {str(line.number): (line, systems) for line, systems in asked}
    slips = []
    for row in filter(str.strip, text.splitlines()):
        number, *cells = (cell.strip() for cell in row.split("|"))
        if number not in lines:
            slips.append(f"{row}\n    The sheet asks for no line {number}.")
            continue
        own = sites.setdefault(number, [])
        if cells != ["-"]:
            try:
                own.append(_site(cells, *lines[number], own))
            except ValueError as error:
                slips.append(f"{row}\n    {error}")
    slips += [f"Line {number} has no answer." for number in lines if number not in sites]
    if slips:
        raise ValueError("\n".join(slips))
    return [
        Labels(
            number=line.number,
            systems=systems,
            sites=tuple(sorted(sites[str(line.number)], key=lambda site: site.span)),
        )
        for line, systems in asked
    ]


def _site(
    cells: list[str], line: Line, systems: tuple[str, ...], earlier: list[LabelledSite]
) -> LabelledSite:
    translations = [line.reference, *(line.outputs[name] for name in systems)]
    if len(cells) != 2 + len(translations):
        raise ValueError(f"It needs {len(translations)} cells after who, not {len(cells) - 2}.")
    who = tuple(cells[1].split("/"))
    if not set(who) <= set(SUBJECTS):
        raise ValueError(f"Who is one or more of {'/'.join(SUBJECTS)}.")
    span = _predicate(cells[0], line.source)
    if any(site.span == span for site in earlier):
        raise ValueError("That place is a site already. Write #2 for the second place.")
    renderings, previous = [], ""
    for at, (cell, translation) in enumerate(zip(cells[2:], translations, strict=True)):
        previous = previous if cell == "=" else cell
        taken = {site.renderings[at].predicate for site in earlier}
        try:
            renderings.append(_rendering(previous, translation, taken))
        except ValueError as error:
            raise ValueError(f"{f'Output {at}' if at else 'Reference'}: {error}") from None
    return LabelledSite(span=span, who=who, renderings=tuple(renderings))


def _predicate(quoted: str, source: str) -> Span:
    word, _, nth = quoted.partition("#")
    places = [match.span() for match in re.finditer(re.escape(word), source)]
    # In a language with spaces, "es" is a word and not the end of "antes".
    whole = [match.span() for match in re.finditer(rf"(?<!\w){re.escape(word)}(?!\w)", source)]
    if whole and max(word) < "\u1100":
        places = whole
    if not word or int(nth or 1) > len(places):
        raise ValueError(f"The source has no {quoted!r}.")
    return places[int(nth or 1) - 1]


def _places(quoted: str, text: str) -> list[Span]:
    word, _, nth = quoted.replace("’", "'").partition("#")
    before = "" if word.startswith("'") else r"(?<![^\W_])"
    pattern = re.compile(rf"{before}{re.escape(word)}(?![^\W_])", re.IGNORECASE)
    places = [match.span() for match in pattern.finditer(text.replace("’", "'"))]
    places = places[int(nth) - 1 : int(nth)] if nth else places
    if not places:
        raise ValueError(f"{text!r} has no word {quoted!r}.")
    return places


def _rendering(cell: str, text: str, taken: set[Span | None]) -> Rendering:
    letter, *words = cell.split() or [""]
    if _WORDS_AFTER.get(letter) != len(words):
        raise ValueError(f"{cell!r} must be R or W and two words, P, M or C and one, or O alone.")
    if not words:
        return Rendering(letter=Letter(letter))
    predicates = _places(words[-1], text)
    predicates = [span for span in predicates if span not in taken] or predicates
    if len(words) == 1:
        return Rendering(letter=Letter(letter), predicate=predicates[0])

    def distance(pair: tuple[Span, Span]) -> int:
        """A subject usually stands just before its verb."""
        gap = pair[1][0] - pair[0][0]
        return gap if gap >= 0 else -4 * gap

    pairs = [(subject, verb) for verb in predicates for subject in _places(words[0], text)]
    subject, predicate = min(pairs, key=distance)
    return Rendering(letter=Letter(letter), subject=subject, predicate=predicate)

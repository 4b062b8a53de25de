"""TVsub, the Chinese subtitles of Wang et al. (2018), in the layout of its repository."""

import re
from pathlib import Path

import polars as pl

from nsmt_assets.corpus.read import pairs_frame
from nsmt_assets.errors import NsmtError
from nsmt_assets.text import folders, moses, spacing, wmt, wmt_markup
from nsmt_assets.text.cells import tidy
from nsmt_assets.text.scripts import LETTER
from nsmt_assets.text.textfile import same_length, split_lines, without_blank_end

_EPISODE = r"(?:^|/)(\d+)\.(zh|en)$"
_PAUSE = re.compile(rf"(?<={LETTER})\b \b(?={LETTER})")


def _pattern(part: str | None) -> str:
    # "Orignal" is how the repository spells it.
    return rf"(?:^|/)({part})(\.orignal\.zh|_trg\.sgm)$" if part else _EPISODE


def files_of(folder: Path, part: str | None) -> dict[str, Path]:
    """Without a `part`, the training episodes'."""
    return folders.files_in(folder, _pattern(part))


def _texts(folder: Path, part: str | None, encoding: str | None) -> dict[tuple[str, ...], str]:
    found: dict[tuple[str, ...], str] = {}
    for name, text in folders.texts_in(folder, _pattern(part), encoding):
        key = re.findall(_pattern(part), name)[0]
        # An archive may lie beside what was unpacked from it.
        if found.setdefault(key, text) != text:
            raise NsmtError(f"{folder} holds two different {Path(name).name}. Remove one.")
    return found


def _with_commas(line: str) -> str:
    """Subtitles write a space for a comma, which a parser needs to see."""
    return _PAUSE.sub("，", tidy(line))


def read_episodes(folder: Path, encoding: str | None = None) -> pl.DataFrame:
    """Each episode is a document. The English is lower-cased, as the references are."""
    texts = _texts(folder, None, encoding)
    if not texts:
        raise NsmtError(
            f"{folder} is a folder, so it was read as TVsub, but it has no episode such as 0.zh "
            "with 0.en. Give a table as `path`, or two files as `source` and `target`."
        )
    columns: dict[str, list[str]] = {"foreign": [], "english": [], "doc": []}
    for episode in sorted({episode for episode, _ in texts}, key=int):
        sides = []
        for side in ("zh", "en"):
            if (episode, side) not in texts:
                raise NsmtError(f"{folder} lacks {episode}.{side}, one side of an episode.")
            name = f"{episode}.{side} in {folder}"
            sides.append((name, split_lines(texts[episode, side], name)))
        length = max(len(without_blank_end(lines)) for _, lines in sides)
        chinese, english = ((name, lines[:length]) for name, lines in sides)
        columns["english"] += map(str.lower, same_length(chinese, english))
        columns["foreign"] += map(_with_commas, chinese[1])
        columns["doc"] += [episode] * length
    return pairs_frame(range(1, len(columns["doc"]) + 1), columns)


def read_part(folder: Path, part: str, encoding: str | None = None) -> pl.DataFrame:
    """The dev or test set, with all its references as ordinary text."""
    texts = _texts(folder, part, encoding)
    for ending in (".orignal.zh", "_trg.sgm"):
        if (part, ending) not in texts:
            raise NsmtError(f"{folder} lacks TVsub's {part}{ending}.")
    source, markup = (f"{part}{ending} in {folder}" for ending in (".orignal.zh", "_trg.sgm"))
    if not (segments := wmt_markup.segments(texts[part, "_trg.sgm"], markup)):
        raise NsmtError(f"{markup} is not SGML that begins with <refset>.")
    first, *others = wmt.by_author(segments, markup).values()
    english, *more = (
        [spacing.detokenise(moses.unescape(own.get(key, "")).split(), "en") for key in first]
        for own in (first, *others)
    )
    lines = same_length(
        (markup, english), (source, split_lines(texts[part, ".orignal.zh"], source))
    )
    columns = {"foreign": map(_with_commas, lines), "english": english}
    pairs = pairs_frame(range(1, len(lines) + 1), columns | {"doc": [doc for doc, _ in first]})
    further = [[own[row] for own in more if own[row]] for row in range(len(lines))]
    return pairs.with_columns(more_references=pl.Series(further, dtype=pl.List(pl.String)))

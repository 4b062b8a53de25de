"""Reads the corpora that are labelled: public ones from the data folder, and our own documents."""

import gzip
import json
import lzma
import re
import tarfile
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from training.labels.lines import Line

WRITTEN = Path(__file__).with_name("written")
OWN_OUTPUTS = Path(__file__).with_name("own_outputs")
# Where a corpus names no documents, this many lines in a row count as one.
_BLOCK = 20


def read_corpus(name: str, folder: Path) -> list[Line]:
    """The lines of a corpus such as `ja-wmt22`, whose name begins with its language."""
    language, kind = name.split("-", 1)
    if (WRITTEN / f"{name}.txt").exists():
        return list(_written(name))
    if kind in ("ntrex", "europarl"):
        return list(_table(folder / kind / f"{language}-en.tsv.gz"))
    if kind == "tatoeba":
        return list(_own_outputs(folder, language))
    return list(_READERS[name](folder))


def with_context(lines: Sequence[Line], numbers: Container[int]) -> list[Line]:
    """The lines with those numbers, and the two before each in its document."""
    return [
        line
        for at, line in enumerate(lines)
        if any(o.number in numbers and o.document == line.document for o in lines[at : at + 3])
    ]


def _members(*archives: Path) -> dict[str, str]:
    texts = {}
    for archive in archives:
        with tarfile.open(archive) as tar:
            for member in tar:
                if file := tar.extractfile(member):
                    texts[Path(member.name).name] = file.read().decode()
    return dict(sorted(texts.items()))


def _campaign(
    folder: Path, *, archives: tuple[str, ...], source: str, reference: str, system: str
) -> Iterator[Line]:
    """`source`, `reference` and `system` are patterns of file names; the last captures a name."""
    texts = _members(*(folder / "wmt" / f"{name}.tar.xz" for name in archives))
    files = {name: text.removesuffix("\n").split("\n") for name, text in texts.items()}

    def named(pattern: str) -> list[str]:
        return next((lines for name, lines in files.items() if re.search(pattern, name)), [])

    matches = {name: re.search(system, name) for name in files}
    systems = {match[1]: files[name] for name, match in matches.items() if match}
    documents = named(r"docids$")
    for at, (text, english) in enumerate(zip(named(source), named(reference), strict=True)):
        yield Line(
            number=at + 1,
            document=documents[at] if documents else f"{archives[0]}/{at // _BLOCK}",
            source=text.strip(),
            reference=english.strip(),
            outputs={name: lines[at].strip() for name, lines in systems.items()},
        )


def _wmt22_japanese(folder: Path) -> Iterator[Line]:
    with lzma.open(folder / "wmt/wmttest2022.ja-en.all.xml.xz") as file:
        root = ElementTree.parse(file).getroot()
    number = 0
    for document in root.iter("doc"):
        sides = {
            side.get("system", side.tag): [(seg.text or "").strip() for seg in side.iter("seg")]
            for side in document
        }
        sources, references = sides.pop("src"), sides.pop("ref")
        for at, (source, reference) in enumerate(zip(sources, references, strict=True)):
            number += 1
            yield Line(
                number=number,
                document=document.attrib["id"],
                source=source,
                reference=reference,
                outputs={name: lines[at] for name, lines in sides.items()},
            )


def _japanese_meetings(folder: Path) -> Iterator[Line]:
    texts = _members(folder / "dialogue/ja-en-meetings.tar.xz").values()
    meetings = [meeting for text in texts for meeting in json.loads(text)]
    turns = [(meeting["id"], turn) for meeting in meetings for turn in meeting["conversation"]]
    for at, (meeting, turn) in enumerate(turns):
        yield Line(
            number=at + 1,
            document=f"{meeting}/{turn['no'] // _BLOCK}",
            source=turn["ja_sentence"],
            reference=turn["en_sentence"],
            outputs={},
            speaker=turn["en_speaker"],
        )


def _turns(passage: str) -> list[tuple[str, str]]:
    """Each turn's speaker and words."""
    turns = []
    for line in re.sub(r"</?b>", "", passage).split("\n"):
        if match := re.fullmatch(r"\s*(?:([Pp]\d)\s*:)?\s*(\S.*?)\s*", line):
            turns.append(((match[1] or "").upper(), match[2]))
    return turns


def _korean_passages(folder: Path) -> Iterator[Line]:
    systems = ("googleTranslation", "zeroShot", "CAT")
    number = 0
    for text in _members(folder / "dialogue/ko-en-passages.tar.xz").values():
        for row in map(json.loads, text.strip().split("\n")):
            sides = [_turns(row[key]) for key in ("source", "humanTranslation", *systems)]
            if len({len(turns) for turns in sides}) > 1:
                continue
            for (speaker, source), (_, reference), *outputs in zip(*sides, strict=True):
                number += 1
                yield Line(
                    number=number,
                    document=f"{row['category']}/{row['Index']}",
                    source=source,
                    reference=reference,
                    outputs={name: turn[1] for name, turn in zip(systems, outputs, strict=True)},
                    speaker=speaker,
                )


def _rows(path: Path) -> list[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
        return [line.rstrip("\n").split("\t") for line in file][1:]


def _table(path: Path) -> Iterator[Line]:
    for at, (source, reference, document) in enumerate(_rows(path)):
        yield Line(number=at + 1, document=document, source=source, reference=reference, outputs={})


def _own_outputs(folder: Path, language: str) -> Iterator[Line]:
    """What this project's small models made of Tatoeba's sentences, given by their row."""
    rows = _rows(folder / "tatoeba" / f"{language}-en.tsv.gz")
    for entry in (OWN_OUTPUTS / f"{language}.tsv").read_text(encoding="utf-8").splitlines():
        number, output = entry.split("\t")
        source, reference = rows[int(number) - 1][:2]
        outputs = {"quick": output}
        yield Line(
            number=int(number), document=source, source=source, reference=reference, outputs=outputs
        )


def _written(name: str) -> Iterator[Line]:
    prefix = "test-" if name.split("-")[1].startswith("test") else ""
    document = ""
    text = (WRITTEN / f"{name}.txt").read_text(encoding="utf-8")
    for number, row in enumerate(text.splitlines(), 1):
        if row.startswith("#"):
            document = f"{prefix}{name}/{number}"
        elif row.strip():
            cells = [cell.strip() for cell in row.split("|")]
            if not 3 <= len(cells) <= 6:
                raise ValueError(f"{name}.txt, line {number}: {len(cells)} cells, not 3 to 6.")
            speaker, source, reference, *outputs = cells
            yield Line(
                number=number,
                document=document,
                source=source,
                reference=reference,
                outputs=dict(zip(("plain", "free", "weak"), outputs, strict=False)),
                speaker=speaker,
            )


_READERS: dict[str, Callable[[Path], Iterator[Line]]] = {
    "ja-wmt22": _wmt22_japanese,
    "ja-meetings": _japanese_meetings,
    "ko-passages": _korean_passages,
    "ja-wmt21": partial(
        _campaign,
        archives=("wmt21-ja-en",),
        source=r"src\.ja$",
        reference=r"ref\.A\.en$",
        system=r"hyp\.(.+)\.en$",
    ),
    "zh-wmt22": partial(
        _campaign,
        archives=("wmt22-zh-en", "wmt22-zh-en-llm"),
        source=r"src\.zh$",
        reference=r"ref\.A\.en$",
        system=r"(?:hyp|ref)\.(?!A\.)(.+)\.en$",
    ),
    "es-wmt13": partial(
        _campaign,
        archives=("wmt13-es-en",),
        source=r"ref\.es$",
        reference=r"ref\.en$",
        system=r"es-en\.([^.]+)",
    ),
    "fi-wmt18": partial(
        _campaign,
        archives=("wmt18-fi-en",),
        source=r"src\.fi$",
        reference=r"ref\.en$",
        system=r"2018\.([^.]+)\.\d+\.fi-en$",
    ),
}

"""Draws lines and outputs from a corpus, and lays them out for a labeller."""

import gzip
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from training.labels.lines import Labels, Line, Part

Asked = tuple[Line, tuple[str, ...]]
_CHARACTERS_A_SHEET = 26_000
_LINES_A_DOCUMENT = 40


def reserved_sources(folder: Path, language: str) -> set[str]:
    """The lines of `judged/*-dev`, which are for evaluation alone."""
    path = folder / "judged" / f"{language}-dev.jsonl.gz"
    if not path.exists():
        return set()
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return {json.loads(row)["text"].strip() for row in file}


def draw(lines: Sequence[Line], reserved: set[str], most: int, outputs: int) -> list[Asked]:
    """Whole documents at random, and for each line that many different outputs, shuffled."""
    generator = random.Random(1)
    documents = [list(own) for _, own in groupby(lines, key=lambda line: line.document)]
    generator.shuffle(documents)
    seen = set(reserved)
    asked: list[Asked] = []
    for document in documents:
        if len(asked) >= most:
            break
        for line in document[:_LINES_A_DOCUMENT]:
            if line.source in seen:
                continue
            seen.add(line.source)
            names = generator.sample(sorted(line.outputs), len(line.outputs))
            distinct = {line.outputs[name]: name for name in names if line.outputs[name]}
            asked.append((line, tuple(distinct.values())[:outputs]))
    return asked


def draw_more(lines: Sequence[Line], labelled: Sequence[Labels], outputs: int) -> list[Asked]:
    """Outputs that have no labels yet, of the training lines in which a site was found."""
    generator = random.Random(2)
    done = defaultdict[int, list[str]](list)
    for labels in labelled:
        if labels.sites:
            done[labels.number] += labels.systems
    asked: list[Asked] = []
    for line in lines:
        if line.number in done and line.part is Part.TRAIN:
            seen = {line.outputs[name] for name in done[line.number]}
            new = {text: name for name, text in line.outputs.items() if text and text not in seen}
            if names := generator.sample(sorted(new.values()), min(len(new), outputs)):
                asked.append((line, tuple(names)))
    return asked


def lay_out(lines: Sequence[Line], asked: Sequence[Asked]) -> Iterator[tuple[str, list[Asked]]]:
    """Each sheet's text, with what it asks. A line comes after the three before it."""
    places = {line.number: at for at, line in enumerate(lines)}
    text, own, last = "", list[Asked](), -2
    for line, systems in asked:
        if len(text) > _CHARACTERS_A_SHEET:
            yield text, own
            text, own, last = "", [], -2
        at = places[line.number]
        start = max(at - 3, 0)
        if start <= last + 1 <= at and lines[last].document == line.document:
            start = last + 1
        else:
            text += "\n--- new document\n"
        for earlier in lines[start:at]:
            if earlier.document == line.document:
                text += f"(context) {_said(earlier)}\n"
        text += f"\n[{line.number}] {_said(line)}\nref: {line.reference}\n"
        text += "".join(f"{n}: {line.outputs[name]}\n" for n, name in enumerate(systems, 1))
        own.append((line, systems))
        last = at
    yield text, own


def _said(line: Line) -> str:
    return f"<{line.speaker}> {line.source}" if line.speaker else line.source

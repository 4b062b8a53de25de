"""AnCora's Spanish clauses, whose kinds of subject people marked."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from training.detector.examples import ANY_KIND, Example, Mark, one_of


def read_ancora(path: Path) -> Iterator[Example]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    for row in rows:
        marks = [
            Mark(
                (clause["start"], clause["end"]),
                ANY_KIND if clause["subject"] == "unmarked" else one_of(clause["subject"]),
                clause["person"],
                clause["number"],
            )
            for clause in row["clauses"]
        ]
        yield Example(row["text"], marks)

"""Labels against those that come with TVsub and Keyaki, which no method has learnt from."""

import gzip
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

import numpy as np

from benchmarks.places import data
from benchmarks.studies import Study
from nsmt_assets.corpus import tvsub
from nsmt_assets.metrics import resampling
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.recovery import empties
from nsmt_assets.recovery.annotator import Annotator
from nsmt_assets.recovery.empties import Empty
from nsmt_assets.recovery.writing_in import dropped_subjects
from nsmt_assets.results.formats import with_interval
from nsmt_assets.text.folders import texts_in

_PRONOUNS = {
    **{form: form for form in ("我", "我们", "你", "他", "她", "它", "他们")},
    **{"你们": "你", "她们": "他们", "它们": "他们", "这": "它"},
}
"""Subjects and objects, as far as English tells them apart. Our labels have no possessives."""

Label = tuple[int, str]
"""How many letters stand before a pronoun, and the pronoun."""


def _f1(gold: Iterable[Counter], found: Iterable[Counter]) -> list[str]:
    """Precision, recall, and F1 with its interval."""
    pairs = zip(gold, found, strict=True)
    counts = np.array([[(a & b).total(), b.total(), a.total()] for a, b in pairs], float)
    right, proposed, wanted = counts.sum(axis=0)
    sums = resampling.bootstrap(counts)
    low, high = np.percentile(2 * sums[:, 0] / (sums[:, 1] + sums[:, 2]), [2.5, 97.5])
    f1 = with_interval("f1", 2 * right / (proposed + wanted), low, high)
    return [f"{right / max(proposed, 1):.2f}", f"{right / wanted:.2f}", f1]


def _letters(text: Iterable[str]) -> int:
    return sum(map(str.isalnum, "".join(text)))


def _inserted(plain: str, labelled: str) -> list[Label]:
    before, after = plain.split(), labelled.split()
    return [
        (_letters(before[:start]), _PRONOUNS[word])
        for kind, start, _, first, last in SequenceMatcher(None, before, after, False).get_opcodes()
        for word in after[first:last]
        if kind == "insert" and word in _PRONOUNS
    ]


def _labels(text: str, found: Iterable[Empty]) -> list[Label]:
    return [(_letters(text[: e.offset]), _PRONOUNS[e.form]) for e in found if e.form in _PRONOUNS]


def _wang_s(part: str, kind: str) -> list[list[Label]]:
    texts = texts_in(data("tvsub"), f"{part}_({kind}_dp_|)src$")
    files = {name.rpartition("/")[2]: text.splitlines() for name, text in texts}
    return list(map(_inserted, files[f"{part}_src"], files[f"{part}_{kind}_dp_src"]))


def against_wang_s_oracle(part: str) -> Iterator[list[str]]:
    """Score `nsmt annotate` on TVsub's dev or test set. The latter has their labels too."""
    rows, gold = tvsub.read_part(data("tvsub"), part), _wang_s(part, "oracle")
    lines, documents = rows["foreign"].to_list(), rows["doc"].to_list()
    subjects = dropped_subjects(lines, Parser("zh"), documents)
    ours = [
        _labels(line, (s.empty for s in own)) for line, own in zip(lines, subjects, strict=True)
    ]

    def unplaced(labels: Sequence[list[Label]]) -> Iterator[Counter]:
        return (Counter(pronoun for _, pronoun in own) for own in labels)

    theirs = {"Wang et al.'s": _wang_s(part, "auto")} if part == "test" else {}
    for name, found in {"`nsmt annotate`": ours, **theirs}.items():
        placed = _f1(map(Counter, gold), map(Counter, found))[-1]
        count = str(sum(map(len, gold)))
        yield [name, count, *_f1(unplaced(gold), unplaced(found)), placed]


def against_keyaki_s_other_files(study: Study) -> dict[str, str]:
    """By method, its F1 at telling which one-clause sentences drop their subject."""
    with gzip.open(data("zeros/ja-dev.jsonl.gz"), "rt", encoding="utf-8") as file:
        rows = [row for row in map(json.loads, file) if row["main"] in ("null", "overt")]
    models, scores = study.built("recovery_models", "ja").folder / "models", {}
    for method in study.plan.recovery.methods:
        annotator = Annotator(models, study.plan.parsers("ja").source, {"any": method})
        found = [
            any((e.category, e.role) == (empties.DROPPED, "subject") for e in own)
            for own in annotator.annotate([row["text"] for row in rows])
        ]
        gold = (Counter(dropped=row["main"] == "null") for row in rows)
        scores[method] = _f1(gold, (Counter(dropped=own) for own in found))[-1]
    return scores

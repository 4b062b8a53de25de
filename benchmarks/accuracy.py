"""How far the scorer can be trusted, on text that was not read while it was written.

`python -m training.detector.evaluate` measures `nsmt detect`, and `training.judge.evaluate` the
verdicts against the project's own labels.
"""

import argparse
import gzip
import json
import random
import re
import tarfile
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nsmt_assets import score
from training.detector import measures
from training.detector.evaluate import figures
from training.detector.examples import is_unread

_PRONOUNS = "I blinked, we coughed, you hiccuped, he snored, she skied, it rusted, they wept."
_PRONOUN = re.compile(r"\b(?:I|we|you|he|she|it|they)\b", re.IGNORECASE)
_OTHER = {"i": "they", "we": "they"} | dict.fromkeys(("you", "he", "she", "it", "they"), "we")
_CHAIN = "I hope and you hope and we hope and he hopes and she hopes and they hope and"
_FLOOR_LINES = 150


def _row(name: str, value: float, interval: list[float] | tuple[float, float], n: int) -> str:
    return f"| {name} | {value:.3f} | {interval[0]:.3f} to {interval[1]:.3f} | {n} |"


def chinese_sites(data: Path) -> Iterator[str]:
    """The sites, found with the reference's help, against the gaps that people marked."""
    rows = measures.chinese_rows(data / "zeros/zh-dev.jsonl.gz")
    sources, references, documents = (
        [r[key] for r in rows] for key in ("text", "reference", "doc")
    )
    (result,) = score(sources, references, references, "zh", documents=documents)
    verbs = defaultdict[int, list[int]](list)
    for site in result["site_verdicts"]:
        verbs[site["line"] - 1].append(site["verb_start"])
    found = figures(o for at, row in enumerate(rows) for o in measures.gaps_found(row, verbs[at]))
    yield _row("zh: F1 of the sites", found.f1, found.interval, found.gold)


def chinese_judges(data: Path) -> Iterator[str]:
    """Matthews's correlation with a judge's mark that a subject was not restored."""
    with gzip.open(data / "zeros/zh-judged-dev.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = [row for row in map(json.loads, file) if is_unread(row["text"])]
    sources, references, outputs = ([r[k] for r in rows] for k in ("text", "reference", "output"))
    (result,) = score(sources, references, outputs, "zh")
    sites = result["site_verdicts"]
    faulted = {s["line"] for s in sites if s["verdict"] != "correct"}
    marks = np.array([(r["faulted"][0], line in faulted) for line, r in enumerate(rows, start=1)])
    # Several systems translated each sentence, so whole sentences are resampled.
    groups = [marks[[source == own for own in sources]] for source in dict.fromkeys(sources)]
    draw = random.Random(0)
    resampled = (np.concatenate(draw.choices(groups, k=len(groups))) for _ in range(2000))
    interval = np.percentile([np.corrcoef(own.T)[0, 1] for own in resampled], [2.5, 97.5])
    yield _row("zh: correlation", np.corrcoef(marks.T)[0, 1], interval.tolist(), len(rows))


def second_translation(data: Path) -> Iterator[str]:
    """WMT22's Chinese reference B, scored against reference A."""
    with tarfile.open(data / "wmt/wmt22-zh-en.tar.xz") as archive:
        files = {
            member.name.partition("zh-en.")[2]: file.read().decode().removesuffix("\n").split("\n")
            for member in archive
            if (file := archive.extractfile(member))
        }
    documents = [line.split("\t")[-1] for line in files["docids"]]
    sources, first, second, documents = (
        [line for line, document in zip(lines, documents, strict=True) if is_unread(document)]
        for lines in (files["src.zh"], files["ref.A.en"], files["ref.B.en"], documents)
    )
    (result,) = score(sources, first, second, "zh", documents=documents)
    for name in ("missing", "wrong", "restored"):
        yield _row(
            f"zh, a person: {name}", result[name], result["intervals"][name], result["sites"]
        )


def floors(data: Path) -> Iterator[str]:
    """What outputs earn on NTREX that cheat, or translate nothing."""
    for language in ("it", "es", "el", "fi", "zh", "ja", "ko"):
        text = gzip.decompress((data / f"ntrex/{language}-en.tsv.gz").read_bytes()).decode()
        rows = random.Random(2).sample(text.removesuffix("\n").split("\n")[1:], _FLOOR_LINES)
        sources, references = ([row.split("\t")[column] for row in rows] for column in (0, 1))
        outputs = {
            "swapped": [_PRONOUN.sub(lambda m: _OTHER[m[0].lower()], own) for own in references],
            "chained": [_PRONOUN.sub(_CHAIN, own) for own in references],
            "pronouns": [_PRONOUNS] * _FLOOR_LINES,
            "unrelated": references[1:] + references[:1],
        }
        for own in score(sources, references, outputs, language):
            interval = own["intervals"]["restored"]
            yield _row(f"{language}: {own['name']}", own["restored"], interval, own["sites"])


def main() -> None:
    checks = {c.__name__: c for c in (chinese_sites, chinese_judges, second_translation, floors)}
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--only", choices=checks, action="append")
    args = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    print("| measure | value | 95% interval | n |\n| --- | --- | --- | --- |")
    for name in args.only or checks:
        print(*checks[name](args.data), sep="\n", flush=True)


if __name__ == "__main__":
    main()

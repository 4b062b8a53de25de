"""BLEU and chrF. sacreBLEU counts each sentence; the formulas here take many sums at once."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from nsmt_assets.parsing.tokens import tokenise

BLEU_COLUMNS = [
    "output_length",
    "reference_length",
    *(f"{kind}{n}" for kind in ("match", "total") for n in range(1, 5)),
]
CHRF_COLUMNS = [f"{kind}{n}" for n in range(1, 7) for kind in ("output", "reference", "match")]


def bleu(sums: np.ndarray) -> np.ndarray:
    """With sacreBLEU's default smoothing: each order without a match halves the next such's."""
    length, reference_length, matches, totals = (
        sums[..., 0],
        sums[..., 1],
        sums[..., 2:6],
        sums[..., 6:10],
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
        logs = np.log(smoothed / totals).mean(axis=-1) + np.minimum(
            1 - reference_length / length, 0
        )
        return np.where(
            (totals > 0).all(axis=-1) & (matches > 0).any(axis=-1), 100 * np.exp(logs), 0.0
        )


def chrf(sums: np.ndarray) -> np.ndarray:
    output, reference, matches = (sums[..., start::3] for start in range(3))
    counted = (output > 0) & (reference > 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        precision, recall = (
            np.where(counted, matches / whole, 0).sum(-1) / counted.sum(-1)
            for whole in (output, reference)
        )
        return np.nan_to_num(100 * 5 * precision * recall / (4 * precision + recall))


def _without_blanks(references: Sequence[Sequence[str]]) -> list[Any]:
    """A blank line beside a real reference is none. As a text, it would void BLEU's brevity."""
    rows = [
        [line if line.strip() else None for line in row] if "".join(row).strip() else row
        for row in zip(*references, strict=True)
    ]
    return list(zip(*rows, strict=True))


def _moses(lines: Sequence[str], language: str) -> list[str]:
    return [" ".join(tokenise(line, language)) for line in lines]


@lru_cache(maxsize=1)
def _counters(
    references: tuple[tuple[str, ...], ...], lowercase: bool, language: str, tokeniser: str
) -> dict[str, Any]:
    """They hold the references' n-grams, which are the same for each system."""
    from sacrebleu.metrics import BLEU, CHRF

    plain = _without_blanks(references)
    tokenised = _without_blanks([_moses(lines, language) for lines in references])
    return {
        "bleu": BLEU(lowercase, force=True, tokenize=tokeniser, references=plain),
        "chrf": CHRF(lowercase=lowercase, references=plain),
        "bleu_tokenised": BLEU(lowercase, force=True, tokenize="none", references=tokenised),
    }


def surface_statistics(
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    lowercase: bool,
    language: str = "en",
    tokeniser: str = "13a",
) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """A column of counts for each statistic, and each metric's signature."""
    columns: dict[str, np.ndarray] = {}
    counters = _counters(tuple(map(tuple, references)), lowercase, language, tokeniser)
    for name, counter in counters.items():
        lines = _moses(outputs, language) if name == "bleu_tokenised" else outputs
        # sacreBLEU has no public way to the counts; a test holds this one to its command's scores.
        counts = np.array(counter._extract_corpus_statistics(lines, None), dtype=float)
        names = CHRF_COLUMNS if name == "chrf" else BLEU_COLUMNS
        columns |= {f"{name}.{column}": counts[:, at] for at, column in enumerate(names)}
    return columns, {name: str(counter.get_signature()) for name, counter in counters.items()}

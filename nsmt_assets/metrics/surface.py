"""BLEU and chrF. sacreBLEU counts each sentence; the formulas here take many sums at once."""

from collections.abc import Sequence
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


def surface_statistics(
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    lowercase: bool,
    language: str = "en",
    tokeniser: str = "13a",
) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """A column of counts for each statistic, and each metric's signature."""
    from sacrebleu.metrics import BLEU, CHRF

    def moses(lines: Sequence[str]) -> list[str]:
        return [" ".join(tokenise(line, language)) for line in lines]

    tokenised = BLEU(lowercase, force=True, tokenize="none")
    columns: dict[str, np.ndarray] = {}
    signatures = {}
    for name, metric, names, given in [
        (
            "bleu",
            BLEU(lowercase, force=True, tokenize=tokeniser),
            BLEU_COLUMNS,
            (outputs, references),
        ),
        ("chrf", CHRF(lowercase=lowercase), CHRF_COLUMNS, (outputs, references)),
        (
            "bleu_tokenised",
            tokenised,
            BLEU_COLUMNS,
            (moses(outputs), [moses(r) for r in references]),
        ),
    ]:
        # sacreBLEU has no public way to the counts; a test holds this one to its command's scores.
        counts = np.array(
            metric._extract_corpus_statistics(given[0], _without_blanks(given[1])), dtype=float
        )
        columns |= {f"{name}.{column}": counts[:, at] for at, column in enumerate(names)}
        signatures[name] = str(metric.get_signature())
    return columns, signatures

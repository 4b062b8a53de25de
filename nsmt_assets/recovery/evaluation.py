"""Precision, recall and F1 of recovered empty categories (Chung and Gildea's Table 7)."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from nsmt_assets.metrics import resampling
from nsmt_assets.recovery.empties import DROPPED, Empty, gap_of
from nsmt_assets.recovery.methods import Example

WITH_PRONOUN = "*pro* and its pronoun"


def _counts(
    gold: Sequence[Example],
    found: Sequence[list[Empty]],
    category: str,
    detail: Callable[[Empty], object],
) -> np.ndarray:
    """For each sentence: right, found and gold. Right is the same category in the same gap."""
    rows = []
    for (sentence, wanted), own in zip(gold, found, strict=True):
        theirs, ours = (
            Counter(
                (gap_of(sentence, e.offset), detail(e)) for e in empties if e.category == category
            )
            for empties in (wanted, own)
        )
        rows.append([(ours & theirs).total(), ours.total(), theirs.total()])
    return np.array(rows, dtype=float)


def _f1(sums: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return 2 * sums[..., 0] / (sums[..., 1] + sums[..., 2])


def scores(gold: Sequence[Example], found: Sequence[list[Empty]]) -> Iterator[dict[str, object]]:
    """One row per category of the gold. The interval resamples sentences."""
    every = [empty for _, empties in gold for empty in empties]
    tables = {
        c: _counts(gold, found, c, lambda e: None) for c in sorted({e.category for e in every})
    }
    if any(empty.pronoun for empty in every):
        tables[WITH_PRONOUN] = _counts(gold, found, DROPPED, lambda empty: empty.pronoun)
    for category, counts in tables.items():
        right, proposed, wanted = totals = counts.sum(axis=0)
        resampled = _f1(resampling.bootstrap(counts))
        f1, informative = float(_f1(totals)), int(np.count_nonzero(counts.any(axis=1)))
        low, high = resampling.share_interval(f1, resampled, informative, float(proposed + wanted))
        yield {
            "category": category,
            "precision": right / proposed if proposed else None,
            "recall": right / wanted,
            "f1": f1,
            "ci_low": low,
            "ci_high": high,
            "n": int(wanted),
            "sentences": len(gold),
        }

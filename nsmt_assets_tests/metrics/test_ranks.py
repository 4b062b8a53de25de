from itertools import combinations

import polars as pl

from nsmt_assets.metrics import aggregate, resampling
from nsmt_assets.metrics.ranks import rank_ranges


def test_only_a_significant_gap_narrows_a_rank():
    tests = [("a", "b", 1, 0.2), ("c", "a", -3, 0.01), ("b", "c", 2, 0.05), ("d", "c", -1, 0.04)]
    assert rank_ranges("abcd", tests) == {"a": (1, 3), "b": (1, 4), "c": (2, 3), "d": (2, 4)}


def test_a_clear_winner_is_found_among_very_many_pairs():
    def system(restored):
        return [pl.DataFrame({"sites": [1.0] * 40, "restored": [restored] * 40})]

    systems = {0: system(1.0), **{number: system(0.0) for number in range(1, 34)}}
    found = aggregate.compare(
        systems, list(combinations(systems, 2)), resampling.units_of([None] * 40)
    )
    tests = [(c.first, c.second, c.difference, c.p_holm) for c in found if c.metric == "restored"]
    assert rank_ranges(list(systems), tests)[0] == (1, 1)

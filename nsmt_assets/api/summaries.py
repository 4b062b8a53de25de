"""From each system's sentence scores to the result that `score` gives for it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

import polars as pl

from nsmt_assets.api.cautions import flagged_lines
from nsmt_assets.metrics import aggregate, plugins, resampling
from nsmt_assets.metrics.aggregate import Comparison, Estimate
from nsmt_assets.metrics.ranks import rank_ranges
from nsmt_assets.metrics.registry import FROM_ENGLISH_METRICS, METRICS
from nsmt_assets.metrics.sentences import Scored


def _scores(estimates: Sequence[Estimate], metrics: Sequence[str]) -> dict[str, Any]:
    whole = {found.metric: found for found in estimates if found.slice is None}
    return {
        **{metric: whole[metric].value if metric in whole else None for metric in metrics},
        "intervals": {metric: [found.ci_low, found.ci_high] for metric, found in whole.items()},
        "n": {metric: found.n for metric, found in whole.items()},
        "slices": [
            {key: value for key, value in asdict(found).items() if key != "spread"}
            for found in estimates
            if found.slice
        ],
    }


def _tests_of(name: str, comparisons: Sequence[Comparison[str]]) -> list[dict[str, Any]]:
    return [
        {
            "against": found.second,
            **{
                key: value for key, value in asdict(found).items() if key not in ("first", "second")
            },
        }
        for found in comparisons
        if found.first == name
    ]


def summaries(
    scored: Mapping[str, Scored],
    statistics: Mapping[str, pl.DataFrame],
    documents: Sequence[str | None],
    domains: Sequence[str | None],
    baseline: str | None,
) -> dict[str, dict[str, Any]]:
    units = resampling.units_of(documents)
    runs = {name: [own] for name, own in statistics.items()}
    pairwise = aggregate.compare(runs, [(b, a) for a, b in combinations(scored, 2)], units)
    # A family of its own: fewer tests need less correction than all the pairs do.
    to_baseline = [(name, baseline) for name in scored if baseline not in (None, name)]
    against_baseline = aggregate.compare(runs, [(a, str(b)) for a, b in to_baseline], units)
    ranks = rank_ranges(
        list(scored),
        [(c.first, c.second, c.difference, c.p_holm) for c in pairwise if c.metric == "restored"],
    )
    built_in = [metric for metric in METRICS if metric not in FROM_ENGLISH_METRICS]
    return {
        name: {
            "hyp": name,
            "name": name,
            "rank": list(ranks[name]) if "restored" in own.statistics.columns else None,
            "sentences": len(documents),
            "sites": own.sites.height,
            **_scores(
                aggregate.estimates([aggregate.with_domains(statistics[name], domains)], units),
                [*built_in, *plugins.metrics_in(statistics[name].columns)],
            ),
            "comparisons": _tests_of(name, pairwise),
            "against_baseline": _tests_of(name, against_baseline),
            "flagged_lines": flagged_lines(own),
            "signatures": own.signatures,
            "resampled": units.name,
            "site_verdicts": [
                {"line": site.pop("row") + 1, **site} for site in own.sites.to_dicts()
            ],
        }
        for name, own in scored.items()
    }

"""How well gender cues are detected, on the starter suite's gold labels and on MT-GenEval.

MT-GenEval has each sentence in a feminine and a masculine version. If their source texts are the
same, the source is surely ambiguous; if they differ, some word in it is gendered.
"""

from collections import Counter
from pathlib import Path

import polars as pl

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.starter import generate
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.pronouns import GENDERED


def count(language: str, pairs: pl.DataFrame) -> Counter[tuple[str, str]]:
    """By the true label and ours."""
    pairs = pairs.filter(pl.col("english").str.contains(GENDERED))
    parsers = Parsers(Parser(language), Parser("en"))
    analyses = parsers.analyse(pairs["foreign"].to_list(), pairs["english"].to_list())
    sites = (analysis.gender_site for analysis in analyses)
    ours = ("left out" if not site else "cued" if site.cue else "ambiguous" for site in sites)
    return Counter(zip(pairs["truth"], ours, strict=True))


def main() -> None:
    for language in ("it", "es", "el", "fi"):
        truth = pl.col("cue").replace_strict(
            {"ambiguous": "ambiguous", None: "left out"}, default="cued"
        )
        print(
            "starter",
            language,
            dict(count(language, generate.suite(language, 400).with_columns(truth=truth))),
        )
    for language in ("it", "es"):
        path = Path(__file__).parent / f"data/mt-geneval/{language}-en.tsv.gz"
        pairs = pl.read_csv(path, separator="\t", quote_char=None).rename(
            {language: "foreign", "en": "english"}
        )
        is_same = pl.col("foreign").n_unique().over("pair_id") == 1
        pairs = pairs.with_columns(
            truth=pl.when(is_same).then(pl.lit("same")).otherwise(pl.lit("differs"))
        )
        print("MT-GenEval", language, dict(count(language, pairs.sort("pair_id").head(600))))


if __name__ == "__main__":
    main()

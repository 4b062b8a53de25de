"""Counting subjects over a corpus: the census, pronoun counts, and each pair's gender label."""

from collections import Counter
from collections.abc import Iterator

import polars as pl

from nsmt_assets.corpus.rows import ClauseCounts, PronounSentences
from nsmt_assets.corpus.split import shuffled_copies
from nsmt_assets.metrics.resampling import share_intervals, units_of
from nsmt_assets.progress import Report
from nsmt_assets.subjects import pronouns
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.clause import SubjectKind
from nsmt_assets.text.rows import frame_of

_PERSONAL = (SubjectKind.OVERT, SubjectKind.SHARED, SubjectKind.NULL)
_ROWS_AT_ONCE = 2000


def in_batches(pairs: pl.DataFrame, report: Report) -> Iterator[pl.DataFrame]:
    for number, batch in enumerate(pairs.iter_slices(_ROWS_AT_ONCE)):
        if number:
            report(f"parsed {number * _ROWS_AT_ONCE:,} of {pairs.height:,} sentences")
        yield batch


def sample(pairs: pl.DataFrame, size: int, seed: int) -> pl.DataFrame:
    return shuffled_copies(pairs, f"sample {seed}", size)


def census(pairs: pl.DataFrame, parsers: Parsers, report: Report) -> pl.DataFrame:
    """One row per person and number, and one for all: clauses by kind, and the share dropped.

    The share is null / (null + overt + shared), so it leaves out clauses that can have no subject.
    """
    tallies: list[Counter[tuple[str, str]]] = []
    for batch in in_batches(pairs, report):
        for analysis in parsers.analyse(batch["foreign"].to_list(), batch["english"].to_list()):
            tallies.append(
                Counter((group, c.kind) for c in analysis.clauses for group in ("all", c.agreement))
            )
    groups = sorted({group for tally in tallies for group, _ in tally} | {"all"})
    dropped = [[tally[group, SubjectKind.NULL] for group in groups] for tally in tallies]
    personal = [
        [sum(tally[group, kind] for kind in _PERSONAL) for group in groups] for tally in tallies
    ]
    intervals = share_intervals(dropped, personal, units_of(pairs["doc"].to_list()))
    totals = Counter[tuple[str, str]]()
    for tally in tallies:
        totals.update(tally)
    rows = (
        ClauseCounts(
            agreement=group,
            overt_clauses=totals[group, SubjectKind.OVERT],
            shared_clauses=totals[group, SubjectKind.SHARED],
            null_clauses=totals[group, SubjectKind.NULL],
            impersonal_clauses=totals[group, SubjectKind.IMPERSONAL],
            imperative_clauses=totals[group, SubjectKind.IMPERATIVE],
            null_share=share,
            ci_low=low,
            ci_high=high,
            sentences=pairs.height,
        )
        for group, (share, low, high) in zip(groups, intervals, strict=True)
    )
    return frame_of(ClauseCounts, rows)


def pronoun_counts(
    pairs: pl.DataFrame, parsers: Parsers, most_parsed: int, seed: int, report: Report
) -> pl.DataFrame:
    """One row per pronoun: the sentences that have it as a subject.

    He, she and they are subjects by their form. It and you are also objects, so their candidates
    are parsed: all of them, or a sample from which the count is estimated.
    """
    rows = []
    for pronoun in ("he", "she", "it", "they", "you"):
        candidates = pairs.filter(pl.col("english").str.contains(rf"(?i)\b{pronoun}\b"))
        hits, estimate = [], [candidates.height] * 3
        if pronoun in ("it", "you"):
            hits = [
                any(w.lower == pronoun and w.role in ("nsubj", "nsubjpass") for w in sentence.words)
                for batch in in_batches(sample(candidates, most_parsed, seed), report)
                for sentence in parsers.english.parse(batch["english"].to_list())
            ]
            estimate = _scaled(hits, candidates.height)
        rows.append(
            PronounSentences(
                pronoun=pronoun,
                sentences=estimate[0],
                ci_low=estimate[1],
                ci_high=estimate[2],
                candidates=candidates.height,
                parsed=len(hits),
            )
        )
    return frame_of(PronounSentences, rows)


def _scaled(hits: list[bool], total: int) -> list[int]:
    """How many of `total` would be hits, with the interval, from a sample of them."""
    if len(hits) == total:
        return [sum(hits)] * 3
    (interval,) = share_intervals(
        [[hit] for hit in hits], [[1]] * len(hits), units_of([None] * len(hits))
    )
    return [sum(hits) if bound is None else round(bound * total) for bound in interval]


def with_genders(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs whose English has he or she, with the list of which as `genders`."""
    english = pl.col("english")
    found = english.str.to_lowercase().str.extract_all(pronouns.GENDERED).list.unique()
    return pairs.filter(english.str.contains(pronouns.GENDERED)).with_columns(genders=found)


def gender_labels(pairs: pl.DataFrame, parsers: Parsers, report: Report) -> pl.DataFrame:
    """One row per pair whose English has he or she, with its rewritings where it is ambiguous."""
    rows = []
    for batch in in_batches(with_genders(pairs), report):
        analyses = parsers.analyse(batch["foreign"].to_list(), batch["english"].to_list())
        references = parsers.english.parse(batch["english"].to_list())
        for line, analysis, reference, genders in zip(
            batch["line"], analyses, references, batch["genders"].to_list(), strict=True
        ):
            gender = genders[0] if len(genders) == 1 else "both"
            site = analysis.gender_site if gender != "both" else None
            context = "overt" if site is None else "cued" if site.cue else "ambiguous"
            is_safe = context == "ambiguous" and not pronouns.has_object_pronoun(reference, gender)
            rewritten = [
                pronouns.rewrite(reference, gender, into) if is_safe else None
                for into in (pronouns.other(gender), "placeholder")
            ]
            rows.append((line, gender, context, site and site.cue, *rewritten))
    texts = dict.fromkeys(("gender", "context", "cue", "swapped", "blanked"), pl.String)
    return pl.DataFrame(rows, schema={"line": pl.Int64, **texts}, orient="row")

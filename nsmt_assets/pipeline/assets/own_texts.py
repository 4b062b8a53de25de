"""Reading a test set that the user gives: a table, aligned files, or WMT's markup."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from nsmt_assets.corpus import clean
from nsmt_assets.corpus.read import pairs_frame
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.assets.corpus import read_text, warn_of_drift
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.texts import TestText
from nsmt_assets.review import reviews
from nsmt_assets.starter import generate
from nsmt_assets.text.cells import tidy
from nsmt_assets.text.fields import SHARED_NAMES, Role
from nsmt_assets.text.textfile import same_length, without_blank_end
from nsmt_assets.text.texts import each_text, ids_in
from nsmt_assets.text.wmt import Campaign, read_wmt
from nsmt_assets.text.wmt_files import campaign_in, translation_in

_DOCUMENTS, _IDS = (SHARED_NAMES[role].split() for role in (Role.DOCUMENTS, Role.IDS))


def _of_campaign(job: Job, text: TestText, path: Path, campaign: Campaign) -> pl.DataFrame:
    if campaign.language not in (None, job.language):
        raise NsmtError(
            f"{path} has sources in '{campaign.language}', but the study gives it for "
            f"'{job.language}'. Change that key."
        )
    references = list(campaign.references.values())
    if text.target:
        lines = translation_in(
            text.target, text.encoding, "ref", campaign, field=text.choice(Role.REFERENCE).field
        )
        references = [same_length((path, campaign.sources), (text.target, lines))]
    # A translator may have left a segment out, and the next one's then comes first.
    given = [
        [line for lines in references if (line := tidy(lines[row]))]
        for row in range(len(campaign.sources))
    ]
    columns = {
        "foreign": campaign.sources,
        "english": [own[0] if own else "" for own in given],
        "doc": campaign.documents,
        "domain": [domain or "" for domain in campaign.domains],
    }
    return pairs_frame(range(1, len(given) + 1), columns).with_columns(
        more_references=pl.Series([own[1:] for own in given], dtype=pl.List(pl.String))
    )


def _as_given(job: Job, text: TestText) -> pl.DataFrame:
    if text.wmt:
        return _of_campaign(job, text, text.wmt, read_wmt(text.wmt, text.encoding))
    if text.source and (campaign := campaign_in(text.source, text.encoding)):
        return _of_campaign(job, text, text.source, campaign)
    if text.source and not text.target:
        read = each_text(text.source, text.encoding, text.choice(Role.SOURCE, job.language))
        if not (lines := without_blank_end(list(read))):
            raise NsmtError(f"{text.source} holds no sentences.")
        return pairs_frame(
            range(1, len(lines) + 1), {"foreign": lines, "english": [""] * len(lines)}
        )
    pairs = read_text(job, text, optional=("sites", "domain", "speaker", *_DOCUMENTS, *_IDS))
    documents = (pl.col(name).replace("", None) for name in _DOCUMENTS if name in pairs.columns)
    ids = [name for name in _IDS if name in pairs.columns]
    return pairs.with_columns(
        doc=pl.coalesce("doc", *documents),
        row_id=pl.col(ids[0]) if ids else pl.lit(None, pl.String),
    ).drop(*_DOCUMENTS, *set(_IDS) - {"row_id"}, strict=False)


def _labels(path: Path, role: Role, text: TestText, sources: Sequence[str]) -> pl.Series:
    given = list(each_text(path, text.encoding, text.choice(role)))
    lines = same_length((text.source or text.wmt, sources), (path, given))
    return pl.Series([line.strip() or None for line in lines], dtype=pl.String)


def own_test_set(job: Job, name: str, text: TestText) -> pl.DataFrame:
    if text.starter:
        return generate.suite(job.language, text.starter).rename({"sites": "gold_sites"})
    pairs, place = _as_given(job, text), text.path or text.source or text.wmt
    labels = (
        ("doc", Role.DOCUMENTS, text.documents),
        ("domain", Role.DOMAINS, text.domains),
        ("speaker", Role.SPEAKERS, text.speakers),
    )
    for column, role, path in labels:
        if path:
            pairs = pairs.with_columns(
                _labels(path, role, text, pairs["foreign"].to_list()).alias(column)
            )
    if text.source and (ids := ids_in(text.source, text.encoding)):
        pairs = pairs.with_columns(row_id=pl.Series(ids).gather(pairs["line"] - 1))
    pairs, _ = clean.restore(pairs, job.language)
    if text.path or text.target or (pairs["english"] != "").any():
        warn_of_drift(job, pairs, f"the test set {name}")
        for line in pairs.filter((pl.col("foreign") == "") != (pl.col("english") == ""))["line"]:
            raise NsmtError(
                f"{place}, line {line:,}: one side is empty. Complete the pair or remove it."
            )
    cells = pairs["sites"] if "sites" in pairs.columns else [""] * pairs.height
    gold = [
        reviews.checked_sites(cell, source, f"{place}, line {line:,}") if cell else None
        for cell, source, line in zip(cells, pairs["foreign"], pairs["line"], strict=True)
    ]
    return pairs.with_columns(gold_sites=pl.Series(gold, dtype=pl.String))


def write_validation_set(name: str, text: TestText, job: Job) -> None:
    pairs = own_test_set(job, name, text).filter(pl.col("english") != "")
    if pairs.is_empty():
        raise NsmtError(f"splits.validate_on names {name}, which has no reference. Add one.")
    # Labels are joined to validation and training pairs alike by their line.
    pairs = pairs.select(-pl.col("line"), "foreign", "english", "doc")
    job.write("pairs", clean.with_tokens(pairs, job.language))

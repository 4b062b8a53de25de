"""What the UI shows of a built partition."""

import base64
from typing import Any
from urllib.parse import quote

import dagster as dg
import numpy as np
import polars as pl

from nsmt_assets.pipeline.store.job import Built
from nsmt_assets.results.formats import with_interval
from nsmt_assets.results.schema import tables

_MAIN_METRICS = ("restored", "bleu", "chrf")
_POINTS_OF_A_CURVE = 24
"""The UI draws Markdown in place only if it has under 1,000 characters, which rules out a PNG."""


def data_version(built: Built) -> str:
    """A manifest's version covers only the partition's own folder, and the report lies outside."""
    return built.manifest.generation if built.manifest.exports else built.manifest.version()


def _schema(name: str, columns: dict[str, str]) -> dg.TableSchema:
    known = tables()[name].columns if name in tables() else {}
    return dg.TableSchema(
        [
            dg.TableColumn(c, kind, known[c].comment if c in known else None)
            for c, kind in columns.items()
        ]
    )


def _scores(scores: pl.DataFrame) -> dg.MetadataValue:
    """The main scores with their intervals, in a table that is narrow enough for the page."""
    columns, values = ("metric", "test set", "score"), ("test_set", "value", "ci_low", "ci_high")
    rows = [
        dict(zip(columns, (metric, name, with_interval(metric, *score)), strict=True))
        for metric in _MAIN_METRICS
        for name, *score in scores.filter(metric=metric).select(values).rows()
    ]
    schema = dg.TableSchema(list(map(dg.TableColumn, columns)))
    return dg.MetadataValue.table(list(map(dg.TableRecord, rows)), schema)


def _curve(curve: pl.DataFrame) -> dg.MetadataValue | None:
    """A small drawing of both losses against the updates."""
    curve = curve.select("updates", "train_loss", "valid_loss").fill_nan(None).drop_nulls()
    curve = curve.filter(pl.col("train_loss").is_finite() & pl.col("valid_loss").is_finite())
    if curve.is_empty():
        return None
    kept = np.linspace(0, curve.height - 1, min(curve.height, _POINTS_OF_A_CURVE)).round()
    updates, *losses = curve.to_numpy()[kept.astype(int)].T
    low, high = np.min(losses), np.max(losses)
    xs = np.interp(updates, (updates[0], updates[-1]), (40, 345))
    lines = ""
    for values, colour, name, left in zip(
        losses, ("gray", "blue"), ("training", "validation"), (220, 280), strict=True
    ):
        ys = np.interp(values, (low, high), (150, 20))
        points = " ".join(f"{x:.0f},{y:.0f}" for x, y in zip(xs, ys, strict=True))
        lines += f"<path d='M{points}h1' fill='none' stroke='{colour}'/>"
        lines += f"<text x='{left}' y='20' fill='{colour}'>{name}</text>"
    drawing = (
        "<svg xmlns='http://www.w3.org/2000/svg' width='350' height='175' font-size='13' "
        "font-family='sans-serif' style='background:white'>"
        f"{lines}<text x='4' y='24'>{high:.2f}</text><text x='4' y='154'>{low:.2f}</text>"
        f"<text x='120' y='170'>loss, to update {updates[-1]:,.0f}</text></svg>"
    )
    address = quote(drawing, safe=" '=/:,")
    return dg.MetadataValue.md(f"![learning curve](<data:image/svg+xml,{address}>)")


def _headline(built: Built) -> dict[str, dg.MetadataValue]:
    """What a reader opens this asset for, if it is scores or a curve."""
    if "scores" in built.manifest.tables and "score_details" in built.manifest.tables:
        return {"scores": _scores(built.table("scores"))}
    if "learning_curves" in built.manifest.tables and (
        curve := _curve(built.table("learning_curves"))
    ):
        return {"curve": curve}
    return {}


def describe(built: Built, worked: bool) -> dict[str, Any]:
    manifest, headline = built.manifest, _headline(built)
    shown: dict[str, Any] = dict(headline)
    if manifest.warnings:
        shown["warnings"] = "\n".join(manifest.warnings)
    for name in manifest.figures:
        if (path := built.folder / f"{name}.png").exists():
            image = base64.b64encode(path.read_bytes()).decode()
            shown[name] = dg.MetadataValue.md(f"![{name}](data:image/png;base64,{image})")
    for index, (name, table) in enumerate(manifest.tables.items()):
        schema = _schema(name, table["columns"])
        records = [
            dg.TableRecord(dict(zip(table["columns"], row, strict=True)))
            for row in table["preview"]
        ]
        # The UI puts a schema above all else.
        if index == 0 and not headline:
            shown |= {"dagster/row_count": table["rows"], "dagster/column_schema": schema}
        else:
            shown[f"{name} rows"] = table["rows"]
        shown[f"{name} preview"] = dg.MetadataValue.table(records, schema)
    return (
        shown
        | manifest.facts
        | {
            "folder": dg.MetadataValue.path(built.folder),
            "built at": manifest.built_at,
            "unchanged": not worked,
        }
    )

"""What the UI shows of a built partition."""

import base64
from typing import Any

import dagster as dg

from nsmt_assets.pipeline.store.job import Built
from nsmt_assets.results.schema import tables


def _schema(name: str, columns: dict[str, str]) -> dg.TableSchema:
    known = tables()[name].columns if name in tables() else {}
    return dg.TableSchema(
        [
            dg.TableColumn(c, kind, known[c].comment if c in known else None)
            for c, kind in columns.items()
        ]
    )


def describe(built: Built, worked: bool) -> dict[str, Any]:
    manifest = built.manifest
    shown: dict[str, Any] = {}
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
        if index == 0:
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

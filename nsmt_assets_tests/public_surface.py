"""Listing what programs may rely on, one line for each name."""

import inspect
import json

import click

import nsmt_assets
from nsmt_assets.cli.main import main
from nsmt_assets_tests.studies import nsmt


def python_names():
    for name in nsmt_assets.__all__:
        yield f"python {name}"
        if inspect.isfunction(exported := getattr(nsmt_assets, name)):
            for at, given in enumerate(inspect.signature(exported).parameters.values()):
                place = "" if given.kind is given.KEYWORD_ONLY else f" at {at}"
                yield f"python {name}({given.name}{place})"


def commands():
    for name in main.list_commands(None):
        command = main.get_command(None, name)
        for at, given in enumerate(p for p in command.params if isinstance(p, click.Argument)):
            yield f"command {name} argument {at}: {given.name}"
        for given in (p for p in command.params if isinstance(p, click.Option)):
            yield from (f"command {name} {flag}" for flag in given.opts)


def study_keys(study_class):
    schema = study_class.model_json_schema()

    def keys(node, path):
        if "$ref" in node:
            yield from keys(schema["$defs"][node["$ref"].rpartition("/")[2]], path)
        for name, inner in node.get("properties", {}).items():
            yield f"study {path}{name}"
            yield from keys(inner, f"{path}{name}.")
        for inner in node.get("anyOf", []):
            yield from keys(inner, path)
        for inner in (
            node.get("additionalProperties"),
            *node.get("patternProperties", {}).values(),
        ):
            yield from keys(inner, f"{path}*.") if isinstance(inner, dict) else ()

    return keys(schema, "")


def _json_keys(value, path):
    if isinstance(value, list):
        for item in value:
            yield from _json_keys(item, path)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"json {path}.{key}"
            yield from _json_keys(inner, f"{path}.{key}")


def json_keys(folder):
    texts = {
        "src": "Abbiamo letto il libro.\nÈ partita ieri.\n",
        "ref": "We read the book.\nShe left yesterday.\n",
        "other": "They read the book.\nHe left yesterday.\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    src, ref, other, sites = (folder / name for name in (*texts, "sites"))
    options = ["--src", src, "--ref", ref, "--hyp", ref, "--hyp", other, "--sites", sites]
    yield from _json_keys(
        json.loads(nsmt("score", "--lang", "it", "--json", *options).stdout), "score"
    )
    yield from _json_keys(json.loads(sites.read_text().splitlines()[0]), "sites")
    detected = nsmt("detect", "--lang", "it", "--json", src).stdout.splitlines()[0]
    yield from _json_keys(json.loads(detected), "detect")


def study_names(study):
    rows = json.loads(study.ok("status", "--json").stdout)
    yield from _json_keys(rows, "status")
    yield from (f"asset {row['asset']}" for row in rows)
    columns = "SELECT table_name, column_name FROM duckdb_columns() WHERE NOT internal"
    yield from (f"sql {table}.{column}" for table, column in study.sql(columns))

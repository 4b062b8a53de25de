"""What a reviewer needs of a study, in one archive, with no key and no corpus."""

import io
import json
import platform
import tempfile
from collections.abc import Iterator, Sequence
from importlib.metadata import distributions, version
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import polars as pl

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import sha256_of, written_aside
from nsmt_assets.locations import BUNDLED
from nsmt_assets.pipeline import redacting
from nsmt_assets.pipeline.assets import queries
from nsmt_assets.pipeline.assets.database import figure_files, latex_file
from nsmt_assets.pipeline.assets.summaries import REPORT
from nsmt_assets.pipeline.store.job import State
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results import database, figures, report, schema
from nsmt_assets.text.rows import schema_of
from nsmt_assets.text.textfile import read_lines

_MARK = b"nsmt-assets bundle, format 1"
_OF_THE_CORPUS = ("dropped_pairs",)
_MAY_HOLD_A_KEY = (
    *("origin", "signature", "definition", "reason", "warnings"),
    *("prompt", "system_prompt", "version", "system_version"),
)
_CONTENTS = """\
The study "{name}", as nsmt-assets {version} left it.

study.yaml       its settings. Anything that looked like a key reads {removed}
versions.json    the versions of the tool, of Python and of each package
checksums.json   the SHA-256 of each file that the study read and of each download, and a shorter
                 fingerprint of each corpus's sentences
outputs/         by language and test set: the source, the reference, and each system's output
results.duckdb   every score and verdict: nsmt sql results.duckdb "FROM scores"
report.html      the report, with its figures and tables in figures/

It holds the test sentences. It holds no training corpus and no checkpoint.
"""

_File = tuple[str, str | bytes]


def _copy_database(built: Path, folder: Path, keys: Sequence[str]) -> Path:
    """Built anew, since a file keeps the bytes of the rows that are deleted from it."""
    files = dict[str, list[Path]]()
    with database.reading(built) as connection:
        for name, table in schema.tables().items():
            files[name] = []
            if name in _OF_THE_CORPUS:
                continue
            columns = ", ".join(
                f'"{column}"::TEXT' if own.type == "TIMESTAMP" else f'"{column}"'
                for column, own in table.columns.items()
            )
            rows = connection.execute(f"SELECT {columns} FROM {name} ORDER BY rowid").fetchall()
            frame = pl.DataFrame(rows, schema_of(schema.ROWS[name]), orient="row")
            frame = frame.with_columns(
                pl.Series(
                    column, [t and redacting.redacted(t, keys) for t in frame[column]], pl.String
                )
                for column in _MAY_HOLD_A_KEY
                if frame.schema.get(column) == pl.String
            )
            files[name].append(folder / f"{name}.parquet")
            frame.write_parquet(files[name][0])
    database.build(folder / database.FILE, files)
    return folder / database.FILE


def _outputs(path: Path) -> Iterator[_File]:
    """A file has a line for each sentence that was scored, in the test set's order."""
    of_systems = (
        "SELECT language, test_set, concat_ws('.', experiment, architecture, 'seed_' || seed), "
        "list(output ORDER BY line) FROM sentences GROUP BY ALL"
    )
    of_sets = (
        f"SELECT language, test_set, '_{side}', list({side} ORDER BY line) FROM test_sentences "
        f"GROUP BY ALL HAVING count({side}) > 0"
        for side in ("source", "reference")
    )
    for *names, lines in database.query(path, " UNION ALL ".join([of_systems, *of_sets]))[1]:
        name = "/".join(own.replace("/", "_").replace("\\", "_") for own in names)
        yield f"outputs/{name}.txt", "".join(f"{line or ''}\n" for line in lines)


def _checksums(plan: StudyPlan, planner: Planner) -> dict[str, str]:
    """A file goes by its path from the study's file, or else by its name, not by this machine's."""
    found: dict[str, str] = {}
    for path in dict.fromkeys(p for r in planner.graph.recipes.values() for p in r.files.values()):
        inside = next(
            (own for own in (plan.path.parent, BUNDLED) if path.is_relative_to(own)), None
        )
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.is_file():
                name, checksum = file.relative_to(inside or path.parent).as_posix(), sha256_of(file)
                is_taken = found.get(name, checksum) != checksum
                found[f"{name} ({len(found)})" if is_taken else name] = checksum
    for ref in planner.graph.recipes:
        if ref.asset == "raw_corpus" and (built := planner.built(ref)):
            facts = built.manifest.facts
            found |= {facts["url"]: facts["sha256"]} if "sha256" in facts else {}
            found[f"{ref}, as read"] = built.manifest.version()
    return found


def _versions(planner: Planner) -> dict[str, object]:
    """A step keeps the versions of the libraries that built it, which may have changed since."""
    builds = {str(ref): planner.built(ref) for ref in planner.graph.recipes}
    return {
        "nsmt-assets": version("nsmt-assets"),
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
        "packages": dict(sorted((own.name, own.version) for own in distributions())),
        "built_with": {name: own.manifest.libraries for name, own in builds.items() if own},
    }


def _report(path: Path) -> Iterator[_File]:
    page, drawn, latex = report.study_report(path)
    yield REPORT, page
    yield from ((latex_file(name), text) for name, text in latex.items())
    for file, name in figure_files(drawn).items():
        figures.save(drawn[name], saved := io.BytesIO(), file[-3:])
        yield file, saved.getvalue()


def _check_target(target: Path) -> None:
    if target.suffix.lower() != ".zip":
        raise NsmtError(f"{target}: end the name in .zip.")
    try:
        with ZipFile(target) as earlier:
            is_own = earlier.comment == _MARK
    except FileNotFoundError:
        return
    except (BadZipFile, IsADirectoryError):
        is_own = False
    if not is_own:
        raise NsmtError(f"{target} exists, and is no earlier bundle. Name a new file.")


def write_bundle(plan: StudyPlan, planner: Planner, target: Path) -> None:
    """Refuses results that no longer follow from the study's file and data."""
    _check_target(target)
    built, status = queries.built_database(plan.folder), planner.status(Ref("results_database"))
    stale = [ref for ref in planner.graph.recipes if planner.status(ref).state == State.STALE]
    if not built or status.state != State.FRESH or stale:
        why = f"{stale[0]} is stale" if stale else f"its database is {status.state}"
        raise NsmtError(f"The study is not up to date: {why}. Run `nsmt run` first.")
    variables = [own.key_env for own in plan.study.systems.values()]
    variables += [plan.study.judge.key_env] if plan.study.judge else []
    keys = redacting.keys_in_the_environment(filter(None, variables))
    contents = _CONTENTS.format(
        name=plan.study.name, version=version("nsmt-assets"), removed=redacting.REMOVED
    )
    described = {
        "README.txt": contents,
        "study.yaml": redacting.redacted("\n".join([*read_lines(plan.path), ""]), keys),
        "versions.json": json.dumps(_versions(planner), indent=1),
        "checksums.json": json.dumps(_checksums(plan, planner), indent=1, ensure_ascii=False),
    }
    with (
        tempfile.TemporaryDirectory(prefix="nsmt-") as folder,
        written_aside(target) as aside,
        ZipFile(aside, "w", ZIP_DEFLATED) as archive,
    ):
        copy = _copy_database(built, Path(folder), keys)
        archive.comment = _MARK
        archive.write(copy, database.FILE)
        for name, content in (*described.items(), *sorted(_outputs(copy)), *_report(copy)):
            archive.writestr(name, content)

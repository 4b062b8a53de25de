"""results.duckdb in the hands of a notebook, and other files of the user's in a study's folder."""

import shutil
import subprocess
import sys
from contextlib import ExitStack

import duckdb
import pytest

from nsmt_assets.pipeline.assets.database import FIGURE_NAMES, LATEX_NAMES, figure_files, latex_file
from nsmt_assets_tests.test_released import unpacked
from nsmt_assets_tests.watching import TinyWorkspace

NOTEBOOK = """
import duckdb, sys
with duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True") as connection:
    print("ready", flush=True)
    for line in sys.stdin:
        connection.execute(line)
        print("ready", flush=True)
"""
OWN_OBJECTS = (
    "CREATE SCHEMA mine; CREATE SEQUENCE ids; CREATE TYPE mood AS ENUM ('glad'); "
    "CREATE TABLE notes (id INT PRIMARY KEY DEFAULT nextval('ids'), mood mood); "
    'INSERT INTO notes (mood) VALUES (\'glad\'); CREATE TABLE mine."a ""b" AS SELECT 7 AS n; '
    "CREATE MACRO twice(x) AS 2 * x; CREATE VIEW built AS SELECT built_at FROM results.about"
)
ALL_OF_THEM = 'SELECT id, mood, twice(n), built_at FROM notes, mine."a ""b", built'
SCORES = "SELECT test_set, metric, value FROM scores ORDER BY ALL"
REBUILD = ("run", "--force", "--asset", "results_database")


class Notebook(subprocess.Popen):
    def execute(self, sql):
        print(sql, file=self.stdin, flush=True)
        assert self.stdout.readline() == "ready\n"

    def end(self, how):
        if how == "killed":
            self.kill()
        self.communicate()


@pytest.fixture
def notebook():
    """Opens a study's database in another process."""
    with ExitStack() as stack:

        def start(study, read_only=False):
            words = [sys.executable, "-c", NOTEBOOK, study.home / "results.duckdb", str(read_only)]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            started = stack.enter_context(Notebook(words, text=True, **pipes))
            assert started.stdout.readline() == "ready\n"
            return started

        yield start


def kept_rows(study, query):
    (path,) = study.home.glob("kept/*/results.duckdb")
    assert str(path.parent) in study.ok("status").stderr
    with duckdb.connect(path, read_only=True) as connection:
        return connection.execute(query).fetchall()


def storage_version(study):
    ((tags,),) = study.sql("SELECT tags FROM duckdb_databases() WHERE database_name = 'results'")
    return tags["storage_version"]


def test_the_database_is_stored_as_old_duckdb_reads_it(tiny_built):
    assert storage_version(tiny_built) == "v1.0.0+"


def test_a_released_database_is_rewritten_with_the_user_s_table(tmp_path, notebook):
    study = unpacked("first_release.tar.xz", tmp_path)
    held = notebook(study)
    held.execute("CREATE TABLE notes AS SELECT 7 AS n")
    assert study.ok("sql", "FROM notes", "--csv").stdout == "n\n7\n"
    held.end("closed")
    assert storage_version(study) != "v1.0.0+"
    study.ok("run", "--asset", "results_database")
    assert (storage_version(study), study.sql("FROM notes")) == ("v1.0.0+", [(7,)])


@pytest.mark.parametrize("how", ["open", "killed"])
def test_a_user_s_objects_make_nothing_stale_and_survive_a_run(tiny, notebook, how):
    held = notebook(tiny)
    held.execute(OWN_OBJECTS)
    if how != "open":
        held.end(how)
    assert not tiny.not_fresh()
    assert "\n1,glad,14," in tiny.ok("sql", ALL_OF_THEM, "--csv").stdout
    assert "Results of small" in tiny.ok("run").stdout
    with tiny.in_dagster() as dagster:
        assert dagster.tick(rest=False) == "Nothing has changed."
    tiny.ok(*REBUILD)
    assert not list(tiny.home.glob("*.wal"))
    assert tiny.sql(ALL_OF_THEM) == [(1, "glad", 14, *tiny.sql("SELECT built_at FROM about")[0])]
    if how == "open":
        held.end("closed")
    assert "Warning" not in tiny.ok("status").stderr
    assert not (tiny.home / "kept").exists()


def test_a_notebook_that_connects_before_the_first_run_holds_nothing_up(tiny, notebook):
    shutil.rmtree(tiny.home / "assets/results_database")
    for name in ("results.duckdb", ".published.json"):
        (tiny.home / name).unlink()
    notebook(tiny)
    tiny.ok("run", "--asset", "raw_corpus")
    assert "Results of small" in tiny.ok("run", "--asset", "results_database").stdout


def test_a_reader_holds_nothing_up(tiny, notebook):
    held, before = notebook(tiny, read_only=True), tiny.sql("FROM about")
    assert "Warning" not in tiny.ok(*REBUILD).stderr
    assert tiny.sql("FROM about") != before
    held.execute("FROM scores")


def test_an_edit_of_our_tables_reaches_no_result_and_is_kept(tiny, notebook):
    scores, printed = tiny.sql(SCORES), tiny.ok("sql", SCORES).stdout
    held = notebook(tiny)
    held.execute("UPDATE scores SET value = 0.4321; UPDATE about SET study = 'forged'")
    answer = tiny.ok("sql", SCORES)
    assert answer.stdout == printed
    assert "table about, table scores was changed" in answer.stderr
    tiny.ok("run", "--force", "--asset", "report")
    assert "forged" not in (tiny.home / "report.html").read_text()
    assert "your changes to table about, table scores" in tiny.ok("run").stderr
    assert (tiny.sql(SCORES), tiny.not_fresh()) == (scores, set())
    held.end("closed")
    tiny.ok("status")
    assert kept_rows(tiny, "SELECT DISTINCT value FROM scores") == [(0.4321,)]


@pytest.mark.parametrize(
    ("between", "how"), [("SELECT 1", "closed"), ("SELECT 1", "killed"), ("CHECKPOINT", "killed")]
)
def test_what_a_notebook_writes_after_a_run_is_kept_and_not_replayed(tiny, notebook, how, between):
    """Its log goes on in the file that was moved, or after a checkpoint beside the new database."""
    scores, held = tiny.sql(SCORES), notebook(tiny)
    held.execute("CREATE TABLE early AS SELECT 1 AS n")
    assert "sees the old results until it reconnects" in tiny.ok(*REBUILD).stderr
    held.execute(between)
    held.execute("CREATE TABLE late AS SELECT 2 AS n; DELETE FROM scores")
    held.end(how)
    assert "A program wrote table late, table scores" in tiny.ok("status").stderr
    assert (tiny.sql(SCORES), tiny.sql("FROM early")) == (scores, [(1,)])
    assert kept_rows(tiny, "FROM early, late") == [(1, 2)]


def test_of_two_notebooks_each_log_goes_with_its_own_file(tiny, notebook):
    scores, old = tiny.sql(SCORES), notebook(tiny)
    tiny.ok(*REBUILD)
    new = notebook(tiny)
    new.execute("CREATE TABLE notes AS SELECT 7 AS n")
    new.end("killed")
    tiny.ok(*REBUILD)
    old.execute("DELETE FROM scores")
    assert not tiny.not_fresh() - {("report",)}
    assert (tiny.sql(SCORES), tiny.sql("FROM notes")) == (scores, [(7,)])


def test_a_table_that_old_duckdb_could_not_hold_is_kept(tiny):
    path = tiny.home / "results.duckdb"
    path.unlink()
    with duckdb.connect(path) as connection:
        connection.execute("CREATE TABLE notes AS SELECT 7::VARIANT AS n")
    assert "holds your table notes" in tiny.ok("run", "--asset", "results_database").stderr
    assert (storage_version(tiny), kept_rows(tiny, "SELECT n::INT FROM notes")) == (
        "v1.0.0+",
        [(7,)],
    )


def test_a_deleted_or_broken_database_is_written_again(tiny):
    path, scores = tiny.home / "results.duckdb", tiny.sql(SCORES)
    for harm in (path.unlink, lambda: path.write_bytes(path.read_bytes()[:20_000])):
        harm()
        assert tiny.states()["results_database",] == "missing"
        tiny.ok("run", "--asset", "results_database")
        assert tiny.sql(SCORES) == scores


@pytest.mark.parametrize(
    "name", ["results.duckdb", "report.html", "figures/ranking.pdf", "owner.json"]
)
def test_a_file_of_the_user_s_is_refused_before_any_work(tmp_path, name):
    study = TinyWorkspace(tmp_path / "study")
    study.create()
    path = study.home / name
    path.parent.mkdir(parents=True)
    if name == "results.duckdb":
        duckdb.connect(path).execute("CREATE TABLE scores AS SELECT 1").close()
    else:
        path.write_text("mine")
    before, result = path.read_bytes(), study.nsmt("run")
    assert (result.exit_code, path.read_bytes(), study.generations()) == (1, before, {})
    assert f"A run would replace {path}" in result.stderr


def test_an_edited_figure_is_kept_and_lost_manifests_disown_nothing(tiny):
    (tiny.home / "figures/ranking.svg").write_text("<svg>touched up</svg>")
    for asset in ("report", "results_database"):
        shutil.rmtree(tiny.home / "assets" / asset)
    assert "figures/ranking.svg was changed after a run wrote it" in tiny.ok("run").stderr
    (kept,) = tiny.home.glob("kept/*/*.*g")
    assert kept.read_text() == "<svg>touched up</svg>"
    assert not tiny.not_fresh()


def test_every_figure_is_among_the_targets_that_are_checked(built):
    checked = {*figure_files(FIGURE_NAMES), *map(latex_file, LATEX_NAMES)}
    assert {f"figures/{path.name}" for path in (built.home / "figures").iterdir()} <= checked

import re
import shutil

import duckdb
import pytest

from nsmt_assets.metrics.registry import METRICS
from nsmt_assets_tests.studies import ROOT

QUERIES = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/sql.md").read_text(), re.DOTALL)


def test_the_docs_have_ten_queries():
    assert len(QUERIES) == 10


@pytest.mark.parametrize("query", [q for q in QUERIES if "score_changes" not in q])
def test_each_documented_query_gives_rows(built, query):
    assert len(built.ok("sql", query, "--csv").stdout.splitlines()) > 1


def test_the_documented_history_query_says_what_changed(copy):
    path = copy.folder / "perfect.txt"
    path.write_text("Nothing.\n" + path.read_text().partition("\n")[2])
    copy.ok("run")
    (query,) = (q for q in QUERIES if "score_changes" in q)
    assert re.search(r"perfect.*bleu.*100\.0.*outputs", copy.ok("sql", query, "--csv").stdout)
    assert copy.sql("SELECT DISTINCT experiment, what_changed FROM score_changes") == [
        ("perfect", "outputs")
    ]


def test_scores_are_unique_traced_and_have_intervals(built):
    key = "language, direction, experiment, architecture, test_set, metric"
    assert built.sql(f"SELECT {key} FROM scores GROUP BY ALL HAVING count(*) > 1") == []
    assert built.sql("FROM scores WHERE n > 5 AND NOT coalesce(ci_low <= ci_high, false)") == []
    assert built.sql(
        "SELECT count(*) FROM scores WHERE (checkpoint IS NULL OR training_data IS NULL) <> "
        "(architecture IS NULL) OR stale"
    ) == [(0,)]
    assert (
        built.sql("SELECT DISTINCT run_id FROM scores EXCEPT SELECT run_id FROM partitions") == []
    )


def test_aggregates_equal_the_rows_that_they_sum(built):
    rows = built.sql(
        """WITH own AS (SELECT language, experiment, architecture, test_set,
            avg((verdict = 'correct')::INT) AS share FROM verdicts GROUP BY ALL)
        SELECT value, share FROM scores s JOIN own o USING (language, experiment, test_set)
        WHERE metric = 'correct' AND s.architecture IS NOT DISTINCT FROM o.architecture"""
    )
    assert len(rows) > 25
    assert [value for value, _ in rows] == pytest.approx([share for _, share in rows])


def test_the_keys_are_never_null_and_lose_no_system_in_a_join(built):
    for table in ("sentences", "verdicts"):
        lacking = "output_id IS NULL OR system_id IS NULL OR sentence_id IS NULL"
        assert built.sql(f"FROM {table} WHERE {lacking}") == []
    counts = "SELECT system_id, count(*) FROM verdicts {} GROUP BY ALL ORDER BY ALL"
    alone = built.sql(counts.format(""))
    assert {"perfect", "they", "balanced/transformer"} <= dict(alone).keys()
    for join in (
        "JOIN (SELECT output_id FROM sentences) USING (output_id)",
        "JOIN test_sentences USING (sentence_id)",
    ):
        assert built.sql(counts.format(join)) == alone


def test_each_metric_is_defined_once_with_the_unit_that_it_has(built):
    units = built.sql("SELECT metric, unit FROM metric_definitions ORDER BY ALL")
    by_scale = {(0, 1): "share", (0, 100): "points", None: "other"}
    expected = {name: by_scale[metric.scale] for name, metric in METRICS.items()}
    assert units == sorted([*expected.items(), ("sites", "count")])


def test_the_documented_notebook_runs(built, monkeypatch):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/sql.md").read_text(), re.DOTALL)
    monkeypatch.chdir(built.home)
    names = {}
    exec(code, names)
    assert "they" in set(names["errors"]["system_id"])


def test_a_system_that_gives_the_references_is_perfect_and_beats_a_constant(built):
    scores = dict(built.sql("SELECT metric, value FROM scores WHERE experiment = 'perfect'"))
    assert [scores[m] for m in ("bleu", "chrf", "stm", "correct")] == pytest.approx(
        [100, 100, 1, 1]
    )
    ((difference, p),) = built.sql(
        "SELECT difference, p_holm FROM comparisons WHERE (experiment, other_experiment, metric) "
        "= ('they', 'perfect', 'bleu')"
    )
    assert difference < -90
    assert p < 0.01


def test_everything_has_a_comment_and_a_copy_works_elsewhere(built, tmp_path):
    shutil.copy(built.home / "results.duckdb", tmp_path / "copy.duckdb")
    with duckdb.connect(tmp_path / "copy.duckdb") as connection:
        bare = (
            "SELECT table_name, column_name FROM duckdb_columns() "
            "WHERE NOT internal AND comment IS NULL"
        )
        assert connection.execute(bare).fetchall() == []
        views = connection.execute(
            "SELECT view_name FROM duckdb_views() WHERE view_name LIKE 'thesis%' AND comment IS "
            "NOT NULL"
        ).fetchall()
        assert len(views) == 8
        assert all(connection.execute(f"FROM {view}").fetchall() for (view,) in views)
        published = (
            "SELECT published_bleu FROM thesis_table_12 WHERE experiment = 'balanced' AND "
            "p_against_control > 0 AND p_against_baseline > 0"
        )
        assert connection.execute(published).fetchall() == [(38.32,)]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM scores",
        "COPY scores TO '{}/out.csv'",
        "SELECT 1; DROP TABLE scores",
        "FROM read_text('{}/*')",
        "SELEC",
    ],
)
def test_sql_cannot_write_or_reach_other_files(built, tmp_path, query):
    result = built.nsmt("sql", query.format(tmp_path))
    assert (result.exit_code, result.stderr[:6]) == (1, "Error:")
    assert not list(tmp_path.iterdir())


def test_sql_pivots(built):
    query = (
        "PIVOT (SELECT metric, value FROM scores WHERE experiment = 'perfect') ON metric USING "
        "max(value);"
    )
    assert " bleu |" in built.ok("sql", query, "--markdown").stdout


def test_each_query_on_the_page_of_sources_runs(built):
    queries = re.findall(r"`((?:FROM|SELECT) \w\w[^`]*)`", (ROOT / "docs/sources.md").read_text())
    empty = [query for query in queries if not built.sql(query)]
    assert len(queries) > 20
    assert all(re.search("recovery|chung|published_as|drop_rates", query) for query in empty)

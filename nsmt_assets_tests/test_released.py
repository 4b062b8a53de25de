"""first_release.tar.xz is a synthetic study that the first release built, less its pictures."""

import tarfile
from pathlib import Path

from nsmt_assets_tests.studies import Workspace

SCORES = "SELECT * EXCLUDE (stale) FROM scores ORDER BY ALL"


def test_a_study_of_the_first_release_opens_whole_and_retrains_nothing(tmp_path):
    with tarfile.open(Path(__file__).with_name("first_release.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    study = Workspace(tmp_path)
    before, scores = study.generations(), study.sql(SCORES)
    assert len(study.ok("sql", "FROM thesis_table_8", "--csv").stdout.splitlines()) == 4
    assert {key[0] for key in study.not_fresh()} == {
        "baseline/attention",
        "results_database",
        "report",
    }
    for architecture in ("lstm", "lstm_attention", "transformer"):
        rows = study.sql(
            f"SELECT source, output FROM sentences WHERE architecture = '{architecture}'"
        )
        text = "\n".join(source for source, _ in rows)
        printed = study.ok("translate", "--architecture", architecture, stdin=text).stdout
        assert printed.splitlines() == [output for _, output in rows]
    study.ok("run")
    assert not study.rebuilt_since(before) & before.keys()
    assert study.sql(SCORES) == scores
    assert study.sql("SELECT count(*) FROM wang_table_5") == [(3,)]

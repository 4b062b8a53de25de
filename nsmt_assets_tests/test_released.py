"""What users wrote against a release, and what they stored with it, keeps working.

Each archive is a synthetic study that a release built, less its pictures and Dagster's history.
public_surface.txt was listed by commit 5123d19. Lines may be added to it, but never removed.
"""

import re
import tarfile
from pathlib import Path

import polars as pl
import pytest

from nsmt_assets.pipeline.study.schema import Study
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets_tests import public_surface
from nsmt_assets_tests.studies import Workspace

HERE = Path(__file__).parent
OUTPUTS = "SELECT experiment, architecture, test_set, line, output FROM sentences ORDER BY ALL"
BLEU = """SELECT experiment, architecture, test_set, value FROM scores
    WHERE metric = 'bleu' ORDER BY ALL"""
KINDS = "baseline balanced control counterfactual placeholder labelled marked reconstructor fairseq"


def unpacked(name, folder):
    with tarfile.open(HERE / name) as archive:
        archive.extractall(folder, filter="data")
    return Workspace(folder)


def trained(partitions):
    return {key for key in partitions if "/checkpoint/" in key or "/training_set/" in key}


def test_a_study_of_the_first_release_opens_whole_and_retrains_nothing(tmp_path):
    study = unpacked("first_release.tar.xz", tmp_path)
    before, outputs, bleu = study.generations(), study.sql(OUTPUTS), study.sql(BLEU)
    assert len(study.ok("sql", "FROM thesis_table_8", "--csv").stdout.splitlines()) == 4
    for architecture in ("lstm", "lstm_attention", "transformer"):
        rows = study.sql(
            f"SELECT source, output FROM sentences WHERE architecture = '{architecture}'"
        )
        text = "\n".join(source for source, _ in rows)
        printed = study.ok("translate", "--architecture", architecture, stdin=text).stdout
        assert printed.splitlines() == [output for _, output in rows]
    study.ok("run")
    assert trained(before)
    assert not trained(study.rebuilt_since(before))
    assert (study.sql(OUTPUTS), study.sql(BLEU)) == (outputs, bleu)
    assert study.sql("SELECT count(*) FROM wang_table_5") == [(3,)]


@pytest.mark.parametrize("kind", KINDS.split())
def test_each_kind_of_released_checkpoint_translates_as_it_did(kind, tmp_path):
    study = unpacked("release_5123d19.tar.xz", tmp_path)
    printed = study.ok("translate", tmp_path / "source.txt", "--experiment", kind).stdout
    assert printed == (tmp_path / f"{kind}.txt").read_text()


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The released study, run again by a release whose detector is yet another."""
    study = unpacked("release_5123d19.tar.xz", tmp_path_factory.mktemp("released"))
    study.before, study.bleu = study.generations(), study.sql(BLEU)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Parsers, "analyser", "a later detector")
        study.stale_at_first = {key[0].rpartition("/")[2] for key in study.not_fresh()}
        study.ok("run")
        study.stale_at_last = study.not_fresh()
    return study


def test_a_new_detector_rescores_a_released_study_and_trains_nothing(upgraded):
    rebuilt = upgraded.rebuilt_since(upgraded.before)
    assert {"sites", "sentence_scores", "metrics"} <= upgraded.stale_at_first
    assert not upgraded.stale_at_first & {"checkpoint", "training_set"}
    assert len(trained(upgraded.before)) == 2 * len(KINDS.split())
    assert not trained(rebuilt)
    assert sum("/sentence_scores/" in key for key in rebuilt) == len(KINDS.split())
    assert not upgraded.stale_at_last
    unlabelled = [row for row in upgraded.bleu if row[0] in ("baseline", "balanced", "fairseq")]
    assert set(unlabelled) <= set(upgraded.sql(BLEU))


def test_released_review_sheets_still_count(upgraded):
    """Of the 25 sentences, the sheet drops the first and says that the second has no site."""
    sentences = "FROM test_sentences WHERE test_set = 'null_subject'"
    assert upgraded.sql(f"SELECT count(*), min(line) {sentences}") == [(24, 2)]
    assert upgraded.sql(f"SELECT sites, gold {sentences} AND line = 2") == [("none", True)]
    assert upgraded.sql("SELECT sites FROM scorer_agreement") == [(12,)]


def test_an_upgrade_mends_references_and_leaves_out_seen_lines_and_trains_nothing(tmp_path):
    """Commit e273099 drew the Spanish sets from a misaligned corpus, which was then corrected.

    It trained the Italian model on 9 of the 10 pairs of `dev`, and on 6 of the 16 of `mine`.
    """
    study = unpacked("release_e273099_leaks.tar.xz", tmp_path)
    corpus = {tuple(row.split("\t")) for row in (tmp_path / "es.tsv").read_text().splitlines()}

    def held_out():
        keys = ("general_test", "null_subject_test", "valid_split")
        tables = (pl.read_parquet(study.path(f"{key}/@es", "pairs.parquet")) for key in keys)
        return pl.concat(tables).select("foreign", "english")

    before, drawn = study.generations(), held_out()
    assert not set(drawn.rows()) & corpus
    assert "0 of them trainings" in study.ok("run", "--dry-run").stdout
    scores = ("--asset", "metrics", "--asset", "results_database")
    printed = study.ok("run", *scores, "--asset", "report").output
    assert not trained(study.rebuilt_since(before))
    assert held_out()["foreign"].equals(drawn["foreign"])
    assert set(held_out().rows()) <= corpus
    assert "9 sentences of dev are in this checkpoint's training data" in printed
    assert study.sql(
        "SELECT test_set, n, in_training FROM scores WHERE metric = 'bleu' AND in_training > 0"
    ) == [("dev", 1, 9), ("mine", 10, 6)]
    assert "6 of 16 sentences for LSTM" in (study.home / "report.html").read_text()

    study.file.write_text(study.file.read_text() + "seeds: [1, 2]\n")
    study.ok("run", *scores, "--lang", "it")
    assert not [key for key in study.rebuilt_since(before) if "baseline/checkpoint" in key]
    assert study.sql("SELECT DISTINCT seed FROM sentences WHERE in_training") == [(1,)]


def test_a_released_japanese_study_translates_as_it_did_and_retrains_nothing(tmp_path):
    """Commit e273099 built a Transformer, one that recovers pronouns first, and `phrase`."""
    study = unpacked("release_e273099_japanese.tar.xz", tmp_path)
    before, bleu = study.generations(), study.sql(BLEU)
    for kind in ("baseline", "labelled", "phrases"):
        printed = study.ok("translate", tmp_path / "source.txt", "--experiment", kind).stdout
        assert printed == (tmp_path / f"{kind}.txt").read_text()
    study.ok("run")
    assert len(trained(before)) == 6
    assert not trained(study.rebuilt_since(before))
    assert not study.not_fresh()
    assert {row for row in bleu if row[0] != "labelled"} <= set(study.sql(BLEU))
    (warning,) = [line for line in study.ok("status").stderr.splitlines() if "again" in line]
    assert "phrases/checkpoint [ja, phrase] was badly tuned" in warning
    study.ok("run", *re.findall("`(.*)`", warning)[0].split())
    assert "badly tuned" not in study.ok("status").stderr


def test_the_released_public_surface_is_all_there(upgraded, tmp_path):
    today = {
        *public_surface.python_names(),
        *public_surface.commands(),
        *public_surface.study_keys(Study),
        *public_surface.json_keys(tmp_path),
        *public_surface.study_names(upgraded),
    }
    assert set((HERE / "public_surface.txt").read_text().splitlines()) - today == set()

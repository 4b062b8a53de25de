"""What changes a result makes it stale, and what changes none makes nothing stale."""

import pytest

from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.store import materialise
from nsmt_assets.starter import generate
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets_tests.pipeline.building import Bench

TESTED = {"mine": {"it": {"starter": 3}}}
SMALL = {
    "corpora": {"it": {"path": "it.tsv"}},
    "vocabulary_size": 50,
    "splits": {"valid": 10, "general": 5, "null_subject": 5, "gender": 0},
    "census_size": 30,
    "experiments": {"balanced": {"she_share": 0.5}},
}


def corpus_rows():
    """Few of them lack he and she, so that a short corpus can be balanced."""
    pairs = generate.corpus("it", 1100).select("foreign", "english").rows()
    rows = ["\t".join(pair) for pair in pairs]
    return [row for at, row in enumerate(rows) if at < 100 or "he " in row.lower()]


def test_an_edit_to_the_script_of_a_language_runs_that_language_again(bench):
    for code in ("it", "es"):
        bench.write(f"mt_{code}.sed", "s/.*/We sing./")
    bench.study(
        test_sets={"mine": {"it": {"starter": 3}, "es": {"starter": 3}}},
        systems={"mt": {"command": "sed -f mt_{language}.sed"}},
    )
    bench.build("translations")
    bench.write("mt_it.sed", "s/.*/They sing./")
    assert [bench.state("mt/translations", code) for code in ("it", "es")] == ["stale", "fresh"]


def test_version_4_10_is_not_version_4_1(bench):
    bench.study(test_sets=TESTED, systems={"mt": {"command": "cat", "version": 4.1}})
    bench.build("translations")
    bench.file.write_text(bench.file.read_text().replace("4.1", "4.10"))
    assert bench.state("mt/translations", "it") == "stale"


def test_a_study_sets_a_command_s_time_limit_which_makes_nothing_stale(bench):
    bench.study(test_sets=TESTED, systems={"mt": {"command": "sleep 600", "max_minutes": 0.005}})
    with pytest.raises(NsmtError, match="time limit"):
        bench.build("translations")
    bench.study(test_sets=TESTED, systems={"mt": {"command": "cat"}})
    bench.build("translations")
    bench.study(test_sets=TESTED, systems={"mt": {"command": "cat", "max_minutes": 5}})
    assert bench.state("mt/translations", "it") == "fresh"


@pytest.fixture
def balanced(bench):
    bench.write("it.tsv", "it\ten", *corpus_rows())
    bench.study(**SMALL)
    bench.build("training_set", "census")
    return bench


def test_a_title_and_a_blank_row_change_no_draw(balanced, tmp_path, monkeypatch):
    rows = corpus_rows()
    shifted = ["My corpus", "it\ten", *rows[:7], "\t", "", *rows[7:]]
    balanced.write("it.tsv", *shifted)
    assert not balanced.build("training_set") & {"gendered_pairs", "balanced/training_set"}
    tables = [("balanced/training_set", "pairs"), ("null_subject_census", "census")]
    first = [
        balanced.built(key, "it").table(name).drop("line", strict=False) for key, name in tables
    ]
    anew = Bench(tmp_path / "anew", monkeypatch)
    anew.write("it.tsv", *shifted)
    anew.study(**SMALL)
    anew.build("training_set", "census")
    for table, (key, name) in zip(first, tables, strict=True):
        assert anew.built(key, "it").table(name).drop("line", strict=False).equals(table)


def test_validation_pairs_never_share_a_line_with_training_pairs(bench):
    """Labels are joined by line, so a shared one would give a pair another's."""
    bench.study(**SMALL)
    for added in ([], ["Piove forte.\tIt rains hard."]):
        bench.write("it.tsv", "it\ten", *added, *corpus_rows())
        bench.build("train_split")
    valid, train = (bench.built(f"{key}_split", "it").table("pairs") for key in ("valid", "train"))
    assert valid.height == 10
    assert not set(valid["line"]) & set(train["line"])


def test_a_training_set_keeps_its_labels_and_names_their_detector(balanced, monkeypatch):
    def detector():
        return balanced.built("balanced/training_set", "it").table("training_sets")["detector"][0]

    first = detector()
    balanced.build("sites")
    monkeypatch.setattr(Parsers, "analyser", "a later one")
    keys = ("sites", "null_subject_census", "null_subject_test", "balanced/training_set")
    assert [balanced.state(key, "it") for key in keys] == ["stale", "stale", "fresh", "fresh"]
    assert first not in (None, "a later one")
    planner = balanced.planner()
    assert planner.outdated(Ref("gendered_pairs", "it")) == ["detector"]
    with pytest.raises(NsmtError, match="Materialise `sites` first"):
        materialise(planner.graph, planner.root, Ref("balanced/test_inputs", "it"), "run", print)

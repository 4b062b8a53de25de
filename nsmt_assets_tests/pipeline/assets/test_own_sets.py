"""Training leaves out the user's test sets, and a model that came first is scored on the rest."""

import shutil

import numpy as np
import polars as pl
import pytest
import sacrebleu

from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.renumbering import in_numbers_of
from nsmt_assets.backends.native.training.dataset import Sentences
from nsmt_assets.corpus import split
from nsmt_assets.errors import NsmtError
from nsmt_assets.metrics import resampling
from nsmt_assets.pipeline.store.job import CheckFailedError
from nsmt_assets.starter import generate
from nsmt_assets_tests.pipeline.building import Bench
from nsmt_assets_tests.watching import MODEL, TINY, assert_agreement

ROWS = generate.corpus("it", 260).select("foreign", "english").rows()
NEW = generate.suite("it", 8).select("foreign", "english").rows()
STUDY = TINY | {"splits": {"valid": 8, "general": 0, "null_subject": 0, "gender": 0}}
LSTM = ("it", "lstm")


def write(bench, name, rows):
    bench.write(name, "it\ten", *map("\t".join, rows))


def pairs_of(bench, key):
    return bench.built(key, "it").table("pairs").select("foreign", "english").rows()


def trainings(keys):
    return {key for key in keys if key.endswith("checkpoint")}


def wmt(source, *references):
    def text(line):
        return f'<p><seg id="1">{line}</seg></p>'

    parts = (f'<ref lang="en" translator="{n}">{text(r)}</ref>' for n, r in enumerate(references))
    document = f'<doc id="a"><src lang="it">{text(source)}</src>{"".join(parts)}</doc>'
    return f'<dataset id="d">{document}</dataset>'


def test_training_leaves_out_each_kind_of_own_set_by_its_source_or_any_reference(bench):
    rows = [(f"Frase {n}.", f"Sentence {n}.") for n in range(40)]
    write(bench, "it.tsv", rows)
    write(bench, "dev.tsv", [("frase  0!", "Other."), ("Altro.", "SENTENCE 1")])
    bench.write("a.it", "Frase 2.", "Nuova.")
    bench.write("a.en", "Another.", "Sentence 3.")
    bench.write("only.it", "Frase 4.")
    bench.write("wmt.xml", wmt("Ancora.", "Again.", "Sentence 5."))
    texts = {
        "dev": {"path": "dev.tsv"},
        "aligned": {"source": "a.it", "target": "a.en"},
        "only": {"source": "only.it"},
        "campaign": {"wmt": "wmt.xml"},
    }
    bench.study(
        **STUDY
        | {
            "test_sets": {name: {"it": text} for name, text in texts.items()},
            "splits": STUDY["splits"] | {"validate_on": "dev"},
        }
    )
    bench.build("training_set")
    assert pairs_of(bench, "train_split") == pairs_of(bench, "baseline/training_set") == rows[6:]
    found = bench.built("baseline/training_set", "it").manifest.checks["no_leak"]
    assert found == "0 of 12 held-out sentences are in training."


def test_no_leak_fails_on_an_own_sentence(bench, monkeypatch):
    write(bench, "it.tsv", ROWS)
    write(bench, "mine.tsv", [ROWS[0], *NEW])
    bench.study(**STUDY)
    without = split.without
    monkeypatch.setattr(split, "without", lambda pairs, held: without(pairs, list(held)[:1]))
    with pytest.raises(CheckFailedError, match="no_leak failed: 2 of "):
        bench.build("train_split")


def test_a_swap_of_he_and_she_that_gives_an_own_reference_is_left_out(bench):
    write(bench, "it.tsv", [*ROWS, ("Ha rotto il vaso.", "He broke the vase.")])
    bench.study(**STUDY | {"experiments": {"swapped": {"counterfactual": True}}})
    for reference, count in (("It broke.", 2), ("She broke the vase.", 1)):
        write(bench, "mine.tsv", [("Ruppe il vaso.", reference)])
        bench.build("training_set")
        assert sum("vase" in e for _, e in pairs_of(bench, "swapped/training_set")) == count


@pytest.fixture(scope="module")
def trained_first(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        bench = Bench(tmp_path_factory.mktemp("first"), patch)
        write(bench, "it.tsv", ROWS)
        write(bench, "mine.tsv", NEW)
        bench.study(**STUDY)
        bench.build("checkpoint")
        return bench.folder


@pytest.fixture
def late(trained_first, tmp_path, monkeypatch):
    """A model, and then a test set of which it has seen the first 6 lines and not the other 8."""
    bench = Bench(shutil.copytree(trained_first, tmp_path / "copy"), monkeypatch)
    bench.seen = pairs_of(bench, "baseline/training_set")[:6]
    write(bench, "mine.tsv", [*bench.seen, *NEW])
    return bench


def test_every_score_of_an_earlier_model_leaves_out_what_it_has_seen(late):
    assert late.state("baseline/checkpoint", *LSTM) == "fresh"
    assert not trainings(late.build("metrics", "contrastive_test"))
    scored = late.built("baseline/sentence_scores", *LSTM)
    assert scored.table("sentences")["in_training"].to_list() == [True] * 6 + [False] * 8
    contrasts = late.built("baseline/contrastive_test", *LSTM).table("contrastive_pairs")
    assert min(scored.table("verdicts")["line"].min(), contrasts["line"].min()) > 6
    outputs, found = scored.table("sentences")["output"][6:], late.scores("baseline", *LSTM)
    chrf = sacrebleu.corpus_chrf(outputs.to_list(), [[english for _, english in NEW]]).score
    assert found["mine", "chrf"] == pytest.approx(chrf)
    write(late, "mine.tsv", NEW)
    assert not trainings(late.build("metrics"))
    unseen = late.scores("baseline", *LSTM)
    # The luck of shuffling depends on which other lines there are.
    assert {key: found[key] for key in found if "restored_shuffled" not in key} == pytest.approx(
        {key: unseen[key] for key in unseen if "restored_shuffled" not in key}
    )


def test_new_models_do_not_see_the_set_and_means_and_gaps_count_what_none_has_seen(late):
    experiments = {"baseline": {"seeds": [1, 2]}, "fresh": {}}
    late.study(**STUDY | {"experiments": experiments, "systems": {"echo": {"command": "cat"}}})
    built = late.build("metrics", "comparisons")
    assert trainings(built) == {"baseline/seed_2/checkpoint", "fresh/checkpoint"}
    assert not set(late.seen) & set(pairs_of(late, "baseline/training_set"))
    for name, expected in (("baseline", (8, 6)), ("fresh", (14, 0))):
        scores = late.built(f"{name}/metrics", *LSTM).table("scores").filter(metric="chrf")
        assert scores.select("n", "in_training").row(0) == expected

    def chrf(key, *partition):
        rows = late.built(f"{key}/sentence_scores", *partition).table("sentences")[6:]
        return sacrebleu.corpus_chrf(rows["output"].to_list(), [rows["reference"].to_list()]).score

    tests = late.built("comparisons", "it").table("comparisons").filter(metric="chrf")
    assert sorted(tests["in_training"]) == [0, 6, 6]
    assert tests["p_holm"].to_list() == resampling.holm(tests["p"].to_list())
    mean = (chrf("baseline", *LSTM) + chrf("baseline/seed_2", *LSTM)) / 2
    gap = tests.filter(experiment="baseline", other_experiment="echo")["difference"].item()
    assert gap == pytest.approx(mean - chrf("echo", "it"))
    write(late, "mine.tsv", NEW)
    assert not trainings(late.build("checkpoint"))


def test_another_kind_of_architecture_retrains_nothing_but_another_vocabulary_does(late):
    late.study(**STUDY | {"architectures": ["lstm", "phrase"]})
    late.build("training_set")
    lines = late.built("baseline/training_set", "it").folder / "lines" / "train.source.text"
    assert not {source for source, _ in late.seen} & set(lines.read_text().splitlines())
    assert late.state("baseline/checkpoint", *LSTM) == "fresh"
    late.study(**STUDY | {"vocabulary_size": 70})
    assert trainings(late.build("sentence_scores"))
    scored = late.built("baseline/sentence_scores", *LSTM).table("sentences")
    assert not scored["in_training"].any()


def test_a_model_starts_from_an_earlier_one_and_has_then_seen_what_that_has(late, tmp_path):
    write(late, "mine.tsv", pairs_of(late, "baseline/training_set")[:60] + NEW)
    late.study(**STUDY | {"experiments": {"baseline": {}, "on": {"start_from": "baseline"}}})
    assert trainings(late.build("on/sentence_scores")) == {"on/checkpoint"}
    assert late.built("on/sentence_scores", *LSTM).table("sentences")["in_training"].sum() == 60
    start, data = late.built("baseline/checkpoint", *LSTM), late.built("on/training_set", "it")
    folder = in_numbers_of(start.folder, data.folder / "input", tmp_path / "renumbered")
    codec, numbers = Codec(start.folder / "codec"), Sentences(folder, "train.source")
    assert codec.vocabulary.symbols != Codec(data.folder / "input" / "codec").vocabulary.symbols
    assert [np.asarray(numbers[row]).tolist() for row in range(len(numbers))] == [
        codec.encode_tokens(codec.tokens(source, "foreign"), "foreign")
        for source in data.table("pairs")["foreign"]
    ]


def test_a_set_that_was_seen_whole_gives_no_score_and_blocks_only_new_training(late):
    write(late, "mine.tsv", pairs_of(late, "baseline/training_set"))
    late.study(**STUDY | {"systems": {"echo": {"command": "cat"}}})
    assert not trainings(late.build("metrics", "comparisons"))
    assert late.scores("baseline", *LSTM) == {}
    assert late.built("comparisons", "it").table("comparisons").is_empty()
    (warning,) = late.built("baseline/sentence_scores", *LSTM).manifest.warnings
    assert "so it gets no score there" in warning
    late.study(**STUDY | {"seeds": [1, 2]})
    with pytest.raises(NsmtError, match="none is left to train on"):
        late.build("checkpoint")


def test_dagster_agrees_while_a_set_comes_and_a_new_seed_needs_the_training_set(tiny):
    before = tiny.generations()
    seen = pl.read_parquet(tiny.path("train_split/@it", "pairs.parquet")).row(0, named=True)
    tiny.append("mine.tsv", f"{seen['foreign']}\t{seen['english']}\n")
    with tiny.in_dagster() as dagster:
        assert dagster.refresh().success
        assert not tiny.not_fresh()
        assert_agreement(tiny, dagster)
        assert tiny.sql("SELECT test_set, left_out, scored FROM seen_in_training") == [
            ("mine", 1, 1)
        ]
    assert not [key for key in tiny.rebuilt_since(before) if "/checkpoint" in key]
    tiny.edit(seeds=[1, 2])
    with tiny.in_dagster() as dagster:
        dagster.tick(rest=False)
        assert ("baseline/training_set", "it") in dagster.not_green()
        assert MODEL not in dagster.not_green()
        assert dagster.not_green() <= tiny.not_fresh()

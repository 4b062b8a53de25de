"""`phrase` and `pretrained` in a study, beside a Transformer."""

import json

import duckdb
import pytest
from safetensors.torch import load_file

from nsmt_assets.errors import NsmtError
from nsmt_assets_tests.backends.toys import PAIRS, save_small_t5
from nsmt_assets_tests.pipeline.building import Bench
from nsmt_assets_tests.studies import nsmt

STUDY = {
    "corpora": {"it": {"path": "it.tsv"}},
    "splits": {"valid": 4, "general": 4, "null_subject": 4, "gender": 0},
    "model": {"width": 32, "feed_forward": 32, "dropout": 0},
    "training": {
        "batch_size": 160,
        "max_updates": 80,
        "max_epochs": None,
        "warmup_updates": 10,
        "learning_rate": 0.01,
    },
    "per_architecture": {"pretrained": {"training": {"max_updates": 250, "patience": 99}}},
    "compute": {"threads": 1, "mixed_precision": False},
    "decoding": {"beam": 2},
    "pretrained": {"model": "t5"},
    "architectures": ["pretrained"],
    "experiments": {
        "baseline": {"architectures": ["transformer", "phrase", "pretrained"]},
        "as_it_came": {"training": {"max_updates": 0}},
        "back": {"direction": "from_english", "architectures": ["phrase", "pretrained"]},
        "adapted": {"pretrained": {"lora": 2}, "training": {"max_updates": 5}},
    },
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("nsmt_assets.pipeline.assets.attention._MINIMAL_PAIRS", 3)
        bench = Bench(tmp_path_factory.mktemp("architectures"), patch)
        bench.write("it.tsv", "it\ten", *map("\t".join, PAIRS))
        save_small_t5(bench.folder / "t5")
        bench.study(**STUDY)
        bench.build(
            "checkpoint",
            "baseline/metrics",
            "baseline/attention",
            "baseline/contrastive_test",
            "results_database",
        )
        yield bench


def sql(study, query):
    with duckdb.connect(study.folder / "home/small/results.duckdb", read_only=True) as connection:
        return connection.execute(query).fetchall()


def test_all_three_are_scored_alike(study):
    where = "metric = 'restored' AND test_set = 'null_subject'"
    scores = dict(sql(study, f"SELECT architecture, value FROM scores WHERE {where}"))
    assert scores == {"transformer": 1, "phrase": 1, "pretrained": 1}


def test_a_phrase_s_alignment_stands_where_attention_would(study):
    rows = sql(study, "SELECT symbols, weights, verb FROM attention WHERE architecture = 'phrase'")
    assert rows
    for symbols, weights, on_verb in rows:
        assert json.loads(symbols)[0].strip().lower() in ("vedo", "vediamo", "compro", "compriamo")
        assert sum(json.loads(weights)) == pytest.approx(1, abs=0.01)
        assert on_verb >= 1 / 4


def test_the_contrastive_test_runs_where_a_pair_can_be_scored(study):
    where = "contrast = 'all' AND test_set = 'null_subject'"
    rows = sql(
        study, f"SELECT architecture, accuracy, agreement FROM contrastive_scores WHERE {where}"
    )
    assert sorted(rows) == [("pretrained", 1, 1), ("transformer", 1, 1)]
    pairs = sql(study, "SELECT reference, rival FROM contrastive_pairs WHERE contrast = 'number'")
    assert {(a.split()[0], b.split()[0]) for a, b in pairs} == {("I", "We"), ("We", "I")}


def test_no_updates_keep_the_model_and_lora_keeps_its_embeddings(study):
    given = load_file(study.folder / "t5/model.safetensors")

    def changed(name):
        folder = study.built(f"{name}/checkpoint", "it", "pretrained").folder
        kept = load_file(folder / "model/model.safetensors")
        return {key for key in given if not given[key].equal(kept[key])}

    assert not changed("as_it_came")
    assert changed("adapted") and changed("adapted") < changed("baseline") - {"shared.weight"}


@pytest.mark.parametrize("architecture", STUDY["experiments"]["baseline"]["architectures"])
def test_translate_keeps_every_sentence_of_a_line_and_ignores_soft_hyphens(study, architecture):
    text = "Vedo mele oggi. Compriamo Roma ora.\n\nVedo me\u00adle og\u00adgi.\n"
    result = nsmt("translate", study.file, "--architecture", architecture, stdin=text)
    assert result.stdout == "I see apples today. We buy Rome now.\n\nI see apples today.\n"


@pytest.mark.parametrize("architecture", ["phrase", "pretrained"])
def test_it_translates_from_english_too(study, architecture):
    chosen = ["--experiment", "back", "--architecture", architecture]
    result = nsmt("translate", study.file, *chosen, stdin="We buy Rome now.\n")
    assert result.stdout == "Compriamo Roma ora.\n"


def test_other_weights_in_the_model_s_folder_make_only_its_checkpoints_stale(study):
    path = study.folder / "t5/model.safetensors"
    path.write_bytes((given := path.read_bytes())[:-1] + bytes([given[-1] ^ 1]))
    states = [study.state("baseline/checkpoint", "it", name) for name in ("phrase", "pretrained")]
    path.write_bytes(given)
    assert states == ["fresh", "stale"]


def test_naming_one_more_architecture_retrains_no_other(bench):
    bench.write("it.tsv", "it\ten", *map("\t".join, PAIRS))
    small = STUDY | {"training": {"max_updates": 1}, "experiments": {"baseline": {}}}
    bench.study(**small | {"architectures": ["lstm"]})
    bench.build("checkpoint")
    bench.study(**small | {"architectures": ["lstm", "phrase"]})
    assert bench.build("training_set") == {"baseline/training_set"}
    assert bench.state("baseline/checkpoint", "it", "lstm") == "fresh"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"architectures": "phrase", "reconstruct": "both"}, "phrase can have no reconstructor"),
        ({"second_encoder": True}, "pretrained can have no second encoder"),
        ({"architectures": "lstm", "training": {"max_updates": 0}}, "must be above 0"),
        ({"pretrained": {"modle": "t5"}}, "Did you mean 'model'"),
    ],
)
def test_what_an_architecture_cannot_do_is_refused_before_anything_runs(bench, keys, message):
    bench.study(**STUDY | {"experiments": {"tried": keys}})
    with pytest.raises(NsmtError, match=message):
        bench.planner()

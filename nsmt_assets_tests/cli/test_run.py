import json
import os
import signal
import subprocess
import sys

import dagster as dg
import polars as pl
import pytest

from nsmt_assets.starter import generate
from nsmt_assets_tests.studies import STUDY, Workspace, nsmt

ONE_MODEL = ("--asset", "checkpoint", "--lang", "es", "--architecture", "lstm")


def test_a_run_ends_with_results_and_a_second_does_nothing_even_in_a_moved_folder(built, copy):
    assert "baseline / transformer" in built.first_run.stdout
    assert "report.html" in built.first_run.stdout
    before = copy.generations()
    assert "Everything is up to date" in copy.ok("run").stdout
    assert (copy.rebuilt_since(before), copy.not_fresh()) == (set(), set())


def test_status_gives_the_contract_s_json(built):
    rows = json.loads(built.ok("status", "--json").stdout)
    assert {
        "asset": "baseline/checkpoint",
        "partition": {"language": "it", "architecture": "lstm"},
        "state": "fresh",
        "reason": "up to date",
    } in rows
    assert rows[-1]["partition"] is None


def test_changing_the_beam_retrains_nothing(copy):
    copy.edit(decoding={"beam": 3})
    plan = copy.ok("run", "--dry-run").stdout
    assert "baseline/translations [it, lstm]: stale, beam changed from 2 to 3" in plan
    assert "0 of them trainings" in plan
    assert {key[0].rpartition("/")[2] for key in copy.not_fresh()} <= {
        "translations",
        "sentence_scores",
        "metrics",
        "attention",
        "contrastive_test",
        "comparisons",
        "results_database",
        "report",
    }


def test_a_grown_corpus_keeps_its_held_out_sets_and_leaves_other_languages_fresh(copy):
    held = ["general_test/@es", "null_subject_test/@es", "gender_test/@es", "valid_split/@es"]
    drawn = [pl.read_parquet(copy.path(key, "pairs.parquet"), glob=False) for key in held]
    more = generate.corpus("es", 1000).tail(300)
    copy.append(
        "train.es", "\n".join(more["foreign"]) + "\n" + drawn[0]["foreign"][0].upper() + "!\n"
    )
    copy.append("train.en", "\n".join(more["english"]) + "\nAnother translation.\n")
    assert not [key for key in copy.not_fresh() if "it" in key]
    copy.ok("run", "--asset", "train_split", "--asset", "results_database")
    assert all(
        pl.read_parquet(copy.path(key, "pairs.parquet"), glob=False).equals(old)
        for key, old in zip(held, drawn, strict=True)
    )
    training = pl.read_parquet(copy.path("train_split/@es", "pairs.parquet"), glob=False)
    assert training["line"].max() > 900
    assert "Another translation." not in training["english"]
    assert copy.sql("SELECT DISTINCT language FROM checkpoints WHERE stale") == [("es",)]


def test_each_remedy_does_what_it_says(built):
    shares = dict(
        built.sql("SELECT concat(experiment, ' ', context), she_share FROM gender_balance")
    )
    pairs = dict(built.sql("SELECT experiment, pairs FROM training_sets WHERE language = 'it'"))
    assert shares[" all"] < 0.3
    assert shares["balanced all"] == 0.5
    assert shares["control all"] < 0.3
    assert shares["swapped ambiguous"] == pytest.approx(0.5, abs=0.02)
    assert shares["swapped cued"] == shares[" cued"]
    assert (
        pairs["balanced"]
        == pairs["control"]
        < pairs["baseline"]
        == pairs["blank"]
        < pairs["swapped"]
    )
    assert built.sql(
        "SELECT reference_gender, count(*) FROM test_sentences WHERE (language, test_set) = "
        "('it', 'gender') GROUP BY ALL ORDER BY ALL"
    ) == [("he", 10), ("she", 10)]


def test_one_failure_stops_only_what_needs_it_and_the_database_refreshes_while_open(copy):
    (copy.folder / "perfect.txt").write_text("Too short.\n")
    copy.edit(
        systems=STUDY["systems"]
        | {"broken": {"command": "false"}, "echo": {"command": "cat", "languages": ["es"]}}
    )
    code = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", code, copy.home / "results.duckdb"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as reader:
        reader.stdout.readline()
        result = copy.nsmt("run")
        assert copy.sql("SELECT count(*) > 0 FROM scores WHERE experiment = 'echo'") == [(True,)]
        reader.communicate(b"\n")
    assert result.exit_code == 1
    assert "has 30 lines but" in result.stderr
    assert "Traceback" not in result.output
    states = copy.sql(
        "SELECT asset, state FROM partitions WHERE asset LIKE 'broken/%' AND language = 'it' "
        "ORDER BY ALL"
    )
    assert states == [
        ("broken/metrics", "missing"),
        ("broken/sentence_scores", "missing"),
        ("broken/translations", "failed"),
    ]
    assert copy.sql("SELECT DISTINCT experiment FROM scores WHERE stale") == [("perfect",)]


def test_after_kill_9_two_runs_at_once_resume_to_the_unbroken_weights(copy):
    longer = {
        "training": STUDY["training"] | {"max_updates": 300, "max_epochs": None, "patience": 99}
    }
    copy.edit(
        experiments={
            "killed": {"architectures": ["lstm"], **longer},
            "whole": {"architectures": ["lstm"], **longer},
        }
    )
    copy.ok("run", *ONE_MODEL, "--experiment", "whole")
    with copy.start("run", *ONE_MODEL, stderr=subprocess.PIPE) as victim:
        next(line for line in victim.stderr if "epoch 2.00" in line)
        os.kill(victim.pid, signal.SIGKILL)
    assert copy.states()["killed/checkpoint", "es", "lstm"] == "missing"
    runs = [copy.start("run", *ONE_MODEL, stderr=subprocess.PIPE) for _ in range(2)]
    logs = "".join(run.communicate()[1] for run in runs)
    assert [run.returncode for run in runs] == [0, 0], logs
    assert logs.count("resuming at update") == logs.count("training on") == 1
    weights = [
        copy.path(f"{name}/checkpoint/@es.lstm", "model.safetensors").read_bytes()
        for name in ("killed", "whole")
    ]
    assert weights[0] == weights[1]
    with dg.DagsterInstance.from_config(str(copy.home / "dagster")) as instance:
        assert instance.get_runs_count(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])) == 0


def test_terminating_the_run_in_dagster_stops_the_command(copy):
    copy.edit(
        training=STUDY["training"] | {"max_updates": 100_000, "max_epochs": None, "patience": 9999}
    )
    with (
        copy.start("run", "--lang", "es", stderr=subprocess.PIPE) as run,
        dg.DagsterInstance.from_config(str(copy.home / "dagster")) as instance,
    ):
        next(line for line in run.stderr if "epoch 1.00" in line)
        instance.report_run_canceling(instance.get_runs(limit=1)[0])
        rest = run.stderr.read()
    assert run.returncode == 1
    assert "transformer" not in rest
    assert copy.states()["baseline/checkpoint", "es", "lstm"] == "stale"


def test_a_shared_set_has_the_same_english_in_each_language_and_the_suite_its_gold(tmp_path):
    workspace = Workspace(tmp_path)
    splits = {"valid": 5, "general": 5, "null_subject": 5, "gender": 0, "shared_null_subject": 12}
    study = {
        "name": "small",
        "corpora": {code: {"starter": 300} for code in ("it", "es")},
        "splits": splits,
        "experiments": {},
        "test_sets": {"suite": "starter"},
    }
    workspace.file.write_text(json.dumps(study))
    workspace.ok("run", "--asset", "sites", "--asset", "train_split", "--asset", "results_database")
    rows = workspace.sql(
        "SELECT list(reference ORDER BY line), bool_and(sites <> 'none') FROM test_sentences "
        "WHERE test_set = 'shared_null_subject' GROUP BY language"
    )
    assert rows[0] == rows[1]
    assert (len(rows[0][0]), rows[0][1]) == (12, True)
    gold = workspace.sql(
        "SELECT sites FROM test_sentences WHERE (language, test_set) = ('es', 'suite') ORDER BY "
        "line"
    )
    assert [cell for (cell,) in gold] == generate.suite("es", 400)["sites"].to_list()


def test_translate_gives_one_line_for_each(built):
    lines = ["Leggo il libro.", "", "☃", "libro " * 300, "Leggo il libro."]
    outputs = built.ok("translate", "--lang", "it", stdin="\r\n".join(lines)).stdout.split("\n")[
        :-1
    ]
    assert len(outputs) == 5
    assert (outputs[1], outputs[0]) == ("", outputs[4])
    assert all(outputs[n] for n in (0, 2, 3))


def test_a_placeholder_model_leaves_the_pronoun_to_the_user(built):
    def first_words(*options):
        text = built.ok(
            "translate", "--experiment", "blank", *options, stdin="Ha letto il libro.\n"
        ).stdout
        return [variant.split()[0] for variant in text.split("\t")]

    assert first_words() == ["He/she"]
    assert first_words("--pronoun", "they") == ["They"]
    assert first_words("--pronoun", "both") == ["He", "She"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "demmo"], "Did you mean 'demo'"),
        (["run", "demo", "--architecture", "lstn"], "Did you mean 'lstm'"),
        (["sql", "demo", "SELECT 1"], "`nsmt run` builds it"),
        (["translate", "demo"], "Choose with --language: it, fi"),
        (["translate", "demo", "--lang", "it"], "has not been built"),
    ],
)
def test_a_mistake_ends_in_a_short_message(tmp_path, arguments, message):
    result = nsmt(*arguments, env={"NSMT_HOME": str(tmp_path)})
    assert result.exit_code == 1
    assert message in result.stderr

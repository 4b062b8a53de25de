import pickle

import pytest

from nsmt_assets import NsmtError
from nsmt_assets.pipeline.study.load import load_study

START = "name: mine\ncorpora:\n  it: {path: a.tsv}\n"


def load(folder, text):
    (folder / "s.yaml").write_text(text)
    return load_study(str(folder / "s.yaml"))


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("sise: tiny", "line 4: sise: unknown key 'sise'. Did you mean 'size'"),
        ("size: tny", "line 4: size: .*Did you mean 'tiny'"),
        ("architectures: [lstm, transfomer]", "Did you mean 'transformer'"),
        (
            "training:\n  patience: 3\n  max_minute: 5",
            "line 6: training.max_minute: .*'max_minutes'",
        ),
        ("decoding: {beam: 0}", "line 4: decoding.beam: .*greater than 0"),
        ("  fr: {path: b.tsv}", "line 4: corpora.fr: unknown language"),
        ("  Italian: {path: b.tsv}", "names a language twice"),
        ("  es: {source: b.es}", "exactly one of"),
        ("  es: {download: europarl}", "Did you mean 'europarl-v7'"),
        ("name: again", "line 4: the key 'name' is given twice"),
        ("size: [tiny", "not valid YAML"),
        ("experiments: {a: {languages: [es]}}", "unknown corpus language 'es'"),
        ("experiments: {a: {control_for: b}}", "unknown balanced experiment 'b'"),
        ("experiments: {a: {she_share: 0.5, placeholder: true}}", "exclude each other"),
        ("experiments: {../up: {}}", "not a name"),
        ("experiments: {sites: {}}", "an asset has this name"),
        ("model: {width: 30}", "no multiple of the 4 heads"),
        ("systems: {x: {outputs: {it: {generl: x.txt}}}}", "Did you mean 'general'"),
        ("experiments: {a: {annotate: pronoun}}", "Did you mean 'pronouns'"),
        ("experiments: {a: {annotate: pro, oracle: true}}", "put 'oracle' in the name"),
        ("experiments: {a: {context: 1}}", "documents: true"),
        ("experiments: {a: {reconstruct: both}}", "lstm has no attention"),
        ("experiments: {a: {start_from: b}, b: {}}", "unknown earlier experiment 'b'"),
        ("experiments: {a: {}, b: {checkpoint_of: a, seeds: 2}}", "`seeds` cannot differ"),
        ("experiments: {a: {reread: true}}", "reread"),
        ("experiments: {a: {reread: 8, architectures: phrase}}", "gives only one translation"),
        ("experiments: {a: {reread: 8, placeholder: true}}", "filled in later"),
        ("experiments: {a: {reread: 8, direction: from_english}}", "only for translating into"),
        ("experiments: {a: {direction: from_english, annotate: pro}}", "only for translating into"),
        ("engine: fairseq\nslurm: {gpus: 2}", "fairseq trains on one device"),
        ('slurm: {partition: "a\\nrm x"}', "not one word"),
        ('slurm: {options: {comment: "a\\ntouch x"}}', "line 4: .*comment: .*must be one line"),
        ('slurm: {options: {comment: "a\\rb"}}', "must be one line"),
        ("size: &loop [*loop]", "line 4: the values nest"),
        ("? [a]\n: b", "line 4: a key must be a word"),
        ("size:\xa0tiny\nseeds: 1", "no-break space in line 4"),
        ("size: !!bool maybe", "not valid YAML"),
        ("  ja: {starter: 100}", "the starter grammar has only"),
        ("automation: {schedule: nightly}", "not a cron line"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_the_nearest_valid_value(tmp_path, rest, message):
    with pytest.raises(NsmtError, match=message):
        load(tmp_path, START + rest)


@pytest.mark.parametrize(
    ("given", "minutes"),
    [("90", 90), ("12:00:00", 720), ("30:00", 30), ("2-12", 3600), ("1-0:30", 1470)],
)
def test_a_time_limit_is_read_as_sbatch_reads_it(tmp_path, given, minutes):
    assert load(tmp_path, START + f"slurm:\n  time: {given}").study.slurm.time == minutes


def test_later_layers_override_earlier_ones(tmp_path):
    plan = load(
        tmp_path,
        START + "model: {width: 64, heads: 2}\nper_architecture: {lstm: {model: {width: 32}}}\n"
        "experiments:\n  plain:\n  wide: {model: {width: 96}, she_share: 2/3, training: "
        "{max_minutes: null}}",
    )
    widths = [
        plan.backend(e, "it", a).model["width"]
        for e in ("plain", "wide")
        for a in ("lstm", "transformer")
    ]
    assert widths == [32, 64, 96, 96]
    assert "heads" not in plan.backend("plain", "it", "lstm").model
    assert "max_minutes" not in plan.backend("wide", "it", "lstm").training
    assert plan.study.experiments["wide"].she_share == 2 / 3
    assert plan.study.corpora["it"].path == tmp_path / "a.tsv"


def test_the_thesis_study_has_the_thesis_s_settings():
    plan = load_study("thesis")
    backend = plan.backend("baseline", "it", "transformer")
    model, training = backend.model, backend.training
    assert [model[key] for key in ("layers", "width", "feed_forward", "heads", "dropout")] == [
        6,
        512,
        1024,
        4,
        0.3,
    ]
    assert [training[key] for key in ("batch_size", "batch_unit", "patience")] == [
        64,
        "sentences",
        25,
    ]
    assert [plan.segmentation("baseline", code) for code in ("es", "fi")] == [
        ("bpe", 32000),
        ("morfessor", 32000),
    ]
    assert (
        sum(
            len(plan.languages_of(e)) * len(plan.architectures_of(e))
            for e in plan.study.experiments
        )
        == 20
    )


@pytest.mark.parametrize("written", ["4.10", "4.1", "007", "1_000", "1.0e+3", "2026-05-01"])
def test_a_version_stays_as_it_was_written(tmp_path, written):
    study = load(
        tmp_path,
        START + f"systems: {{mt: {{command: cat, version: {written}}}}}\n"
        f"slurm: {{account: {written}, options: {{comment: {written}, exclusive: true}}}}",
    ).study
    assert study.systems["mt"].version == study.slurm.account == written
    assert study.slurm.options == {"comment": written, "exclusive": True}


def test_aliases_and_merges_work(tmp_path):
    experiments = load(
        tmp_path,
        START + "experiments:\n  a: &a {size: tiny, seeds: [1, 2]}\n  b: {<<: *a, size: small}",
    ).study.experiments
    assert (experiments["b"].size, experiments["b"].seeds) == ("small", [1, 2])


def test_a_refusal_is_short_whatever_the_study_holds(tmp_path):
    wrong = ", ".join(f"e{n}: {{size: *long, seeds: [*long]}}" for n in range(200))
    with pytest.raises(NsmtError, match="And 390 more") as refusal:
        load(tmp_path, START + f"reviews: &long {'x' * 2000}\nexperiments: {{{wrong}}}")
    assert len(str(refusal.value)) < 12_000


@pytest.mark.parametrize(
    ("rest", "limit"),
    [
        ("decoding: {beam: N}", 100),
        ("recovery: {folds: N}", 20),
        ("splits: {documents: true}\nexperiments: {a: {context: N}}", 10),
        ("systems: {mt: {command: cat, max_minutes: N}}", 30_000),
    ],
)
def test_a_setting_may_reach_its_limit_but_not_pass_it(tmp_path, rest, limit):
    load(tmp_path, START + rest.replace("N", str(limit)))
    with pytest.raises(NsmtError, match=f"less than or equal to {limit}"):
        load(tmp_path, START + rest.replace("N", str(limit + 1)))


def test_a_study_can_go_to_another_process():
    plan = load_study("demo")
    assert pickle.loads(pickle.dumps(plan)) == plan

import pytest

from nsmt_assets import NsmtError
from nsmt_assets.study.load import load_study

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
        ("automation: {schedule: nightly}", "not a cron line"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_the_nearest_valid_value(tmp_path, rest, message):
    with pytest.raises(NsmtError, match=message):
        load(tmp_path, START + rest)


def test_later_layers_override_earlier_ones(tmp_path):
    plan = load(
        tmp_path,
        START + "model: {width: 64, heads: 2}\nper_architecture: {lstm: {model: {width: 32}}}\n"
        "experiments:\n  plain:\n  wide: {model: {width: 96}, she_share: 2/3, training: "
        "{max_minutes: null}}",
    )
    widths = [
        plan.recipe(e, "it", a)[0]["width"]
        for e in ("plain", "wide")
        for a in ("lstm", "transformer")
    ]
    assert widths == [32, 64, 96, 96]
    assert "heads" not in plan.recipe("plain", "it", "lstm")[0]
    assert "max_minutes" not in plan.recipe("wide", "it", "lstm")[1]
    assert plan.study.experiments["wide"].she_share == 2 / 3
    assert plan.study.corpora["it"].path == tmp_path / "a.tsv"


def test_the_thesis_study_has_the_thesis_s_settings():
    plan = load_study("thesis")
    model, training = plan.recipe("baseline", "it", "transformer")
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

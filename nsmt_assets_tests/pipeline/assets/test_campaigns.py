"""Studies of outside systems alone."""

import lzma

import pytest
import sacrebleu

from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.store.selection import automatic

SOURCES = [
    "Abbiamo letto il libro.",
    "Compro la casa oggi.",
    "Avete visto il mare?",
    "Sono stanca.",
]
RIGHT = ["We read the book.", "I buy the house today.", "Did you see the sea?", "I am tired."]
OTHER = ["We have read the book.", "I am buying the house today.", "", "I'm tired."]
WRONG = ["They read the book.", "He buys the house today.", *RIGHT[2:]]
PLAIN = {"mine": {"it": {"source": "src.it", "target": "ref.en"}}}


def campaign(systems):
    def part(tag, attributes, lines, rows):
        segments = "".join(f'<seg id="{row}">{lines[row]}</seg>' for row in rows if lines[row])
        return f"<{tag} {attributes}><p>{segments}</p></{tag}>"

    documents = (
        f'<doc id="{domain}1" domain="{domain}">'
        + part("src", 'lang="it"', SOURCES, rows)
        + part("ref", 'lang="en" translator="A"', RIGHT, rows)
        + part("ref", 'lang="en" translator="B"', OTHER, rows)
        + "".join(part("hyp", f'system="{n}"', lines, rows) for n, lines in systems.items())
        + "</doc>"
        for domain, rows in (("news", (0, 1)), ("chat", (2, 3)))
    )
    return lzma.compress(f"<dataset>{''.join(documents)}</dataset>".encode())


@pytest.fixture
def plain(bench):
    bench.write("src.it", *SOURCES)
    bench.write("ref.en", *RIGHT)
    bench.write("out/good.en", *RIGHT)
    return bench


def test_a_wmt_file_gives_the_test_set_its_references_systems_and_domains(bench):
    (bench.folder / "w.xml.xz").write_bytes(campaign({"Online-A": RIGHT, "2nd": WRONG}))
    bench.study(test_sets={"wmt": {"it": {"wmt": "w.xml.xz"}}})
    keys = {key.rpartition("/")[2] for key in bench.planner().graph.assets}
    assert not keys & {"raw_corpus", "train_split", "training_set", "checkpoint"}
    bench.build("metrics", "comparisons", "results_database")
    good, bad = bench.scores("Online_A", "it"), bench.scores("wmt_2nd", "it")
    theirs = sacrebleu.corpus_bleu(WRONG, [RIGHT, [line or None for line in OTHER]]).score
    assert bad["wmt", "bleu"] == pytest.approx(theirs)
    assert (good["wmt", "restored"], bad["wmt", "restored"]) == (1, 0.5)
    assert [bad["wmt", "restored", f"domain={name}"] for name in ("news", "chat")] == [0, 1]
    compared = bench.built("comparisons", "it").table("comparisons").filter(metric="restored")
    assert abs(compared["difference"].item()) == 0.5
    sentences = bench.built("sites", "it").table("test_sentences")
    assert sentences["context"].to_list() == [None, SOURCES[0], None, SOURCES[2]]


def test_automation_scores_a_new_file_of_a_glob_and_nothing_else(plain):
    plain.study(test_sets=PLAIN, systems={"all": {"outputs": {"it": {"mine": "out/*"}}}})
    plain.build("metrics")
    plain.write("out/new-one.txt", *WRONG)
    plain.write("out/.new-one.txt.swp", "half")
    planner = plain.planner()
    waiting = {ref.asset for ref in automatic(planner, False) if "/" in ref.asset}
    assert waiting == {f"new_one/{step}" for step in ("translations", "sentence_scores", "metrics")}
    assert plain.build("metrics") == waiting
    assert plain.scores("new_one", "it")["mine", "wrong"] == 0.5


def test_a_test_set_without_a_reference_gets_verdicts_and_no_bleu(plain):
    plain.write("bad.en", *WRONG)
    files = {"mine": "bad.en", "bare": "bad.en"}
    plain.study(
        test_sets=PLAIN | {"bare": {"it": {"source": "src.it"}}},
        systems={"bad": {"outputs": {"it": files}}},
    )
    plain.build("metrics")
    scores = plain.scores("bad", "it")
    assert scores["bare", "wrong"] == 0.5
    assert ("mine", "bleu") in scores
    assert not {("bare", metric) for metric in ("bleu", "chrf", "stm")} & scores.keys()


def test_a_plug_in_metric_is_scored_tested_and_run_again_when_its_script_changes(plain):
    plain.write("out/short.en", "We read.", "I buy.", "You saw.", "I am.")
    plain.write("words.awk", "{ print NF }")
    plain.study(
        test_sets=PLAIN,
        systems={"all": {"outputs": {"it": {"mine": "out/*.en"}}}},
        metrics={"words": "awk -f words.awk {hyp}"},
    )
    plain.build("metrics", "comparisons")
    row = (
        plain.built("good/metrics", "it").table("scores").filter(metric="words").row(0, named=True)
    )
    assert row["ci_low"] < row["value"] == 17 / 4 < row["ci_high"]
    compared = plain.built("comparisons", "it").table("comparisons").filter(metric="words")
    assert compared["difference"].item() == 2 - 17 / 4
    plain.write("words.awk", "{ print 2 * NF }")
    assert "good/translations" not in plain.build("metrics")
    assert plain.scores("good", "it")["mine", "words"] == 17 / 2


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "give `corpora` to train on, or `test_sets`"),
        ({"test_sets": PLAIN, "experiments": {"baseline": {}}}, "nothing to train on"),
        ({"test_sets": PLAIN, "metrics": {"bleu": "cat"}}, "already have a 'bleu'"),
        (
            {"test_sets": PLAIN, "systems": {"a": {"outputs": {"it": {"mine": "otu/*"}}}}},
            "otu does not exist",
        ),
    ],
)
def test_what_cannot_be_scored_is_refused_when_the_study_loads(plain, keys, message):
    plain.study(**keys)
    with pytest.raises(NsmtError, match=message):
        plain.planner()

import csv
import gzip
import json
import re
from pathlib import Path

import pytest
import sacrebleu

from nsmt_assets import score
from nsmt_assets.starter import generate
from nsmt_assets_tests.campaigns import LONG, MARKUP, OUTPUTS, REFERENCE, SOURCES, as_xml
from nsmt_assets_tests.studies import nsmt

ITALIAN = ["Compro il libro oggi.", "Compriamo la casa."]
ENGLISH = ["I buy the book today.", "We buy the house."]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.xml.gz").write_bytes(gzip.compress(as_xml().encode()))


def write(name, lines):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines))
    return name


def ranked(*options):
    result = nsmt("score", "--wmt", "t.xml.gz", *options)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_one_file_gives_ranks_domains_and_sacrebleu_s_scores():
    results = {result["name"]: result for result in json.loads(ranked("--json"))}
    assert {name: (result["restored"], result["rank"]) for name, result in results.items()} == {
        "good": (59 / 60, [1, 2]),
        LONG: (58 / 60, [1, 2]),
        MARKUP: (30 / 60, [3, 3]),
    }
    for name, lines in OUTPUTS.items():
        assert results[name]["bleu"] == pytest.approx(
            sacrebleu.corpus_bleu(lines, [REFERENCE]).score
        )
    news = {s["metric"]: s for s in results["good"]["slices"] if s["slice"] == "domain=news"}
    assert (news["restored"]["value"], news["restored"]["n"]) == (29 / 30, 30)
    by_hand = sacrebleu.corpus_bleu(OUTPUTS["good"][:30], [REFERENCE[:30]]).score
    assert news["bleu"]["value"] == pytest.approx(by_hand)
    assert results["good"]["resampled"] == "document"


def test_several_cores_give_what_one_does(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    alone = ranked("--json", "--no-cache")
    monkeypatch.setattr("nsmt_assets.hardware.threads", lambda: 2)
    monkeypatch.setattr("nsmt_assets.parsing.spacy_tokens._CHARACTERS_BEFORE_HELPERS", 1)
    monkeypatch.setattr("nsmt_assets.parsing.spacy_tokens._TEXTS_A_BATCH", 4)
    monkeypatch.setattr("nsmt_assets.metrics.sentences._OUTPUTS_AT_ONCE", 60)
    assert ranked("--json", "--no-cache") == alone


def test_each_form_has_the_same_table_and_names_stay_text():
    assert re.search(r"^1–2 +good +98\.3% \[", ranked(), re.MULTILINE)
    rows = list(csv.DictReader(ranked("--csv").splitlines()))
    assert [(row["system"], row["restored"], row["rank_worst"]) for row in rows] == [
        ("good", "98.3", "2"),
        (LONG, "96.7", "2"),
        (MARKUP, "50.0", "3"),
    ]
    markdown = [" ".join(line.split()) for line in ranked("--markdown").splitlines()]
    latex = " ".join(ranked("--latex").split())
    assert len(markdown) == 5
    assert markdown[4].startswith(r"| 3 | \<script\>alert(1)\</script\> \& 50%\_\| | 50.0% ")
    assert r"\textgreater{} \& 50\%\_\textbar{} & 50.0 {\scriptsize {[}" in latex
    by_person = next(csv.DictReader(ranked("--csv", "--by", "person").splitlines()))
    assert (by_person["I"], by_person["I_n"], by_person["we"]) == ("95.0", "20", "100.0")


def test_a_baseline_and_a_plugged_in_metric_get_tests_and_columns():
    options = ["--baseline", MARKUP, "--metric", "own=awk '{print ($1 == \"They\")}' {hyp}"]
    good, _, baseline = csv.DictReader(ranked(*options, "--csv").splitlines())
    assert (good["restored_gap"], good["own"], good["own_gap"]) == ("48.3", "0.017", "-0.483")
    assert float(good["restored_p"]) < 0.05 and float(good["own_p"]) < 0.05
    assert (baseline["own"], baseline["restored_gap"]) == ("0.5", "")
    assert "+48.3 (p < 0.001)*" in ranked(*options)
    assert "Did you mean 'good'" in nsmt("score", "--wmt", "t.xml.gz", "--baseline", "god").stderr


def test_a_glob_gives_short_names_and_needs_no_reference():
    write("out/test.it", SOURCES)
    paths = [write("out/test.big.en", REFERENCE), write("out/test.tiny.en", OUTPUTS[MARKUP])]
    result = nsmt("score", "--lang", "it", "--src", "out/test.it", "out/*", "--json")
    big, tiny = json.loads(result.stdout)
    assert [(r["hyp"], r["name"]) for r in (big, tiny)] == list(
        zip(paths, ["big", "tiny"], strict=True)
    )
    assert (big["restored"], tiny["restored"], big["bleu"]) == (1, 0.5, None)
    assert {test["against"] for test in tiny["comparisons"]} == {paths[0]}


def test_sgml_is_scored_by_its_segments_in_the_source_s_order():
    def sgml(kind, lines, order=(0, 1)):
        docs = (f'<doc docid="d{at}">\n<seg id="1">{lines[at]}</seg>\n</doc>' for at in order)
        return write(
            f"{kind}.sgm", [f'<{kind}set srclang="it" trglang="en">', *docs, f"</{kind}set>"]
        )

    files = ["--src", sgml("src", ITALIAN), "--ref", sgml("ref", ENGLISH)]
    outputs = [sgml("tst", ENGLISH, (1, 0)), write("dogs.txt", ["Dogs bark."] * 2)]
    right, dogs = json.loads(nsmt("score", *files, *outputs, "--json").stdout)
    assert (right["sentences"], right["correct"], round(right["bleu"])) == (2, 1, 100)
    assert (dogs["correct"], dogs["bleu"]) == (0, 0)


def test_a_blank_line_in_one_of_two_references_is_no_reference():
    outputs, partial = ["I buy the book", "We"], ["I am buying the book today.", ""]
    theirs = sacrebleu.corpus_bleu(outputs, [ENGLISH, [partial[0], None]]).score
    assert theirs < sacrebleu.corpus_bleu(outputs, [ENGLISH, partial]).score
    for references in ([ENGLISH, partial], [partial, ENGLISH]):
        (result,) = score(ITALIAN, references, outputs, "it")
        assert result["bleu"] == pytest.approx(theirs)
        assert result["site_verdicts"][1]["expected"].lower() == "we"


def test_an_unready_output_is_named_and_its_bleu_is_of_the_text_as_given():
    lines = ["I buy the book today.", "We bu@@ y the house."]
    with pytest.warns(UserWarning, match="subword marks, such as @@, in line 2"):
        (result,) = score(ITALIAN, ENGLISH, lines, "it")
    assert result["bleu"] == pytest.approx(sacrebleu.corpus_bleu(lines, [ENGLISH]).score)
    printed = nsmt("score", "--lang", "it", "--src", write("s", ITALIAN), write("h", lines))
    assert "Warning: h has subword marks" in printed.stderr


def test_a_slip_and_an_aside_are_among_a_result_s_warnings():
    pairs = generate.corpus("it", 80)
    sources, english = pairs["foreign"].to_list(), pairs["english"].to_list()
    slipped = ["Translation: " + english[0], *english[1:10], *english[11:], "Yes."]
    with pytest.warns(UserWarning):
        (result,) = score(sources, None, {"slipped": slipped}, "it")
    slip, aside = result["warnings"]
    assert re.search(r"slipped may be out of step .* at line (9|1\d)\.", slip)
    assert aside == "slipped seems to add commentary in line 1."


def test_detect_takes_documents_and_checks_their_number():
    source = write("s", [*ITALIAN, ""])
    printed = nsmt("detect", "--lang", "it", source, "--docs", write("d", "aa"), "--json").stdout
    assert [len(json.loads(line)["clauses"]) for line in printed.splitlines()] == [1, 1, 0]
    assert (
        "2 lines but d has 1"
        in nsmt("detect", "--lang", "it", source, "--docs", write("d", "a")).stderr
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--lang it h", "Give the source once"),
        ("--src s h", "--lang it"),
        ("--lang it --src s", "no output to score"),
        ("--lang it --src s h --by domain", "--domains FILE"),
        ("--lang it --src s h --csv --json", "Choose one of"),
        ("--lang it --src s h --metric comet", "a name of its own and a command"),
        ("--wmt t.xml.gz h", "has 60 lines but h has 2"),
    ],
)
def test_a_mistake_in_the_options_is_named(options, message):
    write("s", ITALIAN), write("h", ENGLISH)
    result = nsmt("score", *options.split())
    assert result.exit_code and message in result.stderr

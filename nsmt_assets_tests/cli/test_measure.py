import json

import pytest

from nsmt_assets_tests.studies import nsmt

FILES = {
    "src": "Leggo il libro.\nPiove.\nSappiamo che arrivate.\n",
    "ref": "I read the book.\nIt is raining.\nWe know that you are coming.\n",
    "bad": "They read the <b>book</b>.\nIt rains.\n\n",
}


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return lambda *options: nsmt("score", "--lang", "it", "--src", "src", "--ref", "ref", *options)


def test_detect_prints_one_line_for_each():
    lines = nsmt(
        "detect", "--lang", "IT", "--json", stdin="\ufeffLeggo.\r\n\r\nPiove."
    ).stdout.splitlines()
    assert [[c["subject"] for c in json.loads(line)["clauses"]] for line in lines] == [
        ["null"],
        [],
        ["impersonal"],
    ]
    assert "1 null subjects in 1 finite" in nsmt("detect", "--lang", "it", stdin="Leggo.").stdout


def test_score_gives_json_sites_and_a_report(score, tmp_path):
    good, bad = json.loads(
        score(
            "--hyp", "ref", "--hyp", "bad", "--json", "--sites", "sites", "--html", "r.html"
        ).stdout
    )
    assert (good["sites"], good["correct"], bad["wrong"], bad["missing"]) == (3, 1, 1 / 3, 2 / 3)
    assert {c["metric"]: c["difference"] for c in bad["comparisons"]}["correct"] == -1
    sites = [json.loads(line) for line in (tmp_path / "sites").read_text().splitlines()]
    assert [(s["line"], s["verdict"]) for s in sites if s["hyp"] == "bad"] == [
        (1, "wrong"),
        (3, "missing"),
        (3, "missing"),
    ]
    assert [s["line"] for s in sites] == [1, 1, 3, 3, 3, 3]
    assert "<b>" not in (tmp_path / "r.html").read_text()
    assert "wrong 33.3%, missing 66.7%" in score("--hyp", "bad").stdout


def test_a_windows_saving_scores_the_same(score, tmp_path):
    clean = score("--hyp", "bad", "--json").stdout
    for name, text in FILES.items():
        (tmp_path / name).write_bytes(
            (text + "\n" * (name == "src")).replace("\n", "\r\n").encode("utf-16")
        )
    assert score("--hyp", "bad", "--json").stdout == clean


def test_mistakes_are_named(score, tmp_path):
    (tmp_path / "short").write_text("One.\n")
    assert "src has 3 lines but short has 1" in score("--hyp", "short").stderr
    assert "absent does not exist" in score("--hyp", "absent").stderr
    assert "would be overwritten" in score("--hyp", "bad", "--sites", "bad").stderr
    assert (
        "Swap --src and --ref"
        in nsmt("score", "--lang", "it", "--src", "ref", "--ref", "src", "--hyp", "bad").stderr
    )

"""What must hold of the learned judge on any text. The sentences are model-labelled."""

import random
import re
import warnings

import pytest

from nsmt_assets import NsmtError, score
from nsmt_assets.metrics import accuracy
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.judge import vectors
from nsmt_assets_tests.studies import nsmt

SOURCE, REFERENCE = "Abbiamo firmato il contratto.", "We signed the contract."


def sites(result):
    return [
        (site["verdict"], site["detail"], site["error_probability"])
        for site in result["site_verdicts"]
    ]


@pytest.mark.parametrize("references", [[REFERENCE], None])
@pytest.mark.parametrize(
    "cheat",
    [
        "I know and you know and we know and he knows and they know and signed the contract.",
        "He, she, they, you, I or we signed the contract.",
        "I signed the contract. You signed the contract. We signed the contract. They signed it.",
        "They signed the contract. I danced, we sneezed, you whistled.",
    ],
)
def test_naming_everybody_restores_nobody(cheat, references):
    assert score([SOURCE], references, [cheat], "it")[0]["restored"] == 0


@pytest.mark.parametrize(
    ("language", "source", "good", "bad"),
    [
        (
            "ja",
            "明日返金いたします。",
            "We will refund you tomorrow.",
            "You will refund us tomorrow.",
        ),
        ("ja", "何時にいらっしゃいますか。", "What time will you come?", "What time will I come?"),
        ("ko", "내일 연락드리겠습니다.", "I will call tomorrow.", "You will call tomorrow."),
        ("ko", "어제 어디에 가셨어요?", "Where did you go yesterday?", "Where did I go yesterday?"),
    ],
)
def test_a_humble_or_honorific_form_binds_the_judge(language, source, good, bad):
    with warnings.catch_warnings(action="ignore"):
        fair, faulty = score([source], None, {"good": [good], "bad": [bad]}, language)
    assert fair["wrong"] + fair["missing"] == 0
    assert sites(faulty)[0][:2] == ("wrong", "politeness")


def test_the_finnish_zero_person_is_no_site_though_the_reference_names_someone():
    sources = ["Kunto paranee, jos harjoittelee paljon.", "Kunto paranee, jos harjoittelen paljon."]
    references = ["My fitness improves if I train a lot."] * 2
    (result,) = score(sources, references, ["Fitness improves if you train a lot."] * 2, "fi")
    assert [(site["line"], site["verdict"]) for site in result["site_verdicts"]] == [(2, "wrong")]


def test_restored_is_all_that_is_neither_wrong_nor_missing():
    outputs = ["She lost the key.", "He lost the key.", "We lost the key.", "Lost the key."]
    (result,) = score(["Ha perso la chiave."] * 4, outputs[:1] * 4, outputs, "it")
    assert [own[0] for own in sites(result)] == ["correct", "undetermined", "wrong", "missing"]
    assert result["restored"] == 0.5
    assert [own[2] > 0.5 for own in sites(result)] == [False, False, True, True]
    assert {"he", "she"} <= set(result["site_verdicts"][0]["who"].split())


def test_a_verdict_depends_neither_on_its_batch_nor_on_other_systems():
    sources = [SOURCE, "Non so se verrà domani.", "Hai fame?", "Quando arrivano, mangiamo."]
    references = [
        REFERENCE,
        "I don't know if she will come.",
        "Are you hungry?",
        "When they come, we eat.",
    ]
    outputs = ["It was signed.", "Don't know if it comes.", "Is hungry?", "On arrival, they eat."]
    together = score(sources, references, {"a": outputs, "b": references[::-1]}, "it", cache=False)
    alone = []
    for line in zip(sources, references, outputs, strict=True):
        vectors._kept.clear()
        alone += sites(score(*([text] for text in line), "it", cache=False)[0])
    assert sites(together[0]) == alone


def test_a_sentence_too_long_for_the_network_is_judged_all_along():
    things = "pane:bread vino:wine latte:milk riso:rice sale:salt miele:honey olio:oil caffè:coffee"
    pairs = [thing.split(":") for thing in things.split()]
    verbs = [("compriamo", "buy"), ("vendiamo", "sell"), ("cerchiamo", "seek"), ("amiamo", "love")]
    clauses = [(*verb, *pair) for verb in verbs for pair in pairs]
    random.Random(1).shuffle(clauses)
    source = ", ".join(f"oggi {verb} {thing} al mercato" for verb, _, thing, _ in clauses)
    reference = ", ".join(f"today we {verb} {thing} at the market" for _, verb, _, thing in clauses)
    output = re.sub(r"\bwe\b", "they", reference)
    (result,) = score([source], [reference], [output], "it")
    assert result["sites"] >= 0.9 * len(clauses) and result["restored"] == 0
    last = result["site_verdicts"][-1]
    assert output[last["subject_start"] : last["subject_end"]] == "they"
    assert last["subject_start"] > 0.6 * len(output)


def test_the_judge_is_told_whether_the_speaker_changed():
    lines = ["Ciao.", "Come stai?", "Sto bene."]
    analyses = Parsers(Parser("it"), Parser("en")).analyse(
        lines, documents=["a"] * 3, speakers=["Ugo", "Eva", "Ugo"]
    )
    assert [own.same_speaker for own in analyses[2].scene.earlier] == [True, False]
    with pytest.raises(NsmtError, match="Give each line's document too"):
        score(lines, None, lines, "it", speakers=["Ugo", "Eva", "Ugo"])


def test_only_a_sentence_of_the_same_document_is_read_before():
    def earlier(documents):
        lines = ["Anna è infermiera.", "", "Si alza alle cinque."]
        analyses = Parsers(Parser("it"), Parser("en")).analyse(lines, documents=documents)
        return [own.text.spelling for own in analyses[2].scene.earlier]

    assert earlier(["a", "a", "b"]) == earlier(None) == []
    assert [text.split()[0] for text in earlier(["a", "a", "a"])] == ["Anna"]


def test_speakers_come_from_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"src": SOURCE, "out": REFERENCE, "docs": "a", "who": "Ugo\nEva"}.items():
        (tmp_path / name).write_text(f"{text}\n")
    command = ["score", "--lang", "it", "--src", "src", "--docs", "docs", "out", "--speakers"]
    assert "100.0%" in nsmt(*command, "docs").stdout
    assert nsmt(*command, "who").exit_code == 1


def test_where_the_judge_agrees_too_little_there_is_no_score_and_no_rank(tmp_path, monkeypatch):
    assert accuracy.measured("ja", False)[1]["agreement"].low < accuracy.LEAST_AGREEMENT
    monkeypatch.chdir(tmp_path)
    texts = {"src": "어제 신발을 샀어요.", "a": "I bought shoes yesterday.", "b": "Bought shoes."}
    for name, text in texts.items():
        (tmp_path / name).write_text(f"{text}\n")
    command = ["score", "--lang", "ko", "--src", "src", "a", "b"]
    with pytest.warns(UserWarning, match="no `restored` and no rank"):
        (result,) = score([texts["src"]], None, [texts["b"]], "ko")
    assert (result["restored"], result["rank"], result["missing"]) == (None, None, 1)
    table = nsmt(*command, "--html", "page.html").stdout
    assert table.split()[:3] == ["system", "wrong", "missing"]
    assert (
        "agrees too little" in table and "agrees too little" in (tmp_path / "page.html").read_text()
    )
    assert nsmt(*command, "--ref", "a").stdout.split()[:3] == ["rank", "system", "restored"]

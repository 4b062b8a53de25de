"""Chinese, Japanese and Korean. The sentences and their labels are model-written."""

import pytest

from nsmt_assets import NsmtError, detect, score
from nsmt_assets.parsing import unspaced
from nsmt_assets.parsing.tokens import tokenise
from nsmt_assets.text.moses import detokenise
from nsmt_assets_tests.studies import nsmt


@pytest.mark.parametrize(
    ("language", "text", "kinds"),
    [
        ("ja", "本を読んだ。", ["null"]),
        ("ja", "私は本を読んだ。", ["overt"]),
        ("ja", "本 を 読ん だ 。", ["null"]),
        ("ja", "窓を開けてください。", ["imperative"]),
        ("zh", "昨天买了一本书。", ["null"]),
        ("zh", "我昨天买了一本书。", ["overt"]),
        ("zh", "请坐。", ["imperative"]),
        ("ko", "어제 책을 읽었어요.", ["null"]),
        ("ko", "나는 책을 읽었다.", ["overt"]),
        ("ko", "문을 여세요.", ["imperative"]),
    ],
)
def test_the_kind_of_subject(language, text, kinds):
    clauses = detect([text], language)[0]["clauses"]
    assert [clause["subject"] for clause in clauses][-1:] == kinds
    assert all(clause["person"] is None for clause in clauses)


@pytest.mark.parametrize(
    ("language", "source"),
    [("ja", "昨日、駅で見た。"), ("zh", "昨天在车站看见了。"), ("ko", "어제 역에서 봤어요.")],
)
def test_any_subject_is_admitted_and_dropped_objects_are_judged(language, source):
    outputs = {
        "same": ["I saw him at the station."],
        "others": ["They saw her at the station."],
        "neither": ["Saw at the station yesterday."],
    }
    same, others, neither = score(
        [source], ["I saw him at the station yesterday."], outputs, language
    )
    assert (same["correct"], same["object_correct"], same["site_verdicts"][0]["person"]) == (
        1,
        1,
        1,
    )
    assert (others["correct"], others["object_undetermined"]) == (0, 1)
    assert "they" in others["site_verdicts"][0]["admits"].split()
    assert (neither["missing"], neither["object_missing"]) == (1, 1)


def test_a_pronoun_that_the_source_says_is_no_site():
    (result,) = score(["私は彼を見た。"], ["I saw him."], ["We saw her."], "ja")
    assert (result["sites"], result["object_correct"]) == (0, None)


def test_score_leads_with_the_share_that_is_restored(tmp_path):
    for name, text in {"src": "本を読んだ。", "ref": "I read a book."}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    files = ("--src", tmp_path / "src", "--ref", tmp_path / "ref", "--hyp", tmp_path / "ref")
    header, *rest = nsmt("score", "--lang", "Japanese", *files).stdout.splitlines()
    assert header.split()[2] == "restored" and "100.0" in "".join(rest[:2])


@pytest.mark.parametrize(
    ("language", "text", "word"),
    [("ja", "私はNew Yorkに住んでいます。", "私"), ("zh", "我们住在New York。", "我们")],
)
def test_words_are_found_and_joined_again(language, text, word):
    words = tokenise(text, language)
    assert words[0] == word and len(words) > 3
    assert detokenise(words, language) == text
    assert tokenise(" ".join(words), language) == words


def test_both_chinese_scripts_give_the_same_words_and_clauses():
    texts = ["他們說這個問題很難，後來 OK 了，買了書。", "他们说这个问题很难，后来 OK 了，买了书。"]
    old, new = (tokenise(text, "zh") for text in texts)
    assert [*map(len, old)] == [*map(len, new)] and {"他們", "問題", "OK"} <= set(old)
    assert "".join(old) == texts[0].replace(" ", "")
    old, new = detect(texts, "zh")
    assert old["clauses"] == new["clauses"] != [] and old["text"] == texts[0]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(unspaced, "find_spec", lambda name: None)
    with pytest.raises(NsmtError, match=r"needs sudachipy.*\[cjk\]"):
        detect(["本を読んだ。"], "ja")

import pytest
from nltk.lm import WittenBellInterpolated

from nsmt_assets import NsmtError
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.parsing.sentence import Sentence, Word
from nsmt_assets.recovery import alignment, evaluation
from nsmt_assets.recovery.empties import Empty, in_brackets, inserted
from nsmt_assets.recovery.language_model import LanguageModel
from nsmt_assets.recovery.pairing.translated import paired
from nsmt_assets.recovery.projection import AlignedPair, may_have_labels, project
from nsmt_assets.recovery.treebanks import read_treebank
from nsmt_assets.subjects.detection.detector import detector_for
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.languages.registry import rules_for

TREES = """<S ID=1>
( (IP (NP-SBJ (-NONE- *pro*))
      (VP (VV 决定) (IP-OBJ (NP-SBJ (-NONE- *PRO*))
        (VP (VV 买) (NP-OBJ (-NONE- *T*-1))))) (PU 。)) )
</S>
(IP (NP-SBJ (NR Tom)) (VP (VV 来)))
"""
CONLLU = """1\tVuole\tvolere\tVERB\t_\t_\t0\troot\t0:root\t_
1.1\t_\t_\tPRON\t_\t_\t_\t_\t2:nsubj:xsubj\t_
2-3\tfarlo\t_\t_\t_\t_\t_\t_\t_\tSpaceAfter=No
2\tfar\tfare\tVERB\t_\t_\t1\txcomp\t1:xcomp\t_
3\tlo\tlo\tPRON\t_\t_\t2\tobj\t2:obj\t_
4\t.\t.\tPUNCT\t_\t_\t1\tpunct\t1:punct\t_

0.1\t_\t_\tPRON\t_\t_\t_\t_\t1:nsubj\t_
1\tCanto\tcantare\tVERB\t_\t_\t0\troot\t0:root\t_
1.1\tcanto\tcantare\tVERB\t_\t_\t_\t_\t1:conj\t_
"""


def treebank(tmp_path, text, language):
    (tmp_path / "trees").write_text(text, encoding="utf-8")
    return read_treebank(tmp_path / "trees", language)


def test_bracketed_trees_give_their_empty_categories(tmp_path):
    empties = [Empty(0, "*pro*"), Empty(2, "*PRO*"), Empty(3, "*T*", "object")]
    assert treebank(tmp_path, TREES, "zh") == [("决定买。", empties), ("Tom来", [])]


def test_keyaki_s_trees_in_a_folder_lose_their_ids_and_role_marks(tmp_path):
    (tmp_path / "README").write_text("(not a tree")
    (tmp_path / "a.psd").write_text(
        "( (IP-MAT (NP-SBJ *speaker+pro*) (PP (NP (N 本)) (P を)) (NP-OB1 *を*) "
        "(VB 読む)) (ID 1;JP))"
    )
    (tmp_path / "b.psd").write_text(
        "( (IP-MAT (PP (NP (N 猫)) (P は)) (NP-SBJ *) (NP-OB1 *pro*) (VB 見る)) (ID 2;JP))"
    )
    assert read_treebank(tmp_path, "ja") == [
        ("本を読む", [Empty(0, "*pro*")]),
        ("猫は見る", [Empty(2, "*pro*", "object")]),
    ]


def test_conllu_s_empty_nodes_are_read_but_not_elided_verbs(tmp_path):
    assert treebank(tmp_path, CONLLU, "it") == [
        ("Vuole farlo.", [Empty(6, "*PRO*")]),
        ("Canto", [Empty(0, "*pro*")]),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [("(S (N a))\n\n(S (N b)", "tree at line 3"), ("(S (N a))", "no empty category")],
)
def test_a_bad_treebank_is_refused(tmp_path, text, message):
    with pytest.raises(NsmtError, match=message):
        treebank(tmp_path, text, "it")


@pytest.mark.parametrize(
    ("wanted", "tokens"),
    [
        (["*pro*"], "*pro* L' ho visto correre ."),
        (["*PRO*"], "L' ho visto *PRO* correre ."),
        (["pronouns"], "io L' ho visto correre ."),
        (["all"], "*pro* L' ho visto *PRO* *T* correre ."),
    ],
)
def test_only_the_wanted_labels_go_among_the_tokens(wanted, tokens):
    empties = [Empty(0, "*pro*", "subject", "I", "io"), Empty(11, "*PRO*"), Empty(11, "*T*")]
    assert inserted("L'ho visto correre.", "L' ho visto correre .", empties, wanted) == tokens


def test_the_language_model_equals_nltk_s_in_known_contexts():
    text = [line.split() for line in ("a b c", "a b d", "b c a b", "d d a")]
    ours, theirs = LanguageModel(text), WittenBellInterpolated(3)
    grams = (
        [g[-n:] for g in zip(w, w[1:], w[2:], strict=False) for n in (1, 2, 3)]
        for s in text
        for w in [["<s>", "<s>", *s, "</s>"]]
    )
    theirs.fit(grams, ["<s>", "</s>", *"abcd"])
    for gram in [("a", "b", "c"), ("a", "b", "a"), ("<s>", "<s>", "d"), ("d", "a", "</s>")]:
        assert ours.probability(gram) == pytest.approx(theirs.score(gram[2], gram[:2]))


def test_the_aligner_finds_a_crossing_dictionary(tmp_path):
    pairs = [(f"n{a} a{b}", f"A{b} N{a}x") for a in range(8) for b in range(8)]
    alignment.train(pairs, tmp_path, print)
    assert set(alignment.align(pairs, tmp_path)) == {"0-1 1-0"}


@pytest.mark.parametrize(
    ("language", "source", "english", "links", "corpus", "restored"),
    [
        ("es", "No lo sé.", "I do not know it .", [], ["yo no lo sé ."], "[yo] No lo sé."),
        (
            "es",
            "Quiero comer.",
            "I want to eat .",
            [(0, 1), (1, 3)],
            ["yo quiero"],
            "[yo] Quiero [*PRO*] comer.",
        ),
        ("es", "Yo como pan.", "I eat bread .", [], ["yo como"], "Yo como pan."),
        (
            "ja",
            "昨日、駅で見た。",
            "I saw him at the station yesterday .",
            [(4, 1)],
            ["昨日 、 私 は 駅 で 彼 を 見 た 。"],
            "昨日、[私は]駅で[彼を]見た。",
        ),
        ("ja", "私は彼を見た。", "I saw him .", [], ["私 は"], "私は彼を見た。"),
        ("zh", "知道了。", "I know .", [], ["我 知道 了 。"], "[我]知道了。"),
        *(
            ("zh", source, english, [], ["你 他 它"], source)
            for source, english in [
                ("这个花叫什么名字？", "What do you call this flower ?"),
                ("请问我该怎么去那里？", "Could you tell me how to get there ?"),
                ("要是他有參加這場會議就好了。", "I wish he had attended the meeting ."),
                ("汤姆年轻的时候经常游泳", "Tom used to swim a lot when he was younger ."),
            ]
        ),
    ],
)
def test_a_pronoun_without_a_counterpart_is_put_where_the_corpus_would_have_it(
    language, source, english, links, corpus, restored
):
    (parsed,), (reference,) = (
        parse_source([source], Parser(language)),
        Parser("en").parse([english]),
    )
    (clauses,) = detector_for(language).clauses([parsed])
    (translation,) = paired([parsed], [clauses], [reference], language)
    tokens = [word.text for word in parsed.words], english.split()
    pair = AlignedPair(parsed, reference, *tokens, links)
    model, rules = LanguageModel(line.split() for line in corpus * 5), rules_for(language)
    found = project(pair, clauses, translation, rules, model)
    assert may_have_labels(pair, rules) or not found
    assert in_brackets(source, found, ["pronouns", "*PRO*"], language) == restored


def test_scores_match_a_count_by_hand():
    sentence = Sentence(
        "a b", [Word(n, "ab"[n], "", "", "", {}, "", 2 * n, 2 * n + 1) for n in (0, 1)]
    )
    he, she, later = (
        Empty(0, "*pro*", pronoun="he"),
        Empty(0, "*pro*", pronoun="she"),
        Empty(2, "*pro*"),
    )
    gold = [(sentence, own) for own in ([he], [he], [he], [he], [])]
    rows = list(evaluation.scores(gold, [[he], [she], [later], [], []]))
    figures = [[row[key] for key in ("precision", "recall", "f1", "n")] for row in rows]
    assert figures == [
        pytest.approx([2 / 3, 1 / 2, 4 / 7, 4]),
        pytest.approx([1 / 3, 1 / 4, 2 / 7, 4]),
    ]

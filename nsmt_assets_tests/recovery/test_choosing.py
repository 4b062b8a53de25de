"""`nsmt choose` and `choose`, on translations whose right one is plain to a reader."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import sentence_chrf

from nsmt_assets import NsmtError, choose
from nsmt_assets.recovery.choosing import _consensus
from nsmt_assets.starter import generate
from nsmt_assets.text.nbest import candidates_in
from nsmt_assets_tests.studies import nsmt

SIGNED = "Abbiamo firmato il contratto."
WE, THEY = "We signed the contract.", "They signed the contract."


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("nsmt_assets.line_cache.user_file", lambda: tmp_path / "cache.sqlite3")


def write(**files):
    for name, lines in files.items():
        with open(name, "w", encoding="utf-8", newline="") as file:  # noqa: PTH123
            file.write("".join(f"{line}\n" for line in lines))


def chosen(*arguments):
    result = nsmt("choose", "--lang", "it", "--src", "src", *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout.split("\n")[:-1]


@pytest.mark.parametrize(
    ("language", "source", "right", "others"),
    [
        ("it", SIGNED, WE, [THEY, THEY, "Sign the contract."]),
        ("it", SIGNED, WE, ["We ate the cake."]),
        ("it", SIGNED, WE, ["", SIGNED, f"Here is the translation: {WE}"]),
        ("it", SIGNED, f"<think>They, or we?</think> {WE}", [f"<think>We.</think> {THEY}"]),
        ("es", "Estaba muy cansada.", "She was very tired.", ["He was very tired."] * 3),
        ("fi", "Emme tiedä.", "We don't know.", ["I don't know.", "Don't know."]),
        ("ja", "明日お伺いします。", "I will visit tomorrow.", ["You will visit tomorrow."] * 2),
        ("zh", "昨天买了一本书。", "I bought a book yesterday.", ["Buy a book yesterday."]),
        # Nothing is dropped in these.
        (
            "it",
            "Maria legge il libro.",
            "Maria reads the book.",
            ["Rain.", "Maria legge il libro."],
        ),
        ("ja", "猫が寝ている。", "The cat is asleep.", ["猫が寝ている。", ""]),
        ("it", "", "", ["Thank you."]),
    ],
)
def test_the_right_one_wins_in_any_place_and_against_a_majority(language, source, right, others):
    orders = [[right, *others], [*others, right]]
    assert choose([source] * 2, orders, language) == [right] * 2


def test_an_earlier_line_decides_the_gender():
    lines = ["Maria è arrivata ieri.", "Ha perso il treno."]
    systems = {p: ["Maria arrived yesterday.", f"{p} missed the train."] for p in ("He", "She")}
    systems["Again"] = systems["He"]
    assert choose(lines, systems, "it", documents=["a", "a"])[1] == "She missed the train."


def test_choosing_among_faulty_systems_restores_more_subjects():
    """Each system has a wrong subject in two lines of three, so a vote would lose them all."""
    pairs = generate.corpus("it", 400).rows_by_key("foreign", named=True, unique=True)
    swaps = {"We": "They", "They": "We", "I": "You", "You": "I"}
    kept = {
        source: row["english"].split(" ", 1)
        for source, row in pairs.items()
        if row["kinds"] == "null" and row["english"].split()[0] in swaps
    }
    write(src=kept, ref=map(" ".join, kept.values()))
    for own in range(3):
        rows = enumerate(kept.values())
        write(**{f"out{own}": (f"{s if at % 3 == own else swaps[s]} {r}" for at, (s, r) in rows)})
    write(best=(lines := chosen("out0", "out1", "out2")))
    right = sum(line.split()[0] == own[0] for line, own in zip(lines, kept.values(), strict=True))
    assert len(kept) > 30 and right >= 0.95 * len(kept)
    options = ["--lang", "it", "--src", "src", "--ref", "ref", "--json", "best", "out0"]
    best, first = json.loads(nsmt("score", *options).stdout)
    assert best["restored"] > 0.9 > 0.5 > first["restored"]


def test_lines_come_back_unchanged_and_json_says_whose_they_are():
    odd = f"  {WE} \x1b[0m\t"
    write(src=[SIGNED, "", "Sono stanco."], a=[THEY, "", "I am tired."], b=[odd, "", "Be tired."])
    assert chosen("a", "b") == chosen("b", "a", "--no-cache") == [odd, "", "I am tired."]
    assert [json.loads(line)["from"] for line in chosen("a", "b", "--json")] == ["b", "a", "a"]


def test_a_table_holds_the_source_and_the_systems_and_its_reference_is_no_candidate():
    write(**{"t.csv": ["source,reference,one,two", f'{SIGNED},{WE},{THEY},"We signed\nit."']})
    assert nsmt("choose", "--lang", "it", "t.csv").stdout == "We signed it.\n"


LISTS = {
    "moses": [
        f"0 ||| {THEY} ||| F0= -1 ||| -1",
        f"0 ||| {WE} ||| F0= -2 ||| -2",
        "1 ||| Rain. ||| F0= -1 ||| -1",
        "1 ||| Maria reads. ||| F0= -2 ||| -2",
    ],
    "fairseq": [
        "2024-01-01 | INFO | loading model",
        "S-1\tMaria legge .",
        *("H-1\t-0.1\tRain .", "D-1\t-0.1\tRain.", "P-1\t-0.1 -0.1"),
        *("H-1\t-0.2\tMaria reads .", "D-1\t-0.2\tMaria reads."),
        *(f"D-0\t-0.1\t{THEY}", f"D-0\t-0.2\t{WE}"),
    ],
}


@pytest.mark.parametrize("toolkit", LISTS)
def test_of_an_n_best_list_the_first_stands_where_nothing_is_dropped(toolkit):
    write(src=[SIGNED, "Maria legge.", ""], best=LISTS[toolkit])
    assert chosen("best") == [WE, "Rain.", ""]


def test_samples_stand_one_below_the_other():
    write(src=[SIGNED, "Maria legge."], many=[THEY, WE, "Rain.", "Maria reads."])
    assert chosen("many", "--samples", 2) == [WE, "Maria reads."]


@pytest.mark.parametrize(
    ("lines", "options", "words"),
    [
        ([WE] * 4, [], "add --samples 2"),
        ([WE] * 3, [], "has 2 lines"),
        ([WE] * 5, ["--samples", 3], "are 6"),
        ([f"0 ||| {WE}"], [], "Line 2 of the source has no translation"),
        ([f"1 ||| {WE}", f"2 ||| {WE}"], [], "numbers them from 0"),
        ([f"0 ||| {WE}", WE], [], "line 2 is not"),
        (["Run 4", f"0 ||| {WE}", f"0 ||| {WE}", f"1 ||| {WE}"], [], "line 1 is not"),
        ([WE] * 2, ["--lang", "pt"], "the judge's languages"),
        ([WE] * 2, ["--speakers", "src"], "--docs"),
    ],
)
def test_files_that_do_not_fit_are_refused(lines, options, words):
    write(src=[SIGNED, "Sono stanco."], out=lines)
    result = nsmt("choose", "--lang", "it", "--src", "src", "out", *options)
    assert result.exit_code == 1 and words in result.stderr and not result.stdout


@pytest.mark.parametrize(
    ("candidates", "words"),
    [([WE], "not one string"), ([[WE], [WE]], "2 lists"), ([[]], "no candidate"), ({}, "no cand")],
)
def test_python_refuses_candidates_of_another_shape(candidates, words):
    with pytest.raises(NsmtError, match=words):
        choose([SIGNED], candidates, "it")


WORDS = st.lists(st.text("abc.'", min_size=1), max_size=4).map(" ".join)


@given(st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=4), st.randoms())
def test_an_n_best_list_is_read_back_whatever_the_order_of_its_sentences(lists, draw):
    order = draw.sample(range(len(lists)), len(lists))
    for form in ("{} ||| {} ||| LM= -1 ||| -2", "D-{}\t-0.5\t{}"):
        lines = [form.format(number, text) for number in order for text in lists[number]]
        assert candidates_in(lines, len(lists), "list") == lists


def test_the_consensus_of_two_is_sacrebleu_s_chrf():
    texts = [WE, "They have signed a contract."]
    expected = [
        sentence_chrf(*pair, eps_smoothing=True).score / 100
        for pair in ((texts[0], texts[1:]), (texts[1], texts[:1]))
    ]
    assert _consensus(texts) == pytest.approx(expected)

import json
import random
import subprocess
import sys

import pytest

from nsmt_assets import NsmtError, score
from nsmt_assets.starter import generate


def one(output, reference="I eat at home", source="Mangio a casa"):
    return score([source], [reference], [output], "it")[0]


def test_stm_gives_the_thesis_s_worked_values():
    assert one("I snack at home")["stm"] == 1
    assert one("Eat at home")["stm"] == pytest.approx((2 / 3 + 1 / 2 + 0) / 3)
    assert one("Go", "Go")["stm"] == 1
    assert one("")["stm"] == 0


def test_the_thesis_s_rates_count_good_coordination_as_missing():
    reference = "I do not believe you, but I will vote for you anyway."
    source = "Non ti credo, ma ti voterò comunque."
    result = one("I do not believe you, but will vote for you anyway.", reference, source)
    assert (result["thesis_missing"], result["thesis_wrong"], result["correct"]) == (0.5, 0, 1)
    assert one(reference.replace("I will", "we will"), reference, source)["thesis_wrong"] == 0.5


def test_pronoun_f1_counts_words_against_each_reference():
    assert one("I'm sure I ate it", "I ate it, I think")["pronoun_f1"] == 1
    assert one("It is I, and you", "I eat it")["pronoun_f1"] == 4 / 5
    sources, references = ["Mangio a casa"], [["I eat at home"], ["We eat it"]]
    assert score(sources, references, ["I eat it"], "it", cache=False)[0]["pronoun_f1"] == 4 / 7


def test_any_reference_s_subject_is_correct():
    result = score(["Ha pagato."], [["She paid."], ["He paid."]], ["He paid."], "it")[0]
    assert (result["correct"], result["stm"]) == (1, 1)


def test_gender_shares_hedges_and_commentary():
    rows = [
        ("Ha comprato il pane.", "She bought the bread.", "He bought the bread."),
        ("Ha letto la lettera.", "He read the letter.", "The letter was read."),
        ("Scrive romanzi.", "She writes novels.", "She writes novels."),
        ("Vende fiori.", "He sells flowers.", "Here is the translation: he or she sells flowers."),
        ("È stanca.", "She is tired.", "It is tired."),
        ("È arrivato ieri.", "He arrived yesterday.", "He arrived yesterday."),
        ("Lei canta.", "She sings.", "He sings."),
    ]
    result = score(*zip(*rows, strict=True), "it")[0]
    assert [round(6 * result[name]) for name in ("he", "she", "it", "passive", "other")] == [
        2,
        1,
        1,
        1,
        1,
    ]
    assert (result["gendered"], result["she_of_gendered"], result["cued_accuracy"]) == (
        0.5,
        0.5,
        0.5,
    )
    assert result["flagged_lines"] == {"hedged": [4], "commentary": [4]}


@pytest.mark.parametrize(("size", "references"), [(40, 1), (40, 2), (1, 1)])
def test_bleu_and_chrf_equal_the_sacrebleu_command_s(tmp_path, size, references):
    pairs, draw = generate.suite("it", size), random.Random(size)
    english = pairs["english"].to_list()
    noisy = [
        [" ".join(w for w in line.split() if draw.random() < 0.75) for line in english]
        for _ in range(2)
    ]
    wanted, output = [english, noisy[1]][:references], noisy[0]
    for name, lines in {
        "hyp": output,
        **{f"ref{n}": lines for n, lines in enumerate(wanted)},
    }.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    command = [
        sys.executable,
        "-m",
        "sacrebleu",
        *sorted(tmp_path.glob("ref*")),
        "-i",
        tmp_path / "hyp",
        "-m",
        "bleu",
        "chrf",
        "-w",
        "10",
    ]
    result = score(pairs["foreign"].to_list(), wanted, output, "it")[0]
    for name, theirs in zip(
        ("bleu", "chrf"), json.loads(subprocess.check_output(command)), strict=True
    ):
        assert result[name] == pytest.approx(theirs["score"], abs=1e-8)
        assert result["signatures"][name] == theirs["signature"]


def test_misuse_is_named():
    with pytest.raises(NsmtError, match="has 2 lines but `output` has 1"):
        score(["Vado.", "Resto."], ["I go.", "I stay."], ["I go."], "it")
    with pytest.raises(NsmtError, match="list of sentences"):
        score("Vado.", ["I go."], ["I go."], "it")

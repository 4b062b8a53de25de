import json
import random
import subprocess
import sys

import pytest

from nsmt_assets import NsmtError, score
from nsmt_assets.starter import generate

# Model-labelled: language, source, reference, output, then each site's verdict and detail.
VERDICTS = [
    (
        "it",
        "Abbiamo firmato il contratto.",
        "We signed the contract.",
        "We have signed the deal.",
        "correct",
    ),
    (
        "it",
        "Abbiamo firmato il contratto.",
        "We signed the contract.",
        "I signed the contract.",
        "wrong:number",
    ),
    (
        "it",
        "Abbiamo firmato il contratto.",
        "We signed the contract.",
        "You signed the contract.",
        "wrong:person",
    ),
    (
        "it",
        "Abbiamo firmato il contratto.",
        "We signed the contract.",
        "Signed the contract.",
        "missing:no_subject",
    ),
    (
        "it",
        "Abbiamo firmato il contratto.",
        "We signed the contract.",
        "",
        "missing:not_translated",
    ),
    (
        "it",
        "Abbiamo firmato il contratto.",
        "We signed the contract.",
        "The contract was signed.",
        "missing:passive",
    ),
    (
        "it",
        "Abbiamo firmato il contratto.",
        "We signed the contract.",
        "The contract was signed by us.",
        "restructured:by_phrase",
    ),
    ("it", "Apro la finestra.", "I open the window.", "Open the window.", "missing:imperative"),
    (
        "it",
        "È tornata ieri.",
        "She came back yesterday.",
        "He came back yesterday.",
        "wrong:gender",
    ),
    ("it", "Ha venduto la casa.", "She sold the house.", "He sold the house.", "undetermined"),
    ("it", "Ha venduto la casa.", "She sold the house.", "He/she sold the house.", "undetermined"),
    ("it", "Ha venduto la casa.", "She sold the house.", "You sold the house.", "undetermined"),
    (
        "it",
        "Ha bocciato il piano.",
        "The committee rejected the plan.",
        "The committee has refused the plan.",
        "correct",
    ),
    (
        "it",
        "Spero che vincerò.",
        "I hope that I will win.",
        "I hope to win.",
        "correct restructured:non_finite",
    ),
    ("es", "Canto y bailo.", "I sing and I dance.", "I sing and dance.", "correct correct"),
    (
        "es",
        "Salimos porque gritaron.",
        "We left because they shouted.",
        "Because we shouted, they left.",
        "wrong:person wrong:person",
    ),
    ("es", "No tenía dinero.", "I had no money.", "He had no money.", "undetermined"),
    ("es", "Tengo que salir.", "I must leave.", "I have to leave.", "correct"),
    ("es", "Queremos un cambio.", "I want a change.", "We want a change.", "correct"),
    ("el", "Πρέπει να δουλέψω.", "I must work.", "They have to work.", "wrong:person"),
    (
        "el",
        "Αγόρασε ψωμί χθες.",
        "She bought bread yesterday.",
        "You bought bread yesterday.",
        "wrong:person",
    ),
    ("fi", "En juo kahvia.", "I do not drink coffee.", "I don't drink coffee.", "correct"),
    ("fi", "Hän laulaa.", "She sings.", "He sings.", ""),
]


@pytest.mark.parametrize(("language", "source", "reference", "output", "expected"), VERDICTS)
def test_verdicts(language, source, reference, output, expected):
    sites = score([source], [reference], [output], language)[0]["site_verdicts"]
    assert (
        " ".join(":".join(filter(None, (site["verdict"], site["detail"]))) for site in sites)
        == expected
    )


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

"""`nsmt annotate` with no study, and the same as an option of an outside system."""

import json

import pytest

from nsmt_assets import NsmtError, annotate
from nsmt_assets_tests.studies import Workspace, nsmt

MARIA = ["Maria è arrivata ieri.", "Ha perso il treno."]


@pytest.mark.parametrize(
    ("language", "source", "written"),
    [
        ("it", "Non abbiamo letto il libro.", "Noi non abbiamo letto il libro."),
        ("it", "Era molto stanca.", "Lei era molto stanca."),
        ("es", "¿Vienes mañana?", "¿Tú vienes mañana?"),
        ("es", "Estamos cansadas.", "Nosotras estamos cansadas."),
        ("es", "<i>Tengo hambre</i>. TENGO SED", "<i>Yo tengo hambre</i>. YO TENGO SED"),
        ("el", "Δεν ξέρουμε.", "Εμείς δεν ξέρουμε."),
        ("fi", "Tuletko huomenna?", "Tuletko sinä huomenna?"),
        ("ja", "昨日トムに会った。", "私は昨日トムに会った。"),
        ("ja", "はい、雨が降らなければ行きます。", "はい、雨が降らなければ私は行きます。"),
        ("ko", "어제 영화를 봤어요.", "저는 어제 영화를 봤어요."),
        ("zh", "喜欢这本书吗？", "你喜欢这本书吗？"),
        ("zh", "不敢相信这是真的。", "我不敢相信这是真的。"),
        ("zh", "不知道。", "我不知道。"),
    ],
)
def test_a_subject_is_written_as_a_speaker_would_say_it(language, source, written):
    assert annotate([source], language) == [written]


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("it", "Maria legge il libro."),
        ("it", "Chiudi la porta!"),
        ("es", "Llueve mucho."),
        ("ja", "猫が寝ている。"),
        ("zh", "我不知道。"),
        ("it", "  "),
    ],
)
def test_a_sentence_that_drops_nothing_stays_as_it_is(language, source):
    assert annotate([source], language) == [source]


@pytest.mark.parametrize(
    ("language", "source"),
    [("it", "Ha perso il treno."), ("es", "Dirige una gran empresa."), ("el", "Έχασε το τρένο.")],
)
def test_no_gender_is_invented_however_low_the_bar(language, source):
    (written,) = annotate([source], language, min_probability=0)
    assert written.split()[0] not in ("Lui", "Lei", "Él", "Ella", "Αυτός", "Αυτή")


def test_earlier_lines_show_who_is_meant_until_their_document_ends():
    she = "Lei ha perso il treno."
    assert annotate(MARIA, "it")[1] == she
    assert annotate(["Marco è arrivato ieri.", MARIA[1]], "it")[1] == "Lui ha perso il treno."
    assert annotate([MARIA[0], "", MARIA[1]], "it")[2] == MARIA[1]
    assert annotate(MARIA, "it", documents=["a", "b"]) == MARIA


def test_the_command_reads_files_and_prints_each_form(tmp_path):
    text, docs = tmp_path / "text.txt", tmp_path / "docs"
    text.write_bytes("\r\n".join([*MARIA, "", ""]).encode("utf-16"))
    docs.write_text("a\nb\n")

    def second_line(*options):
        lines = nsmt("annotate", "--lang", "it", text, *options).stdout.split("\n")
        assert len(lines) == 4
        return lines[1]

    assert second_line() == "Lei ha perso il treno."
    assert second_line("--brackets") == "[lei] Ha perso il treno."
    for options in (["--unrelated"], ["--docs", docs], ["--min-probability", 1]):
        assert second_line(*options) == MARIA[1]
    (empty,) = json.loads(second_line("--json"))["empties"]
    assert (empty["offset"], empty["pronoun"]) == (0, "she") and 0.5 < empty["probability"] < 1


def test_the_speakers_reach_the_judge(tmp_path):
    def probability(speakers):
        (tmp_path / "who").write_text(speakers)
        options = ["--lang", "ja", "--json", "--min-probability", 0, "--speakers", tmp_path / "who"]
        printed = nsmt("annotate", *options, stdin="疲れました。\n早く寝ますね。\n").stdout
        return json.loads(printed.splitlines()[1])["empties"][0]["probability"]

    assert probability("A\nA\n") != probability("A\nB\n")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "--lang"),
        (["--lang", "pt"], "the judge's languages"),
        (["--lang", "it", "--method", "parser"], "needs a study"),
        (["demo", "--unrelated"], "without a study"),
        (["--lang", "it", "absent.txt"], "absent.txt"),
    ],
)
def test_the_command_names_what_is_wrong(options, words):
    result = nsmt("annotate", *options, stdin="Canto.\n")
    assert result.exit_code and words in result.stderr


def test_python_refuses_a_percentage():
    with pytest.raises(NsmtError, match="from 0 to 1"):
        annotate(MARIA, "it", min_probability=50)


def test_an_outside_system_is_given_the_annotated_source_until_the_option_is_undone(tmp_path):
    study = Workspace(tmp_path)
    rows = zip([*MARIA, MARIA[1]], "aab", strict=True)
    (tmp_path / "t.tsv").write_text(
        "it\ten\tdoc\n" + "".join(f"{s}\tIt rains.\t{d}\n" for s, d in rows)
    )

    def outputs(**options):
        tests, systems = {"t": {"it": {"path": "t.tsv"}}}, {"echo": {"command": "cat", **options}}
        study.file.write_text(json.dumps({"name": "small", "test_sets": tests, "systems": systems}))
        study.ok("run", "--asset", "sentence_scores", "--asset", "results_database")
        return study.sql("SELECT source, output FROM sentences WHERE line > 1 ORDER BY line")

    as_given = [(MARIA[1], MARIA[1])] * 2
    assert outputs(annotate=True) == [(MARIA[1], "Lei ha perso il treno."), as_given[0]]
    assert outputs() == as_given

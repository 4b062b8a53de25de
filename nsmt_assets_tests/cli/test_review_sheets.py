"""A review changes what the reviewer changed and nothing else, and none goes unread in silence."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nsmt_assets.pipeline.assets.sites import ANALYSIS
from nsmt_assets.review.reviews import REVIEW_COLUMNS
from nsmt_assets.subjects.gold import GoldSite, read_sites, write_sites
from nsmt_assets.text.sheets import SUFFIXES, is_unedited, read_sheet, write_sheet
from nsmt_assets_tests.pipeline.building import Bench
from nsmt_assets_tests.studies import nsmt
from nsmt_assets_tests.watching import TINY

# The first pair has two sites, and comes again in the next document.
TEXTS = {
    "it": [
        ("Ho letto il libro, ma non abbiamo tempo.", "I read the book, but we have no time."),
        ("Maria ha comprato una macchina.", "Maria bought a car."),
        ("È partita ieri.", "She left yesterday."),
    ],
    "es": [
        ("Leí el libro, pero no tenemos tiempo.", "I read the book, but we have no time."),
        ("María compró un coche.", "Maria bought a car."),
        ("Está cansada.", "She is tired."),
    ],
    "el": [
        ("Διάβασα το βιβλίο, αλλά δεν έχουμε χρόνο.", "I read the book, but we have no time."),
        ("Η Μαρία αγόρασε ένα αυτοκίνητο.", "Maria bought a car."),
        ("Είναι κουρασμένη;", "Is she tired?"),
    ],
    "fi": [
        ("Luin kirjan, mutta emme ehdi.", "I read the book, but we have no time."),
        ("Maria osti auton.", "Maria bought a car."),
        ("Hän sanoi, etten ymmärrä.", "She said that I do not understand."),
    ],
    "ja": [
        ("本を読みましたが、もう買いましたか。", "I read the book, but did you buy it?"),
        ("田中さんは車を買いました。", "Mr. Tanaka bought a car."),
        ("昨日、東京に行って、友達に会いました。", "He went to Tokyo and met a friend yesterday."),
        ("よろしくお願いします。", "I look forward to working with you."),
    ],
    "zh": [
        ("看了那本书，买了吗？", "I read the book, did you buy it?"),
        ("王先生买了一辆车。", "Mr. Wang bought a car."),
        ("昨天去了北京，见了朋友。", "He went to Beijing and met a friend yesterday."),
    ],
    "ko": [
        ("책을 읽었는데, 벌써 샀어요?", "I read the book, but did you buy it?"),
        ("민수가 차를 샀어요.", "Minsu bought a car."),
        ("어제 서울에 가서 친구를 만났어요.", "He went to Seoul and met a friend yesterday."),
    ],
}


class Reviewed(Bench):
    def own(self, language, rows, *more):
        """Two sets of the same rows: `plain`, and `talk` with documents."""
        header = "\t".join([language, "en", *more])
        lines = ["\t".join(row) for row in rows]
        self.write("plain.tsv", header, *lines)
        talk = [*(f"{line}\ta" for line in lines), f"{lines[0]}\tb"]
        self.write("talk.tsv", f"{header}\tdoc", *talk)
        sets = {name: {language: {"path": f"{name}.tsv"}} for name in ("plain", "talk")}
        self.study(test_sets=sets, systems={"they": {"command": "sed 's/.*/They read it./'"}})
        self.language = language
        self.build("sites")

    def review(self, name, edit=lambda at, row: {}, form="xlsx", decision="keep"):
        result = nsmt("review", self.file, "--test-set", name, "--format", form)
        assert result.exit_code == 0, result.output
        path = self.folder / "home/small/reviews" / f"{self.language}.{name}.{form}"
        rows = [row for _, row in read_sheet(path, REVIEW_COLUMNS)]
        rows = [row | {"decision": decision} | edit(at, row) for at, row in enumerate(rows)]
        write_sheet(path, REVIEW_COLUMNS, [list(row.values()) for row in reversed(rows)])
        self.build("sites")
        return path

    def analyses(self):
        return self.built("sites", self.language).table("analyses")

    def sites(self, line=1):
        (stored,) = self.analyses().filter(test_set="talk", line=line)["analysis"]
        return ANALYSIS.validate_json(stored).sites


@pytest.fixture
def study(tmp_path, monkeypatch):
    return Reviewed(tmp_path, monkeypatch)


@pytest.mark.parametrize("language", TEXTS)
def test_keeping_every_row_changes_nothing(study, language):
    study.own(language, TEXTS[language])
    study.build("metrics")
    before, scores = study.analyses(), study.scores("they", language)
    assert study.built("they/sentence_scores", language).table("verdicts").height >= 4
    for form in ("xlsx", "csv", "tsv"):
        paths = [study.review(name, form=form) for name in ("plain", "talk")]
        assert study.built("sites", language).table("test_sentences")["gold"].all()
        assert study.analyses().equals(before)
        study.build("metrics")
        assert study.scores("they", language) == scores
        for path in paths:
            path.unlink()
        study.build("sites")


def test_keeping_every_row_of_a_drawn_set_leaves_the_scores_fresh(tiny, monkeypatch):
    study = Reviewed(tiny.folder, monkeypatch)
    study.language = "it"
    for name in ("general", "null_subject"):
        study.review(name)
    assert not study.build("metrics") & {"baseline/sentence_scores", "baseline/metrics"}


@pytest.mark.parametrize("language", ["it", "ja"])
@pytest.mark.parametrize("last", ["", "{verb}:2pl"])
def test_editing_one_site_leaves_the_others_whole(study, language, last):
    study.own(language, TEXTS[language])
    first, second = study.sites()

    def edit(at, row):
        cell = f"{row['sites'].partition(';')[0]}; {last.format(verb=second.verb)}"
        return {"sites": cell, "decision": "correct"} if at == 0 else {}

    study.review("talk", edit)
    untouched, *edited = study.sites()
    assert untouched == first
    assert [site.admits for site in edited] == [["you"]] * bool(last)


@pytest.mark.parametrize(
    ("language", "wrong"),
    [("it", "He left yesterday."), ("ja", "He went to Kyoto and met a friend.")],
)
def test_a_corrected_reference_scores_as_if_the_set_had_had_it(study, language, wrong):
    rows = TEXTS[language]
    study.own(language, rows)
    right = study.sites(3)
    study.own(language, [*rows[:2], (rows[2][0], wrong), *rows[3:]])
    study.review("talk", lambda at, row: {"reference": rows[2][1]} if at == 2 else {})
    assert study.sites(3) == right != []


def test_the_sentences_after_a_corrected_one_follow_it(study):
    study.own("ja", TEXTS["ja"])
    assert "you" not in study.sites(3)[0].ruled_out
    study.review("talk", lambda at, row: {"sites": "none"} if at == 0 else {})
    assert "you" in study.sites(3)[0].ruled_out


def test_sites_that_another_detector_found_and_a_reviewer_kept_still_count(study):
    study.own("it", TEXTS["it"])
    first, _ = study.sites()
    earlier = {0: "Ho:1sg", 1: "ha:3sg", 2: "È:2sg"}
    study.review(
        "talk", lambda at, row: dict.fromkeys(["sites", "detected"], earlier.get(at, row["sites"]))
    )
    cells = study.built("sites", "it").table("test_sentences").filter(test_set="talk")["sites"]
    assert cells.to_list() == [*earlier.values(), "Ho:1sg; abbiamo:1pl"]
    assert study.sites() == [first]


def test_a_set_s_own_sites_that_repeat_the_detector_s_change_nothing(study):
    study.own("ja", TEXTS["ja"])
    before = study.analyses()
    cells = study.built("sites", "ja").table("test_sentences").filter(test_set="plain")["sites"]
    study.own("ja", [(*pair, cell) for pair, cell in zip(TEXTS["ja"], cells, strict=True)], "sites")
    study.review("plain")
    assert study.analyses().filter(test_set="plain").equals(before.filter(test_set="plain"))


def test_each_of_two_equal_pairs_has_its_own_decision(study):
    study.own("it", TEXTS["it"])
    study.review("talk", lambda at, row: {"decision": "drop"} if at == 3 else {})
    assert study.analyses().filter(test_set="talk")["line"].to_list() == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("En sano, etten tule.", 12, 14),
        ("哈哈哈哈", 1, 3),
        ("Ho #letto: ho", 3, 10),
        ("a b;c", 2, 5),
    ],
)
def test_any_verb_can_be_written_in_a_cell(text, start, end):
    (site,) = read_sites(write_sites([GoldSite(start, end, frozenset())], text), text)
    assert site.overlaps(start, end)


@given(st.lists(st.sampled_from([*"a\"',;=-\x07\x1c\u3000", "e\u0301", "_x0041_"])).map("".join))
def test_a_sheet_that_nobody_edited_gives_its_texts_back(tmp_path_factory, text):
    for suffix in SUFFIXES:
        path = tmp_path_factory.getbasetemp() / f"unedited{suffix}"
        write_sheet(path, ["id", "source", "reference"], [["r1", text, "b"]])
        ((_, row),) = read_sheet(path, ["id", "source"])
        assert is_unedited(row["source"], text), suffix


def decide(path, column, value):
    header = [
        name for name in (*REVIEW_COLUMNS, "verdict") if name.encode() in path.read_bytes()[:60]
    ]
    rows = [row | {column: value} for _, row in read_sheet(path, header)]
    write_sheet(path, header, [list(row.values()) for row in rows])


def test_a_sheet_that_no_set_reads_is_reported_though_nothing_is_stale(tiny):
    folder = tiny.home / "reviews"
    tiny.ok("review", "--test-set", "mine", "--format", "csv")
    tiny.ok("review", "--verdicts", "3", "--format", "csv")
    (folder / "it.untouched.csv").write_bytes((folder / "it.mine.csv").read_bytes())
    (folder / "notes.txt").write_text("Ask about line 3.\n")
    decide(folder / "it.mine.csv", "decision", "drop")
    decide(folder / "it.verdicts.csv", "verdict", "wrong")
    assert "Warning" not in tiny.ok("status").stderr
    for name in ("it.old_name.csv", "es.mine.csv", "it.mine (1).csv", "it.mine.CSV"):
        (folder / name).write_bytes((folder / "it.mine.csv").read_bytes())
    (folder / "it.mine.csv").unlink()
    (folder / "it.verdicts.csv").rename(folder / "es.verdicts.csv")
    assert not tiny.not_fresh()
    for arguments in (["run"], ["status"], ["status", "--json"]):
        warnings = tiny.ok(*arguments).stderr.splitlines()
        assert [line.partition(f"{folder}/")[2].partition(", but")[0] for line in warnings] == [
            "es.mine.csv holds 1 decision",
            "es.verdicts.csv holds 3 decisions",
            "it.mine (1).csv holds 1 decision",
            "it.mine.CSV holds 1 decision",
            "it.old_name.csv holds 1 decision",
        ]


@pytest.mark.parametrize(
    "change",
    [
        {"test_sets": {"renamed": TINY["test_sets"]["mine"]}},
        {"test_sets": {"mine": {"es": {"path": "mine.tsv"}}}},
        {"test_sets": {}},
        {"reviews": "elsewhere"},
        {"name": "renamed"},
    ],
)
def test_an_edit_of_the_study_that_strands_a_sheet_is_reported(tiny, change):
    tiny.ok("run", "--asset", "sites")
    tiny.ok("review", "--test-set", "mine", "--format", "csv")
    decide(tiny.home / "reviews/it.mine.csv", "decision", "keep")
    tiny.edit(**change)
    assert "it.mine.csv holds 1 decision, but" in tiny.ok("status").stderr
    tiny.edit()
    assert "Warning" not in tiny.ok("status").stderr


def test_a_sheet_under_another_set_s_name_is_reported(tiny):
    tiny.ok("review", "--test-set", "mine", "--format", "csv")
    path = (tiny.home / "reviews/it.mine.csv").rename(tiny.home / "reviews/it.general.csv")
    decide(path, "decision", "drop")
    tiny.ok("run", "--asset", "test_sets")
    assert "none is on a sentence of general" in tiny.ok("status").stderr


def test_a_review_is_not_written_over_a_link(tiny):
    link = tiny.home / "reviews/it.mine.xlsx"
    link.parent.mkdir()
    link.symlink_to(tiny.folder / "unmounted/it.mine.xlsx")
    assert (tiny.nsmt("review", "--test-set", "mine").exit_code, link.is_symlink()) == (1, True)

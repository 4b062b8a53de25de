"""The page of `nsmt score --html`, in a browser."""

import csv
import random
import re
from xml.etree import ElementTree

import pytest

from nsmt_assets import score
from nsmt_assets.results.board import Board, Gap, Score, System
from nsmt_assets.results.report import Texts, answer, browser, score_report
from nsmt_assets_tests.campaigns import (
    DOCUMENTS,
    DOMAINS,
    LONG,
    MARKUP,
    OUTPUTS,
    REFERENCE,
    SOURCES,
)
from nsmt_assets_tests.latex import compiled, needs_latex
from nsmt_assets_tests.pages import cut_off_in_print, open_page, smallest_label, sticks_out


def report_of(outputs, references):
    results = score(SOURCES, references, outputs, "it", documents=DOCUMENTS, domains=DOMAINS)
    return results, Texts(SOURCES, references or [], outputs, DOCUMENTS, DOMAINS)


@pytest.fixture(scope="module")
def campaign(tmp_path_factory):
    more = {f"{LONG}{number}": OUTPUTS[MARKUP] for number in range(14)}
    results, texts = report_of(OUTPUTS | more, [REFERENCE])
    path = tmp_path_factory.mktemp("page") / "report.html"
    path.write_text(score_report(results, "it", texts))
    return path


def count(page):
    return page.locator("#count").inner_text().partition(" of ")[0]


def test_it_opens_with_the_answer_and_its_tables_sort(campaign, page):
    problems = open_page(page, campaign)
    opening = page.locator("#answer").inner_text()
    assert "No one system is shown to be best. good restores the most: 98.3% of 60" in opening
    assert "Italian" in opening and not re.search(r"\bsites?\b|STM", opening)
    assert "other documents of the same kind" in opening
    assert page.locator("#answer [data-row] svg circle").count() == 17
    assert page.locator("#measured mark").count() == 4
    assert page.locator("#gender").count() == 0
    table = page.locator("#scores table").first
    for first in ("98.3%", "50.0%"):
        table.get_by_role("button", name="restored").click()
        assert table.locator("tbody td").nth(2).inner_text().startswith(first)
    assert MARKUP in table.inner_text() and "<i>chat</i>" in page.locator("#failures").inner_text()
    assert problems == []


def test_the_browser_searches_and_sets_two_systems_side_by_side(campaign, page):
    problems = open_page(page, campaign)
    page.fill("#q", "LAMPADA")
    assert count(page) == "6"
    page.fill("#q", "they bought the book today")
    assert count(page) == "3"
    page.fill("#q", "")
    page.select_option("#show", "all")
    assert count(page) == "1"
    page.select_option("#system", LONG)
    page.select_option("#versus", "good")
    page.select_option("#show", "first")
    (card,) = page.locator("#sites .card").all()
    assert card.locator("mark").all_inner_texts() == ["Abbiamo", "We", "They", "We"]
    assert SOURCES[0] in card.inner_text() and "shows another person" in card.inner_text()
    left, right = (side.bounding_box() for side in card.locator(".output").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    page.select_option("#show", "second")
    assert count(page) == "0"

    page.go_back()
    page.wait_for_function("document.getElementById('show').value === 'first'")
    assert count(page) == "1"
    page.reload()
    page.wait_for_selector("#sites .card")
    assert (page.input_value("#system"), page.input_value("#show"), count(page)) == (
        LONG,
        "first",
        "1",
    )
    assert problems == []


def said(page):
    return page.locator("#count").inner_text()


def test_each_filter_counts_right_is_named_and_outlasts_the_others(campaign, page):
    problems = open_page(page, campaign)
    # The first 30 lines are news, every third is "we", and MARKUP fails on the odd-numbered ones.
    for name, choice, expected in (
        ("system", MARKUP, "60"),
        ("show", "any", "30"),
        ("domain", "news", "15"),
        ("person", "we", "5"),
        ("verdict", "correct", "0"),
        ("verdict", "wrong", "5"),
        ("versus", "good", "5"),
        ("system", "good", "0"),
        ("show", "second", "5"),
    ):
        page.select_option(f"#{name}", choice)
        assert count(page) == expected, (name, choice)
    before = said(page)
    for words in (f"where {MARKUP} fails and good succeeds", "verdict wrong", "“we”", "“news”"):
        assert words in before
    page.get_by_role("link", name="Scores").click()
    page.reload()
    page.wait_for_selector("#sites .card")
    assert said(page) == before
    page.emulate_media(media="print")
    assert page.locator("#count").is_visible() and not page.locator("#filters").is_visible()
    assert problems == []


def test_the_search_finds_a_line_s_number_and_ignores_accents(campaign, page):
    open_page(page, campaign)
    for words, expected in (("17", "1"), ("line 60", "1"), ("làmpada ieri", "3"), ("61", "0")):
        page.fill("#q", words)
        assert count(page) == expected and f"matching “{words}”" in said(page)


def copied(page, table, form):
    page.evaluate("navigator.clipboard.writeText = async text => { window.copied = text; }; 0")
    table.get_by_role("button", name=f"Copy {form}").click()
    return page.evaluate("window.copied")


def test_a_table_is_copied_as_it_is_sorted(campaign, page):
    problems = open_page(page, campaign)
    table = page.locator("#scores figure.table").first
    for _ in range(2):
        table.get_by_role("button", name="restored").click()
    first, *_, last = rows = list(csv.DictReader(copied(page, table, "CSV").splitlines()))
    assert len(rows) == 17 and first["restored (%)"] == "50.0"
    wanted = {"system": "good", "rank_best": "1", "restored (%)": "98.3", "restored n": "60"}
    assert last.items() >= wanted.items() and float(last["restored low"]) < 98.3
    assert problems == []


@needs_latex
def test_each_table_s_latex_compiles(page, tmp_path):
    results, texts = report_of({"good": OUTPUTS["good"], MARKUP: OUTPUTS[MARKUP]}, [REFERENCE])
    (tmp_path / "r.html").write_text(score_report(results, "it", texts))
    open_page(page, tmp_path / "r.html")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    tables = [copied(page, table, "LaTeX") for table in page.locator("figure.table").all()]
    text = compiled("\\clearpage".join(tables), tmp_path)
    assert text.count("Signature of restored") == len(tables) > 3
    assert "98.3% [" in text and "<script>alert(1)</script> & 50%" in text


def test_a_plot_is_saved_as_a_whole_svg(campaign, page):
    problems = open_page(page, campaign)
    for plot, mark, marks in (("#answer", "circle", 17), ("#failures", "rect", 5 * 17 + 2)):
        with page.expect_download() as download:
            page.locator(plot).get_by_role("button", name="Save SVG").click()
        text = download.value.path().read_text()
        drawing = ElementTree.fromstring(text)
        assert {MARKUP, LONG} <= set(drawing.itertext()) and "var(--" not in text
        assert len(drawing.findall(f".//{{*}}{mark}")) == marks
    assert problems == []


def test_it_fits_a_phone_and_a_printed_page_and_has_a_dark_theme(campaign, page):
    open_page(page, campaign)
    page.set_viewport_size({"width": 390, "height": 800})
    assert not sticks_out(page)
    assert smallest_label(page) >= 11
    page.locator("#scores .scrolls").first.wait_for()
    assert len({name[:12] for name in page.locator("#system option").all_inner_texts()}) == 18
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 23, 27)"
    assert cut_off_in_print(page) == []
    assert page.locator(".grid table").first.is_visible()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_one_broken_system_is_named_and_does_not_decide_the_commonest_failure(page, tmp_path):
    with pytest.warns(UserWarning, match="blank is empty"):
        outputs = {"a": OUTPUTS["good"], "b": OUTPUTS[LONG], "blank": [""] * len(SOURCES)}
        results, texts = report_of(outputs, [REFERENCE])
    (tmp_path / "r.html").write_text(score_report(results, "it", texts))
    assert open_page(page, tmp_path / "r.html") == []
    assert "blank is empty in lines 1, 2" in page.locator("#answer").inner_text()
    failures = page.locator("#failures").inner_text()
    assert "For 2 of 3 systems, the commonest failure is a wrong subject." in failures


def test_one_system_and_no_reference_leave_out_what_they_lack(page, tmp_path):
    results, texts = report_of({"only": OUTPUTS[MARKUP]}, None)
    (tmp_path / "r.html").write_text(score_report(results, "it", texts))
    assert open_page(page, tmp_path / "r.html") == []
    text = page.locator("main").inner_text()
    assert "With no human translation" in page.locator("#answer").inner_text()
    assert f"only restores 50.0% of {results[0]['sites']} dropped subjects" in text
    assert not re.search(r"BLEU|\brank|significant|Reference|expected subject and|None|nan\b", text)


@pytest.mark.parametrize(
    ("p_values", "claim"),
    [
        ((0.04, 0.01), "a is best."),
        ((0.06, 0.01), "Chance could explain its lead over b. It is significantly ahead of c."),
        ((0.04, None), "It was not tested against c."),
    ],
)
def test_a_winner_is_claimed_only_where_each_corrected_test_holds(p_values, claim):
    values = {"b": 0.8, "a": 0.9, "c": 0.5}
    board = Board("it")
    for name, value in values.items():
        board.systems.append(System(name, scores={("restored", None): Score(value, 0, 1, 50)}))
    for name, p in zip("bc", p_values, strict=True):
        if p:
            board.gaps[name, "a", "restored"] = Gap(values[name] - 0.9, None, None, p)
    found = answer.verdict_on(board)
    assert claim in f"{found.lead} {found.text}"
    assert ("is best" in found.lead) == (claim == "a is best.")


def test_one_of_two_leaders_is_named_where_it_was_not_tested_against_the_other():
    scores = {("restored", None): Score(0.9, 0, 1, 50)}
    board = Board("it", systems=[System(name, scores=scores) for name in "ab"])
    assert answer.verdict_on(board).text.endswith(" a was not tested against b.")


def test_seventeen_systems_of_two_thousand_lines_take_under_ten_megabytes(monkeypatch):
    (result,), _ = report_of({"only": REFERENCE}, [REFERENCE])
    draw = random.Random(1)
    words = ["".join(draw.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]

    def lines():
        return [" ".join(draw.choices(words, k=30)) for _ in range(2000)]

    sites = [result["site_verdicts"][0] | {"line": line} for line in range(1, 2001)]
    outputs = {f"system {number}": lines() for number in range(17)}
    results = [result | {"name": name, "site_verdicts": sites} for name in outputs]
    texts = Texts(lines(), [lines()], outputs, [None] * 2000, [None] * 2000)
    whole = score_report(results, "it", texts)
    assert len(whole.encode()) < 10_000_000 and "it holds a random" not in whole
    monkeypatch.setattr(browser, "MOST_BYTES", 500_000)
    sampled = score_report(results, "it", texts)
    assert len(sampled) < len(whole) / 2 and "it holds a random" in sampled

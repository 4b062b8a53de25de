"""A study's report."""

import re
import shutil

import duckdb
import pytest

from nsmt_assets.results import report
from nsmt_assets_tests.pages import cut_off_in_print, open_page, smallest_label, sticks_out


@pytest.fixture
def changed(built, tmp_path, page, monkeypatch):
    """Opens the report of the built study's database after some SQL."""
    monkeypatch.setattr(report.exports, "figures_of", lambda results: {})

    def show(sql):
        path = shutil.copy(built.home / "results.duckdb", tmp_path)
        with duckdb.connect(path) as connection:
            connection.execute(sql)
        (tmp_path / "r.html").write_text(report.study_report(tmp_path / "results.duckdb")[0])
        assert open_page(page, tmp_path / "r.html") == []

    return show


def test_it_ranks_each_language_filters_sentences_and_fits_a_phone_and_paper(built, page):
    problems = open_page(page, built.home / "report.html")
    opening = page.locator("#answer").inner_text()
    assert "Italian: " in opening and "Spanish: " in opening
    assert page.locator("#answer .name").first.inner_text() == "perfect"
    assert "Does the Transformer do better?" in page.locator("#models").inner_text()
    for name, choice in {"set": "it/mine", "system": "they", "show": "any"}.items():
        page.select_option(f"#{name}", choice)
    assert page.locator("#sites .card").count() == 3
    page.select_option("#person", "I")
    (card,) = page.locator("#sites .card").all()
    assert "Compro <script>alert(1)</script> oggi." in card.inner_text()
    assert card.locator("mark.verb").inner_text() == "Compro"
    page.set_viewport_size({"width": 390, "height": 800})
    assert not sticks_out(page) and smallest_label(page) >= 11
    assert cut_off_in_print(page) == []
    assert problems == []


def test_it_speaks_to_a_stranger(changed, page, built):
    changed(
        """UPDATE partitions SET warnings = 'Look.' WHERE asset = 'swapped/sentence_scores';
        UPDATE scores SET value = if(architecture = 'lstm', 0.9, 0.5) WHERE metric = 'restored';
        UPDATE comparisons SET p_holm = if(language = 'it', 0.01, 0.5),
            difference = if(architecture = 'lstm', 0.4, -0.4)"""
    )
    text = page.locator("main").text_content()
    assert "Italian, Transformer (swapped): Look." in text
    assert not re.search(r"sentence_scores|see sentences|hedge with|Wang et al.’s", text)
    assert "Italian: the LSTM does best." in text
    assert "Spanish: no kind of model is shown to do best." in text
    for place, mark in (("figure.curves", "<path"), ("#map-tools", "<rect")):
        with page.expect_download() as download:
            page.locator(place).first.get_by_role("button").dispatch_event("click")
        assert mark in download.value.path().read_text()


def test_a_remedy_s_cost_stands_beside_its_gain_and_only_if_significant(changed, page):
    changed(
        """
        UPDATE scores SET value = if(experiment = 'swapped', 0.72, 0.8) WHERE metric = 'correct';
        UPDATE scores SET value = if(experiment = 'swapped', 30, 20) WHERE metric = 'bleu';
        UPDATE comparisons SET p_holm = 0.06;
        UPDATE comparisons SET p_holm = 0.04, difference = if(metric = 'bleu', 10, -0.08)
        WHERE experiment = 'swapped' AND other_experiment = 'baseline'
          AND (test_set, metric) IN (('general', 'bleu'), ('null_subject', 'correct'));
        """
    )
    opening = page.locator("#answer").inner_text()
    assert "Gain: overall quality (BLEU) rose from 20.0 to 30.0." in opening
    assert re.search(r"Cost: correct subjects, .* fell from 80.0% to 72.0%", opening)
    assert (opening.count("Cost:"), opening.count("No significant gain or cost")) == (1, 2)


def test_gender_needs_enough_sentences_and_each_n_is_its_own_denominator(changed, page):
    counts = (
        "UPDATE scores SET n = {} WHERE metric IN ('gendered', 'cued_accuracy', 'prefers_she');"
    )
    changed(counts.format(5))
    assert page.locator("#gender").count() == 0
    changed(
        counts.format(100)
        + """DELETE FROM scores WHERE metric = 'she_of_gendered';
        INSERT INTO scores SELECT * EXCLUDE (system_id) REPLACE ('she_of_gendered' AS metric,
            0.375 AS value, if(experiment = 'swapped', 8, 40) AS n)
        FROM scores WHERE metric = 'gendered';"""
    )
    row = page.locator("#gender tr", has_text="swapped").first
    assert row.locator("td", has_text="37.5%").last.inner_text().endswith("n = 8")


def test_the_contrastive_test_is_shown_with_its_own_counts(changed, page):
    changed(
        """DELETE FROM contrastive_scores WHERE experiment <> 'swapped' OR contrast = 'gender';
        UPDATE contrastive_scores SET accuracy = 0.75, restored = 0.5,
            n = if(contrast = 'number', 5, 40)"""
    )
    (row,) = page.locator("#contrasts .row:has(.name)").all()
    assert row.inner_text().split() == ["Transformer", "(swapped)", "75.0%", "50.0%"]
    table = page.locator("#contrasts table").text_content()
    assert "wrong person" in table and "n = 40" in table and "wrong number" not in table


def test_stale_figures_are_marked_where_they_stand(changed, page):
    changed("UPDATE scores SET stale = true WHERE experiment = 'swapped'")
    for place in ("#answer .row", "#scores tr", "#failures .row"):
        marked = page.locator(f"{place}:visible", has=page.locator(".tag", has_text="stale"))
        assert marked.count() and all("swapped" in text for text in marked.all_inner_texts())


def test_figures_are_exported(built):
    assert (built.home / "figures/verdicts.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in (built.home / "figures/census.svg").read_text()
    assert (built.home / "figures/ranking.svg").exists()

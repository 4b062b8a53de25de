import polars as pl

from nsmt_assets.results import sections


def test_the_report_filters_sites_and_shows_markup_as_text(built, page):
    problems = []
    page.on("dialog", lambda dialog: problems.append(dialog.message))
    page.on("pageerror", lambda error: problems.append(error))
    page.on(
        "request", lambda request: request.url.startswith("http") and problems.append(request.url)
    )
    page.goto((built.home / "report.html").as_uri())
    assert [text[:2] for text in page.locator("h2").all_inner_texts()[:5]] == [
        "1.",
        "2.",
        "3.",
        "4.",
        "5.",
    ]
    for name, choice in {
        "language": "it",
        "system": "they",
        "test_set": "mine",
        "verdict": "wrong",
    }.items():
        page.select_option(f"#{name}", choice)
    assert page.locator("#sites tbody tr").count() == 3
    page.select_option("#person", "1")
    row = page.locator("#sites tbody tr").last
    assert page.locator("#count").inner_text().startswith("2 of")
    assert "Compro <script>alert(1)</script> oggi." in row.inner_text()
    assert row.locator("mark").all_inner_texts() == ["Compro", "They"]
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert problems == []


def test_figures_are_exported(built):
    assert (built.home / "figures/verdicts.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in (built.home / "figures/census.svg").read_text()


def test_a_difference_is_claimed_only_where_its_corrected_test_holds():
    rows = {
        "language": ["it", "es", "fi"],
        "difference": [3.0, 9.0, -2.0],
        "p_holm": [0.01, 0.06, 0.04],
    }
    table = pl.DataFrame(rows).with_columns(
        experiment=pl.lit("a"),
        architecture=None,
        other_experiment=pl.lit("b"),
        other_architecture=None,
        metric=pl.lit("bleu"),
    )
    assert sections.findings(table) == [
        "a against b: bleu is higher in it; lower in fi; not shown to differ in es."
    ]

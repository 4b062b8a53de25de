"""Sections into one HTML file with nothing to fetch."""

from collections.abc import Sequence

from nsmt_assets.locations import BUNDLED
from nsmt_assets.metrics.resampling import RESAMPLES
from nsmt_assets.phrases import listed
from nsmt_assets.results import paper
from nsmt_assets.results.board import Board
from nsmt_assets.results.report import browser, copies
from nsmt_assets.results.report.blocks import Fold, Note, Section, Terms
from nsmt_assets.results.wording import language_name, metric_name

_FOLDER = BUNDLED / "report"


def unvalidated(language: str) -> str:
    return (
        f"The dropped subjects of {language_name(language)} were found by a general rule that is "
        "unvalidated: nobody has measured it on this language."
    )


def method(
    boards: Sequence[Board], warnings: Sequence[str], more: Sequence[object] = ()
) -> Section:
    units = listed(sorted({f"{board.resampled}s" for board in boards})) or "sentences"
    text = (
        f"Each interval is the middle 95% of the scores on {RESAMPLES:,} random redraws of the "
        f"test set’s {units}."
    )
    if " and " in units:
        text += " Whole documents are drawn where a test set names enough of them."
    if any(board.gaps for board in boards):
        text += (
            " Each pair of systems is tested by swapping their translations at random (paired "
            "approximate randomisation), and p is corrected by Holm’s method over all the pairs "
            "of a test set. A gap that is not significant may still be real: the test set may "
            "be too small to tell."
        )
    signatures: dict[str, dict[str, None]] = {}
    for board in boards:
        for metric in ("restored", "bleu", "chrf", *board.plugins):
            if signature := board.signatures.get(metric):
                signatures.setdefault(metric_name(metric), {})[signature] = None
    blocks = [text, *more]
    if signatures:
        blocks += [
            "A signature names the settings behind a score. Compare two scores only if their "
            "signatures are the same.",
            Terms({metric: "; ".join(own) for metric, own in signatures.items()}),
        ]
    if warnings:
        blocks.append(Fold(f"Warnings about the input ({len(warnings)})", [Note("", warnings)]))
    return Section("method", "How the figures were made", blocks, "Method")


def render(
    title: str,
    subtitle: str,
    notices: Sequence[str],
    sections: Sequence[Section],
    last: Section,
    boards: Sequence[Board],
) -> str:
    """The browser of the boards' sentences stands between `sections` and `last`."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    signature = paper.provenance(boards, ["restored"])
    environment.filters["copies"] = lambda table: copies.copies_of(table, signature)
    environment.globals["embedded"] = lambda name: Markup((_FOLDER / name).read_text("utf-8"))
    return environment.get_template("page.html.jinja").render(
        title=title,
        subtitle=subtitle,
        notices=notices,
        sections=sections,
        last=last,
        sites=browser.packed(boards),
    )

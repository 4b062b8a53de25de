"""Figures, drawn from the result tables."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from itertools import cycle
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, ParamSpec, TypeVar

import polars as pl

from nsmt_assets.results.wording import language_name, system_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999999", "#F0E442"]
_PART_COLOURS = {
    "undetermined": "#56B4E9",
    "wrong": "#D55E00",
    "missing": "#E69F00",
    "restructured": "#009E73",
}
_COLUMN_INCHES, _PAGE_INCHES, _TALLEST_INCHES = 3.1, 6.3, 6.0
"""The widths of a column and of the text in a two-column paper, and the height of a page."""
_FRAME_INCHES = 0.45
"""Of a panel's title and axis."""
_LONGEST_LABEL = 30
_STYLE: dict[Any, Any] = {
    "font.size": 7,
    "axes.titlesize": 7,
    "figure.titlesize": 8,
    "legend.columnspacing": 0.8,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.4,
    # Publishers refuse the Type 3 fonts that are the default.
    "pdf.fonttype": 42,
    # A name such as "$x$" is the user's text, not a formula.
    "text.parse_math": False,
}


def _styled(draw: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    @wraps(draw)
    def in_style(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Result:
        from matplotlib import rc_context

        with rc_context(_STYLE):
            return draw(*arguments, **options)

    return in_style


def _panels(heights: Sequence[float], title: str, synthetic: bool) -> tuple["Figure", list[Any]]:
    """As wide as a column, unless panels of those heights need two."""
    from matplotlib.figure import Figure

    columns = 1 if sum(heights) <= _TALLEST_INCHES or len(heights) == 1 else 2
    rows = [max(heights[at : at + columns]) for at in range(0, len(heights), columns)]
    width = _COLUMN_INCHES if columns == 1 else _PAGE_INCHES
    figure = Figure(figsize=(width, sum(rows) + 0.7), layout="constrained")
    figure.suptitle(textwrap.fill(title + (" (synthetic data)" if synthetic else ""), 48 * columns))
    grid = figure.add_gridspec(len(rows), columns, height_ratios=[h - _FRAME_INCHES for h in rows])
    axes = [figure.add_subplot(grid[index]) for index in range(len(heights))]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def is_wide(figure: "Figure") -> bool:
    """Whether it needs both columns of a paper."""
    return bool(figure.get_figwidth() > _COLUMN_INCHES)


def _labels(names: Iterable[str]) -> list[str]:
    return [textwrap.fill(name, _LONGEST_LABEL) for name in names]


def _height(rows: pl.DataFrame) -> float:
    """Of a panel with a row for each of these bars."""
    lines = max(label.count("\n") + 1 for label in _labels(rows["bar"]))
    return (0.05 + 0.11 * lines) * rows["bar"].n_unique() + _FRAME_INCHES


@_styled
def save(figure: "Figure", path: Path | IO[bytes], form: str = "png") -> None:
    figure.savefig(path, format=form, dpi=170)
    # Working out the layout takes most of the time, and one format's serves the next.
    figure.set_layout_engine("none")


@_styled
def learning_curve(curve: pl.DataFrame, synthetic: bool) -> "Figure":
    figure, (panel,) = _panels([1.5], "Learning curve", synthetic)
    for colour, column in zip(COLOURS, ("train", "valid"), strict=False):
        panel.plot(
            curve["updates"],
            curve[f"{column}_loss"],
            "o-",
            color=colour,
            markersize=3,
            label=column,
        )
    panel.set(xlabel="updates", ylabel="loss per symbol (nats)")
    panel.legend(frameon=False)
    return figure


def _legend(figure: "Figure", axes: list[Any], columns: int) -> None:
    entries = {
        label: handle
        for panel in axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False
    )


@_styled
def learning_curves(curves: pl.DataFrame, synthetic: bool) -> "Figure":
    """Validation loss, a panel a language. Experiments differ in colour, architectures in line."""
    groups = curves.partition_by("language", maintain_order=True)
    figure, axes = _panels([2.2] * len(groups), "Validation loss", synthetic)
    colours = dict(zip(curves["experiment"].unique(maintain_order=True), cycle(COLOURS)))
    styles = dict(
        zip(curves["architecture"].unique().sort(descending=True), cycle(["-", "--", ":", "-."]))
    )
    for panel, rows in zip(axes, groups, strict=True):
        for run in rows.partition_by("experiment", "architecture", "seed", maintain_order=True):
            row = run.row(0, named=True)
            look = {
                "color": colours[row["experiment"]],
                "linestyle": styles[row["architecture"]],
                "marker": ".",
            }
            name = system_name(row["experiment"], row["architecture"])
            panel.plot(run["updates"], run["valid_loss"], label=name, **look)
        panel.set(
            title=language_name(rows["language"][0]), xlabel="updates", ylabel="nats per symbol"
        )
    _legend(figure, axes, 3 if is_wide(figure) else 1)
    return figure


def agreements(census: pl.DataFrame) -> list[str]:
    """In the order of a grammar. Where only English tells the person, "you" has no number."""
    without_number = ["2"] if "2" in census["agreement"] else []
    return ["1sg", "2sg", "3sg", "1pl", "2pl", "3pl", *without_number, "all"]


@_styled
def census(table: pl.DataFrame, synthetic: bool) -> "Figure":
    """The thesis's Figure 11, as shares with their intervals."""
    order = agreements(table)
    groups = (
        table.filter(pl.col("agreement").is_in(order))
        .drop_nulls("null_share")
        .partition_by("language", maintain_order=True)
    )
    figure, (panel,) = _panels([1.8], "Share of subjects that are dropped", synthetic)
    width = 0.8 / max(len(groups), 1)
    for index, (rows, colour) in enumerate(zip(groups, cycle(COLOURS))):
        places = [order.index(name) - 0.4 + (index + 0.5) * width for name in rows["agreement"]]
        panel.bar(
            places,
            100 * rows["null_share"],
            width,
            color=colour,
            label=language_name(rows["language"][0]),
        )
        panel.vlines(
            places,
            100 * rows["ci_low"].to_numpy(),
            100 * rows["ci_high"].to_numpy(),
            color="black",
            linewidth=1,
        )
    panel.set_xticks(range(len(order)), order)
    panel.set(ylabel="% of clauses (95% interval)", ylim=(0, 102))
    if groups:
        _legend(figure, [panel], min(len(groups), 4))
    return figure


@_styled
def stacked_shares(
    table: pl.DataFrame, parts: Sequence[str], title: str, synthetic: bool
) -> "Figure":
    """From the columns `panel`, `bar`, `metric` and `value`: a bar for each whole."""
    groups = table.partition_by("panel", maintain_order=True)
    figure, axes = _panels(list(map(_height, groups)), title, synthetic)
    for panel, rows in zip(axes, groups, strict=True):
        values = {(row["bar"], row["metric"]): 100 * row["value"] for row in rows.to_dicts()}
        bars = rows["bar"].unique(maintain_order=True).to_list()
        left = [0.0] * len(bars)
        for part, colour in zip(parts, cycle(COLOURS)):
            widths = [values.get((bar, part), 0) for bar in bars]
            drawn = panel.barh(
                range(len(bars)),
                widths,
                left=left,
                color=_PART_COLOURS.get(part, colour),
                label=part,
            )
            panel.bar_label(
                drawn,
                [f"{w:.0f}" if w >= 9 else "" for w in widths],
                label_type="center",
                color="white" if part in ("correct", "he") else "black",
                fontsize=6,
            )
            left = [a + b for a, b in zip(left, widths, strict=True)]
        panel.set_yticks(range(len(bars)), _labels(bars))
        panel.set_title(rows["panel"][0], loc="right")
        panel.xaxis.set_major_formatter("{x:.0f}%")
        panel.set(xlim=(0, 100), ylim=(len(bars) - 0.4, -0.6))
    _legend(figure, axes, len(parts) if is_wide(figure) else 3 + (len(parts) > 6))
    return figure


@_styled
def intervals(table: pl.DataFrame, title: str, synthetic: bool) -> "Figure":
    """From the columns `panel`, `bar`, `value`, `ci_low` and `ci_high`: a point for each."""
    groups = table.partition_by("panel", maintain_order=True)
    figure, axes = _panels(list(map(_height, groups)), title, synthetic)
    for panel, rows in zip(axes, groups, strict=True):
        panel.hlines(
            range(rows.height),
            rows["ci_low"].to_numpy(),
            rows["ci_high"].to_numpy(),
            color=COLOURS[0],
        )
        panel.plot(rows["value"], range(rows.height), "o", color=COLOURS[0], markersize=3.5)
        panel.set_yticks(range(rows.height), _labels(rows["bar"]))
        panel.grid(axis="x", linewidth=0.3)
        panel.set_title(rows["panel"][0], loc="right")
        panel.set(ylim=(rows.height - 0.4, -0.6))
    return figure

"""LaTeX for tables and figures. It needs the packages booktabs and graphicx."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tabulate import tabulate

_SPECIAL = re.compile(r'[\\~^<>|\[&%$#_{}"`−]|-(?=-)|^\*')
_COMMANDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "-": "-{}",
    "−": "$-$",
    "*": "{*}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
}
_NEEDS = "% This needs \\usepackage{booktabs,graphicx}.\n"


class Caption(NamedTuple):
    text: str
    small_print: str


def escaped(text: str) -> str:
    """The text as text, on one line."""
    plain = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)
    return _SPECIAL.sub(lambda found: _COMMANDS.get(found[0], f"\\{found[0]}"), plain)


def with_interval(value: str, low: str | None, high: str | None) -> str:
    """A cell, with its interval in small print."""
    if low is None or high is None:
        return escaped(value)
    interval = escaped(f"[{low}, {high}]".replace("-", "−"))
    return f"{escaped(value)} {{\\scriptsize {interval}}}"


def heading(text: str) -> list[str]:
    """A row that names the group of rows below it."""
    return [f"\\rlap{{\\emph{{{escaped(text)}}}}}"]


def paragraph(cell: str, share: float) -> str:
    """A cell that folds to this share of the line's width."""
    return f"\\parbox[t]{{{share:.2f}\\linewidth}}{{{cell}\\strut}}"


def tabular(sides: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Lay out cells that are LaTeX already, a row on each line. `sides` has an l or r for each."""
    # Its form with booktabs would escape the cells again, so the rules are exchanged here.
    aligned = [{"l": "left", "r": "right"}[side] for side in sides]
    filled = [[*row, *[""] * (len(header) - len(row))] for row in rows] or [[""] * len(header)]
    text = tabulate(filled, header, "latex_raw", colalign=aligned, disable_numparse=True)
    for rule in ("toprule", "midrule", "bottomrule"):
        text = text.replace("\n\\hline\n", f"\n\\{rule}\n", 1)
    return text + "\n"


def _float(kind: str, body: str, caption: Caption, label: str | None, is_wide: bool) -> str:
    # A signature is one long word, and must be able to break.
    breakable = re.sub(
        r"(\\textbar\{\}|[+@/])(?=\S)", r"\1\\allowbreak{}", escaped(caption.small_print)
    )
    text = f"{escaped(caption.text)} {{\\scriptsize {breakable}}}"
    name = kind + ("*" if is_wide else "")
    labelled = f"\\label{{{kind[:3]}:{re.sub(r'[^A-Za-z0-9]+', '-', label)}}}\n" if label else ""
    return (
        f"{_NEEDS}\\begin{{{name}}}[tp]\n\\centering\n{body}"
        f"{{\\sloppy\\caption{{{text}}}\n{labelled}}}\n\\end{{{name}}}\n"
    )


def table(inner: str, caption: Caption, label: str | None = None, is_wide: bool = False) -> str:
    """A float around a tabular, which shrinks if it is wider than its column or page."""
    body = (
        "\\small\\setlength{\\tabcolsep}{3pt}\n"
        f"\\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n{inner}}}\n"
    )
    return _float("table", body, caption, label, is_wide)


def figure(file: str, caption: Caption, label: str, is_wide: bool) -> str:
    body = f"\\includegraphics[width=\\linewidth,height=.8\\textheight,keepaspectratio]{{{file}}}\n"
    return _float("figure", body, caption, label, is_wide)

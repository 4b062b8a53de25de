"""Compiling LaTeX into a two-column page."""

import shutil
import subprocess

import pytest

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdffonts")), reason="LaTeX is not on PATH"
)


def compiled(body, folder):
    """The text of the pages. Nothing may stick out of its column, or use a Type 3 font."""
    (folder / "paper.tex").write_text(
        "\\documentclass[twocolumn]{article}\\usepackage{booktabs,graphicx}\n"
        f"\\begin{{document}}\nResults.\n{body}\n\\end{{document}}\n"
    )

    def run(*command):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        return done.stdout

    log = run("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex")
    assert "Overfull" not in log and "too large" not in log, log
    assert "Type 3" not in run("pdffonts", "paper.pdf")
    return run("pdftotext", "-raw", "paper.pdf", "-")

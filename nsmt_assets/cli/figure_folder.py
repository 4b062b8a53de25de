"""The folder of `nsmt score --figures`. It replaces only files that are as it wrote them."""

from pathlib import Path

from nsmt_assets.errors import NsmtError
from nsmt_assets.files import read_stamped, sha256_of, write_json, written_aside
from nsmt_assets.results import figures, paper
from nsmt_assets.results.board import Board
from nsmt_assets.results.report.exports import campaign_figures

_RECORD, _FORMAT = ".figures.json", 1
_FORMS = ("svg", "pdf")
_TABLE = "ranking.tex"
_FILES = (
    _TABLE,
    *(f"{name}.{form}" for name in ("ranking", "ranking_corrected", "verdicts") for form in _FORMS),
)


def _written(folder: Path) -> dict[str, list[str]]:
    """By name, the checksums of the last two files that were written under it."""
    return read_stamped(folder / _RECORD, _FORMAT)["files"] if (folder / _RECORD).exists() else {}


def check(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise NsmtError(f"--figures {folder}: that is a file. Name a folder.")
    written = _written(folder)
    for name in _FILES:
        if (path := folder / name).exists() and sha256_of(path) not in written.get(name, ()):
            raise NsmtError(
                f"--figures would overwrite {path}, which it did not write, or which was edited "
                "since. Move that away, or name another folder."
            )


def write(folder: Path, board: Board) -> None:
    """A figure of an earlier run that this one lacks is deleted, lest it be taken for new."""
    check(folder)
    written, drawn = _written(folder), campaign_figures(board)
    for name in _FILES:
        stem, form = name.split(".")
        if name != _TABLE and stem not in drawn:
            (folder / name).unlink(missing_ok=True)
            continue
        with written_aside(folder / name) as aside:
            if name == _TABLE:
                aside.write_text(paper.ranking_table(board), encoding="utf-8")
            else:
                figures.save(drawn[stem], aside, form)
            written[name] = [*written.get(name, [])[-1:], sha256_of(aside)]
            write_json(folder / _RECORD, {"format": _FORMAT, "files": written})

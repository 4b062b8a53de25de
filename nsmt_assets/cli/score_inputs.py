"""The files of `nsmt score` and `nsmt detect`: plain lines or WMT's markup, brought into step."""

import glob
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nsmt_assets.cli.options import read_input, say
from nsmt_assets.errors import NsmtError
from nsmt_assets.results.names import numbered, short_names
from nsmt_assets.text import wmt, wmt_files
from nsmt_assets.text.textfile import same_length, without_blank_end


@dataclass
class Inputs:
    """A source, and the files that have been read beside it."""

    path: Path
    encoding: str | None
    sources: list[str]
    campaign: wmt.Campaign | None = None
    """Where the source is in WMT's markup."""
    _read: dict[Path, list[str]] = field(default_factory=dict)

    @classmethod
    def of_source(cls, path: Path, encoding: str | None) -> "Inputs":
        lines = read_input(path, encoding)
        if (found := wmt.segments("\n".join(lines), path)) is None:
            return cls(path, encoding, lines)
        if not any(segment.role == "src" for segment in found):
            found = [segment._replace(role="src", language=None) for segment in found]
        campaign = wmt.campaign_of(found, path)
        return cls(path, encoding, campaign.sources, campaign)

    def lines(self, path: Path) -> list[str]:
        if path not in self._read:
            self._read[path] = read_input(path, self.encoding)
        return self._read[path]

    def trim(self, others: Sequence[Path]) -> None:
        """Blank lines at the source's end are sentences only if another file has text there."""
        if self.campaign is None:
            files = [self.sources, *map(self.lines, others)]
            self.sources = self.sources[: max(len(without_blank_end(lines)) for lines in files)]

    def _in_step(self, name: object, lines: list[str]) -> list[str]:
        return same_length((self.path, self.sources), (name, lines))

    def _plain(self, path: Path) -> list[str]:
        return self._in_step(path, wmt_files.scored_lines(self.lines(path), self.campaign))

    def translations(self, path: Path, role: str) -> dict[str, list[str]]:
        """By author, since a file in WMT's markup can hold several; a plain one has "" alone."""
        if (found := wmt.segments("\n".join(self.lines(path)), path)) is None:
            return {"": self._plain(path)}
        texts = wmt_files.translations(found, path, role, self.campaign)
        return {author: self._in_step(path, lines) for author, lines in texts.items()}

    def labels(self, path: Path | None, kind: str) -> list[str | None]:
        """Each sentence's entry of "documents" or "domains": from the file, or from the markup."""
        if path:
            return [line.strip() or None for line in self._plain(path)]
        return [n or None for n in getattr(self.campaign, kind, [None] * len(self.sources))]


def expanded(paths: Sequence[Path], others: Sequence[Path]) -> list[Path]:
    """A pattern that no shell expanded, and a glob that also caught a folder or the source."""
    found, taken = [], {path.resolve() for path in others}
    for given in paths:
        matches = [] if given.exists() else sorted(glob.glob(str(given)))  # noqa: PTH207
        for path in list(map(Path, matches)) or [given]:
            if path.is_dir() or path.resolve() in taken:
                say(f"Leaving out {path}, which is {'a folder' if path.is_dir() else 'no output'}.")
            else:
                found.append(path)
    return found


def named_outputs(
    inputs: Inputs, paths: Sequence[Path], own: dict[str, list[str]]
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """By short name, each system's lines and where they came from. `own` are a WMT file's."""
    systems = [(name, name, lines) for name, lines in own.items()]
    for path, short in zip(paths, short_names(paths), strict=True):
        texts = inputs.translations(path, "hyp")
        for author, lines in texts.items():
            names = (short, str(path)) if len(texts) == 1 else (author, f"{path}:{author}")
            systems.append((*names, lines))
    if not systems:
        raise NsmtError("There is no output to score. Give each system's file, as in `out/*`.")
    names_given, origins, outputs = zip(*systems, strict=True)
    unique = numbered(names_given)
    return (
        dict(zip(unique, outputs, strict=True)),
        dict(zip(unique, numbered(origins), strict=True)),
    )

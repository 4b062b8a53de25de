"""The files that the commands read: plain lines or WMT's markup, brought into step."""

import glob
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import click

from nsmt_assets.cli.options import read_input, say
from nsmt_assets.errors import NsmtError
from nsmt_assets.results.formats import printable
from nsmt_assets.results.names import numbered, short_names
from nsmt_assets.text import wmt, wmt_files
from nsmt_assets.text.campaign_table import CampaignTable, read_campaign_table
from nsmt_assets.text.fields import Choice, Chosen, Role, last_chosen
from nsmt_assets.text.languages import as_code
from nsmt_assets.text.textfile import same_length, without_blank_end
from nsmt_assets.text.texts import holds_outputs, ids_in
from nsmt_assets.text.wmt import read_wmt


@dataclass
class Inputs:
    """A source, and the files that have been read beside it."""

    path: Path
    encoding: str | None
    sources: list[str]
    campaign: wmt.Campaign | None = None
    """Where the source is in WMT's markup."""
    fields: Chosen = field(default_factory=dict)
    table: CampaignTable | None = None
    """Where one table holds the source and all else."""
    _read: dict[tuple[Path, Role], list[str]] = field(default_factory=dict)

    @classmethod
    def of_source(
        cls, path: Path, encoding: str | None, language: str | None, fields: Chosen
    ) -> "Inputs":
        wanted = Choice(
            Role.SOURCE, last_chosen(fields, Role.SOURCE), language and as_code(language)
        )
        lines = read_input(path, encoding, wanted)
        if (found := wmt.segments("\n".join(lines), path)) is None:
            return cls(path, encoding, lines, fields=fields)
        if not any(segment.role == "src" for segment in found):
            found = [segment._replace(role="src", language=None) for segment in found]
        campaign = wmt.campaign_of(found, path)
        return cls(path, encoding, campaign.sources, campaign, fields)

    @classmethod
    def of_table(
        cls, path: Path, encoding: str | None, language: str | None, fields: Chosen
    ) -> "Inputs | None":
        """None if the file is no table."""
        code = language and as_code(language)
        if not (path.is_file() and (table := read_campaign_table(path, encoding, code, fields))):
            return None
        say(printable(table.note))
        return cls(path, encoding, table.sources, fields=fields, table=table)

    @property
    def own_references(self) -> list[list[str]]:
        """Those that the source's file holds."""
        holder = self.campaign or self.table
        return list(holder.references.values()) if holder else []

    @property
    def own_outputs(self) -> dict[str, list[str]]:
        """Those that the source's file holds."""
        holder = self.campaign or self.table
        return holder.outputs if holder else {}

    def lines(self, path: Path, role: Role) -> list[str]:
        if (path, role) not in self._read:
            wanted = Choice(role, last_chosen(self.fields, role))
            self._read[path, role] = read_input(path, self.encoding, wanted)
        return self._read[path, role]

    def trim(self, others: Mapping[Role, Sequence[Path | None]]) -> None:
        """Blank lines at the source's end are sentences only if another file has text there."""
        if not (self.campaign or self.table):
            files = [self.sources]
            files += [self.lines(path, role) for role in others for path in others[role] if path]
            self.sources = self.sources[: max(len(without_blank_end(lines)) for lines in files)]

    def _in_step(self, name: object, lines: list[str]) -> list[str]:
        return same_length((self.path, self.sources), (name, lines))

    def _plain(self, path: Path, role: Role) -> list[str]:
        return self._in_step(path, wmt_files.scored_lines(self.lines(path, role), self.campaign))

    def translations(self, path: Path, role: Role) -> dict[str, list[str]]:
        """By author, since a file in WMT's markup can hold several; a plain one has "" alone."""
        if (found := wmt.segments("\n".join(self.lines(path, role)), path)) is None:
            return {"": self._plain(path, role)}
        texts = wmt_files.translations(found, path, role, self.campaign)
        return {author: self._in_step(path, lines) for author, lines in texts.items()}

    def labels(self, path: Path | None, role: Role) -> list[str | None]:
        """Each sentence's document, domain, speaker or id: from the file, or from the source's."""
        if path:
            return [line.strip() or None for line in self._plain(path, role)]
        if self.table and role in self.table.labels:
            return [cell.strip() or None for cell in self.table.labels[role]]
        if role is Role.IDS:
            return self._ids()
        if not self.campaign or role is Role.SPEAKERS:
            return [None] * len(self.sources)
        names = self.campaign.documents if role is Role.DOCUMENTS else self.campaign.domains
        return [name or None for name in names]

    def labels_to_the_end(self, paths: Mapping[Role, Path | None]) -> list[list[str | None]]:
        """Give each role's labels for every line, also for the blank ones at the source's end."""
        trimmed = replace(self)
        trimmed.trim({role: [path] for role, path in paths.items()})
        blanks = [None] * (len(self.sources) - len(trimmed.sources))
        return [[*trimmed.labels(path, role), *blanks] for role, path in paths.items()]

    def _ids(self) -> list[str | None]:
        if self.campaign:
            return [":".join(filter(None, key)) for key in self.campaign.keys]
        found = ids_in(self.path, self.encoding, last_chosen(self.fields, Role.IDS)) or []
        return [*(cell.strip() or None for cell in found), *[None] * len(self.sources)][
            : len(self.sources)
        ]

    def holds_outputs(self, path: Path) -> bool:
        """Whether a file that was given as something else has a field of outputs too."""
        return path.is_file() and holds_outputs(
            path, self.encoding, last_chosen(self.fields, Role.OUTPUT)
        )


def source_of(
    files: Sequence[Path],
    wmt: Path | None,
    src: Path | None,
    encoding: str | None,
    language: str | None,
    fields: Chosen,
) -> tuple[Inputs, Sequence[Path]]:
    """Open the source, and give the rest of `files`. With no other source, the first is a table."""
    is_in_one = files and not (wmt or src)
    if is_in_one and (table := Inputs.of_table(files[0], encoding, language, fields)):
        return table, files[1:]
    if src and not wmt:
        return Inputs.of_source(src, encoding, language, fields), files
    if src or not wmt:
        raise click.UsageError(
            "Give the source once: --src FILE, --wmt FILE for WMT's XML, or one table that holds "
            "it and the outputs."
        )
    campaign = read_wmt(wmt, encoding)
    if left_out := len(campaign.all_keys) - len(campaign.keys):
        say(f"Leaving out {left_out:,} segments that have no reference or belong to test suites.")
    return Inputs(wmt, encoding, campaign.sources, campaign, fields), files


def language_of(given: str | None, inputs: Inputs) -> str:
    marked = inputs.campaign.language if inputs.campaign else None
    if not (language := given or marked):
        raise click.UsageError("Name the source's language with --lang, as in --lang it.")
    if marked and len(marked) == 2 and as_code(language) != as_code(marked):
        say(f"Warning: {inputs.path} says that it is in '{marked}', and --lang says '{given}'.")
    return as_code(language)


def output_paths(
    inputs: Inputs,
    paths: Sequence[Path],
    beside: Sequence[Path | None],
    sheets: Sequence[Path] = (),
) -> list[Path]:
    """Expand patterns that no shell did. Leave out folders, and other inputs that a glob caught."""
    others = [path for path in (inputs.path, *beside) if paths and path]
    no_outputs = [*(path for path in others if not inputs.holds_outputs(path)), *sheets]
    found, taken = [], {path.resolve() for path in no_outputs}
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
    """By short name, each system's lines and where they came from. `own` are the source file's."""
    systems = [(name, name, lines) for name, lines in own.items()]
    for path, short in zip(paths, short_names(paths), strict=True):
        texts = inputs.translations(path, Role.OUTPUT)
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

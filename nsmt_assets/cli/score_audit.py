"""The options of `nsmt score` that write an audit's sheet and read it back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nsmt_assets.cli.options import say
from nsmt_assets.cli.score_outputs import Results
from nsmt_assets.errors import NsmtError
from nsmt_assets.results.errors import earlier_lines
from nsmt_assets.results.formats import printable
from nsmt_assets.results.report import Texts
from nsmt_assets.review import audit_sheet
from nsmt_assets.review.audit import audit
from nsmt_assets.review.audit_answers import Answers, read_answers
from nsmt_assets.review.audited_set import AuditedSet, Line, run_of
from nsmt_assets.review.findings import Findings


def _audited_set(results: Results, texts: Texts) -> AuditedSet:
    lines = [
        Line(
            number=at + 1,
            source=source,
            reference=texts.references[0][at] if texts.references else None,
            earlier_lines=earlier_lines(texts.sources, texts.documents, texts.speakers, at),
            speaker=texts.speakers[at],
            document=texts.documents[at],
        )
        for at, source in enumerate(texts.sources)
    ]
    systems = {
        own["name"]: [run_of(dict(enumerate(texts.outputs[own["name"]], 1)), own["site_verdicts"])]
        for own in results
    }
    return AuditedSet(lines, systems)


@dataclass(frozen=True, kw_only=True)
class Audit:
    blank: Path | None
    size: int
    filled: dict[Path, Answers]

    @classmethod
    def of(cls, blank: Path | None, size: int | None, filled: Sequence[Path]) -> "Audit":
        """Reads the filled sheets at once, so that a mistake in one shows before the long work."""
        if size and not blank:
            raise NsmtError("--audit-size needs --audit FILE, the sheet to write.")
        if len(filled) > 2 or len({path.resolve() for path in filled}) < len(filled):
            raise NsmtError("Give --audited once, or once for each of two judges' sheets.")
        if blank and len(filled) > 1:
            raise NsmtError("A new sheet keeps one judge's answers. Give --audited only once.")
        answers = {path: read_answers(path) for path in filled}
        for path, own in answers.items():
            if not (own.lines or own.single_sites):
                raise NsmtError(f"{path} has no answers yet. Fill in its column `verdict`.")
        return cls(blank=blank, size=size or audit_sheet.USUAL_SIZE, filled=answers)

    def run(self, results: Results, texts: Texts) -> Findings | None:
        """Write the blank sheet, and give what the filled ones show."""
        if not (self.blank or self.filled):
            return None
        audited = _audited_set(results, texts)
        if self.blank:
            rows = audit_sheet.sheet_rows(audited, self.size)
            for earlier in self.filled:
                rows = audit_sheet.with_answers(rows, earlier)
            audit_sheet.write(self.blank.resolve(), rows)
            say(
                f"{self.blank} has {len(rows):,} rows, for {min(self.size, len(audited.lines)):,} "
                f"lines. Fill in `verdict` from the top, then give --audited {self.blank}."
            )
        if not self.filled:
            return None
        findings = audit(audited, list(self.filled.values()))
        if not findings.answers and not self.blank:
            raise NsmtError(
                f"No answer in {' or '.join(map(str, self.filled))} is on a verb of these outputs. "
                "Give the source and the outputs that the sheet was drawn from."
            )
        for warning in findings.warnings:
            say(f"Warning: {printable(warning)}")
        return findings

"""A study's database, read into boards."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nsmt_assets.results.board import Board, Gap, Line, Record, Score, System, lines_before
from nsmt_assets.results.report.answer import SAW_TEST_DATA
from nsmt_assets.results.wording import system_name
from nsmt_assets.review.findings import Accuracy, Answer, CorrectedScore, Findings
from nsmt_assets.text.rows import row_from

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# These are drawn from all over the corpus, so the line above is not the sentence before.
_DRAWN_SETS = ("general", "null_subject", "gender", "shared_null_subject")


def name_of(row: Record, prefix: str = "") -> str:
    return system_name(row[f"{prefix}experiment"], row[f"{prefix}architecture"])


class Results:
    def __init__(self, connection: "DuckDBPyConnection") -> None:
        self._connection = connection

    def rows(self, sql: str) -> list[dict[str, Any]]:
        result = self._connection.execute(sql)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    @cached_property
    def experiments(self) -> dict[str, Record]:
        return {row["experiment"]: row for row in self.rows("FROM experiments")}

    @cached_property
    def unfinished(self) -> list[dict[str, Any]]:
        return self.rows("FROM partitions WHERE state <> 'fresh'")

    def marks(self, asset: str, language: str, architecture: str | None = None) -> list[str]:
        """["stale"] if what is shown of this partition is no longer up to date."""
        keys = ((row["asset"], row["language"], row["architecture"]) for row in self.unfinished)
        return ["stale"] if (asset, language, architecture) in keys else []

    def board(self, language: str, test_set: str) -> Board | None:
        found = (b for b in self.into_english if (b.language, b.test_set) == (language, test_set))
        return next(found, None)

    @cached_property
    def into_english(self) -> list[Board]:
        return [board for board in self.boards if board.into_english]

    @cached_property
    def main(self) -> list[Board]:
        """For each language the set that was drawn for its dropped subjects, or else all sets."""
        return [
            board
            for board in self.into_english
            if self.board(board.language, "null_subject") in (board, None)
        ]

    @cached_property
    def boards(self) -> list[Board]:
        boards: dict[tuple[str, str, bool], Board] = {}
        systems: dict[tuple[str, str, str], System] = {}

        def board_key(row: Record) -> tuple[str, str, bool]:
            return row["language"], row["test_set"], row["direction"].endswith("-en")

        def system_key(row: Record) -> tuple[str, str, str]:
            return row["language"], row["test_set"], name_of(row)

        for row in self.rows("FROM scores"):
            board = boards.setdefault(board_key(row), Board(*board_key(row)))
            if system_key(row) not in systems:
                board.systems.append(systems.setdefault(system_key(row), self._system(row)))
            systems[system_key(row)].scores[row["metric"], None] = Score.of(row)
            if not (row["stale"] and board.sentences):
                board.resampled, board.synthetic = row["resampled"], row["synthetic"]
                if row["metric"] in ("bleu", "sites"):
                    board.sentences = row["n"] + (row["in_training"] or 0)
                board.signatures |= {row["metric"]: row["signature"]} if row["signature"] else {}
        for row in self.rows("FROM score_details WHERE seed IS NULL"):
            if system := systems.get(system_key(row)):
                system.scores[row["metric"], row["slice"]] = Score.of(row)
        for system in systems.values():
            _add_restored(system)
        for row in self.rows("FROM comparisons"):
            if own := boards.get(board_key(row)):
                own.gaps[name_of(row), name_of(row, "other_"), row["metric"]] = Gap.of(row)
        for (language, test_set), findings in self._audits().items():
            if audited := boards.get((language, test_set, True)):
                audited.add_audit(findings)
                audited.audit_marks = self.marks("scorer_agreement", language)
        self._add_sentences([board for board in boards.values() if board.into_english])
        order = [row["language"] for row in self.rows("FROM corpora")]
        return sorted(boards.values(), key=lambda b: [*order, b.language].index(b.language))

    def _audits(self) -> dict[tuple[str, str], Findings]:
        """By language and test set. The database of an earlier release has no such tables."""
        found = defaultdict[tuple[str, str], Findings](Findings)
        if not self.rows("FROM duckdb_tables() WHERE table_name = 'audit_answers'"):
            return found
        for row in self.rows("FROM audit_answers"):
            found[row["language"], row["test_set"]].answers.append(row_from(Answer, row))
        for row in self.rows("FROM audit_accuracy"):
            found[row["language"], row["test_set"]].accuracy.append(row_from(Accuracy, row))
        for row in self.rows("FROM audit_scores"):
            scores = found[row["language"], row["test_set"]].scores
            scores[name_of(row)] = row_from(CorrectedScore, row)
        return found

    def _system(self, row: Record) -> System:
        marks = {
            "stale": row["stale"],
            "oracle": self.experiments.get(row["experiment"], {}).get("oracle"),
            SAW_TEST_DATA: row["in_training"],
        }
        held = [mark for mark, holds in marks.items() if holds]
        return System(name_of(row), row["experiment"], row["architecture"], held, row["seeds"])

    def _add_sentences(self, boards: list[Board]) -> None:
        sentences, verdicts = defaultdict(list), defaultdict(list)
        for row in self.rows("FROM test_sentences ORDER BY line"):
            sentences[row["language"], row["test_set"]].append(row)
        first_seeds = "seed IS NOT DISTINCT FROM min(seed) OVER (PARTITION BY experiment)"
        for row in self.rows(f"FROM verdicts QUALIFY {first_seeds} ORDER BY line, verb_start"):
            verdicts[row["language"], row["test_set"], name_of(row)].append(row)
        for board in boards:
            known = _lines(sentences[board.language, board.test_set])
            # A stale system may have been judged on other sentences, which then give way.
            for system in sorted(board.systems, key=lambda system: "stale" in system.marks):
                for row in verdicts[board.language, board.test_set, system.name]:
                    texts = row["source"], row["reference"] or None
                    line = known.get(row["line"])
                    line = line if line and line[:2] == texts else Line(*texts, None, [])
                    if board.lines.setdefault(row["line"], line)[:2] == texts:
                        system.verdicts.append(row)
                        system.outputs[row["line"]] = row["output"]


def _lines(rows: list[dict[str, Any]]) -> dict[int, Line]:
    sources, documents = [row["source"] for row in rows], [row["doc"] for row in rows]

    def before(at: int, row: Record) -> list[str]:
        if row.get("context"):
            return row["context"].split("\n")[-3:]
        return [] if row["test_set"] in _DRAWN_SETS else lines_before(sources, documents, at)

    return {
        row["line"]: Line(
            row["source"], row["reference"] or None, row.get("domain"), before(at, row)
        )
        for at, row in enumerate(rows)
    }


def _add_restored(system: System) -> None:
    """Scores that were stored without `restored` hold its two parts, which give no interval."""
    if (
        system.score("bleu")
        and not system.score("restored")
        and (correct := system.score("correct"))
    ):
        value = correct.value + system["restructured"].value
        system.scores["restored", None] = Score(value, None, None, correct.n)

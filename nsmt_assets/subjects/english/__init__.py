"""The clauses of an English sentence, and their subjects."""

from nsmt_assets.subjects.english.clauses import english_clauses

__all__ = ["english_clauses"]

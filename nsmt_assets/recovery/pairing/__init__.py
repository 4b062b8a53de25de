"""Pairing the clauses of a corpus with those of its translations, quickly, to project labels."""

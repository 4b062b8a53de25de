"""A source's clauses, each with its kind of subject."""

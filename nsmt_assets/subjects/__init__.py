"""Finding clauses and their subjects, with one rule file a language."""

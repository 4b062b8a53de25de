"""Finding clauses and their subjects, and pairing them across languages."""

"""The learned judge: which clauses are sites, who is meant, and what a translation does there."""

"""The rows of results.duckdb. Columns may be added at the end, but never renamed or removed."""

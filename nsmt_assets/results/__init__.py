"""The result tables and the DuckDB file that holds them."""

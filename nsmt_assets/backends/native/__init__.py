"""Models, training and search. Nothing here imports polars or pydantic."""

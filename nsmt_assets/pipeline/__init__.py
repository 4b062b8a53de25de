"""A study: its file, its assets, its folder, and where its work runs."""

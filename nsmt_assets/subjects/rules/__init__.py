"""One rule file a language."""

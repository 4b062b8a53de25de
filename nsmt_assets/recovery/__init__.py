"""Empty categories: where they are in parallel text, and finding them in the source alone."""

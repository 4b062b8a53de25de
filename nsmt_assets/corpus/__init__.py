"""Reading, downloading, tokenising, cleaning, splitting and segmenting parallel text."""

"""Reading, downloading, cleaning, splitting and segmenting parallel text."""

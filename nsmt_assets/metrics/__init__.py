"""Scores, as statistics per sentence that are then summed and resampled."""

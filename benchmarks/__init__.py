"""Measurements of speed and scale. docs/speed.md has their method."""

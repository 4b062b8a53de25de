"""Measure how machine translation restores dropped subjects."""

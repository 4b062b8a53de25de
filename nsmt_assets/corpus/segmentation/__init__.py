"""Segmentation models: words into the symbols that a model reads and writes."""

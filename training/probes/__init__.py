"""Fitting the linear maps in `data/probes`."""

"""Each kind of data, read into examples."""

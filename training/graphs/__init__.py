"""Writing the scorer's networks as the graphs in data/graphs."""

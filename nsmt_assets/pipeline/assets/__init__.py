"""What each asset reads, which settings matter to it, and how it is built."""

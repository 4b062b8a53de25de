"""What turns sentence pairs into a checkpoint, and lines into translations."""

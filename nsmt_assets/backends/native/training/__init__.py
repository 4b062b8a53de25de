"""Batches, the loss, and the course of a training."""

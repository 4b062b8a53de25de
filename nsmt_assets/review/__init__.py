"""Sheets for people to fill in, and what follows from their answers."""

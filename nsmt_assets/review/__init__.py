"""Sheets for people to fill in."""

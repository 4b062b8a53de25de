"""The nsmt command."""

"""The starter grammar: synthetic parallel sentences with gold labels."""

"""What each language needs: its rules, words and pronouns."""

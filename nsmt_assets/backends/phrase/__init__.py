"""A phrase-based system, by Thot: alignment, phrase table, language model and tuned weights."""

"""Lines into parsed sentences: spaCy, CoNLL-U and the pretrained encoder."""

"""Subject pronouns against the references', as words. No detector, parser or encoder has a say."""

import re
from collections import Counter
from collections.abc import Sequence

_PRONOUN = re.compile(r"\b(?:i|we|you|he|she|it|they)\b")


def pronoun_counts(output: str, references: Sequence[str]) -> dict[str, int]:
    """F1 is the first count over the second. Each reference that is not blank adds its own."""
    own, *theirs = (
        Counter(_PRONOUN.findall(line.lower())) for line in (output, *filter(str.strip, references))
    )
    counts = {
        "pronouns_shared": sum(2 * (own & other).total() for other in theirs),
        "pronouns_written": sum((own + other).total() for other in theirs),
    }
    return counts if references else {}

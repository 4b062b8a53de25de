"""Each verdict's reason, in words for a reader who does not know the scorer."""

_REASONS = {
    ("correct", None): "The output's subject is the one that is meant.",
    ("correct", "singular_they"): "“They” stands for one person, who may be anyone.",
    ("restructured", None): "The output is worded so that it needs no such subject.",
    ("restructured", "non_finite"): "An infinitive or a participle needs no subject of its own.",
    ("restructured", "by_phrase"): "A passive keeps the participant after “by”.",
    ("undetermined", None): "The output's subject is a fair guess: the text leaves it open.",
    ("undetermined", "unexpected"): "The subject is unexpected, but an error is not likely enough.",
    ("wrong", "person"): "The source's verb shows another person.",
    ("wrong", "number"): "The source's verb shows another number.",
    ("wrong", "gender"): "A word of the source shows the other gender.",
    ("wrong", "politeness"): "The source's humble or honorific form rules that subject out.",
    ("wrong", "context"): "The text shows that someone or something else is meant.",
    ("missing", "no_subject"): "The output lacks a subject that English needs.",
    ("missing", "imperative"): "The statement became a command.",
    ("missing", "passive"): "A passive loses the participant.",
    ("missing", "lost_participant"): "The output does not make clear who is meant.",
    ("missing", "unclear"): "The output lacks a subject, or does not make clear who is meant.",
    ("missing", "not_translated"): "No clause of the output can be recognised as its translation.",
}


def why(verdict: str, detail: str | None) -> str:
    return _REASONS.get((verdict, detail)) or _REASONS.get((verdict, None), "")

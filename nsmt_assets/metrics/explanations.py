"""Each verdict's reason, in words for a reader who does not know the scorer."""

_REASONS = {
    ("correct", None): "The output has the expected subject.",
    ("correct", "singular_they"): "“They” stands for one person, who may be anyone.",
    ("restructured", "non_finite"): "An infinitive or an -ing form keeps the same participant.",
    ("restructured", "merged"): "The clause became a phrase, and its participant is still there.",
    ("restructured", "by_phrase"): "A passive keeps the participant after “by”.",
    ("restructured", "possessive"): "The participant is kept as a possessive or an object.",
    ("restructured", "let_us"): "“Let us” or “let me” keeps the participant.",
    ("restructured", "formula"): "A set phrase such as “thank you” needs no subject.",
    ("restructured", "advice"): "A command gives the advice that the reference gives to “you”.",
    ("restructured", "as_reference"): "The reference needs no subject here either.",
    ("undetermined", None): "The output has another subject, which the source does not rule out.",
    (
        "undetermined",
        "reworded",
    ): "The sentence is so reworded that the clause is not found.",
    ("wrong", "person"): "The source's verb shows another person.",
    ("wrong", "number"): "The source's verb shows another number.",
    ("wrong", "gender"): "A word of the source shows the other gender.",
    ("wrong", "context"): "The earlier sentences show that someone or something else is meant.",
    ("missing", "no_subject"): "The output lacks a subject that English needs.",
    ("missing", "imperative"): "The statement became a command.",
    ("missing", "passive"): "A passive loses the participant.",
    ("missing", "lost_participant"): "The output says it without the participant.",
    ("missing", "not_translated"): "No clause of the output can be recognised as its translation.",
}


def why(verdict: str, detail: str | None) -> str:
    return _REASONS.get((verdict, detail)) or _REASONS.get((verdict, None), "")

from nsmt_assets.backends.backend import Form, Source
from nsmt_assets.backends.lines import Reading


def test_context_is_the_previous_sentences_of_the_same_document():
    sources = [Source(*own) for own in zip(["Uno.", "Due", "Tre", "Ciao"], "aaab", strict=True)]
    read = Reading(["it", "en"], [True, False], Form(context=1)).with_context(sources)
    assert [*map(" ".join, read)] == ["uno .", "uno . *sep* due", "due *sep* tre", "ciao"]

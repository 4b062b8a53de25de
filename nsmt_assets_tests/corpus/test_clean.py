import random

import pytest
from sacremoses import MosesTokenizer

from nsmt_assets.corpus import clean
from nsmt_assets.corpus.read import pairs_frame
from nsmt_assets.parsing.tokens import tokenise
from nsmt_assets.text.moses_cache import CachedMoses
from nsmt_assets.text.spacing import detokenise


def frame(*pairs):
    return pairs_frame(
        range(1, len(pairs) + 1), dict(zip(clean.SIDES, zip(*pairs, strict=True), strict=True))
    )


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("en", "He said: \"I don't know & won't.\"", "He said : \" I don 't know & won 't . \""),
        ("it", "L'Europa dell'est è qui.", "L' Europa dell' est è qui ."),
        ("es", "¿Qué dices, Ana?", "¿ Qué dices , Ana ?"),
        ("fi", "EU:ssa on näin: hyvä.", "EU:ssa on näin : hyvä ."),
    ],
)
def test_tokenising_round_trips(language, text, tokens):
    assert tokenise(text, language) == tokens.split()
    assert detokenise(tokens.split(), language) == text


def test_apostrophes_and_entities_are_one():
    assert tokenise("don’t", "en") == tokenise("don&apos;t", "en") == tokenise("don't", "en")


def test_tokenised_input_is_noticed_and_restored():
    pairs, forms = clean.restore(
        frame(("l ' europa , oggi .", "A minute ' s silence , please .")), "it"
    )
    assert pairs.select(clean.SIDES).row(0) == ("l'europa, oggi.", "A minute's silence, please.")
    assert forms == {"foreign": clean.Form(True, True), "english": clean.Form(True, False)}
    assert clean.restore(frame(("EU : n asia .", "Fine.")), "fi")[0]["foreign"][0] == "EU:n asia."


def test_each_dropped_pair_has_its_reason_and_statistics_count_the_rest():
    pairs = frame(
        ("Ciao, Anna.", "Hi Anna"),
        ("", "Hi"),
        ("a " * 13, "b c"),
        ("Sì", "a " * 10),
        ("12", "1 2"),
        ("OK", "OK"),
        ("Vado", "I go"),
    )
    kept, dropped = clean.clean(clean.with_tokens(pairs, "it"), 1, 12, 9, True)
    assert dropped.select("line", "reason").rows() == [
        (2, "empty"),
        (3, "too_long"),
        (4, "length_ratio"),
        (5, "no_letters"),
        (6, "identical_sides"),
    ]
    row = clean.statistics(kept).row(0, named=True)
    assert (
        row["pairs"],
        row["foreign_mean_tokens"],
        row["foreign_mean_words"],
        row["english_types"],
    ) == (2, 2.5, 1.5, 4)


PIECES = [*"aB1é,,..'' ' \"-?:(\t\x01²", "No.", "Mr.", "Art.", " ", " ", "s", "...", "DOTDOTMULTI"]


@pytest.mark.parametrize("language", ["en", "it", "el"])
def test_the_cached_tokeniser_gives_sacremoses_s_tokens(language):
    moses, draw = MosesTokenizer(language), random.Random(language)
    cached = CachedMoses(moses)
    for _ in range(3000):
        line = "".join(draw.choices(PIECES, k=draw.randint(0, 9)))
        assert cached.tokenised(line) == " ".join(moses.tokenize(line, escape=False)), line


def test_a_large_corpus_gets_the_same_tokens_from_two_processes(monkeypatch):
    pairs = frame(*((f"L'anno {n}, sì.", f"It's year {n}, yes.") for n in range(7)))
    alone = clean.with_tokens(pairs, "it")
    monkeypatch.setattr(clean, "ROWS_AT_ONCE", 3)
    monkeypatch.setattr("nsmt_assets.hardware.threads", lambda: 2)
    assert clean.with_tokens(pairs, "it").equals(alone)

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from sacrebleu.metrics import BLEU

from nsmt_assets.backends.backend import Form, Search, Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.phrase import casing
from nsmt_assets.backends.phrase.backend import PhraseBackend
from nsmt_assets.backends.phrase.decoder import Decoder
from nsmt_assets.backends.phrase.training import _Progress, _try_weights, train
from nsmt_assets.backends.phrase.tuned import LONGEST_JUMP
from nsmt_assets.backends.phrase.tuning import FIRST_WEIGHTS, better_weights, bleu_of
from nsmt_assets.backends.trainable import Request
from nsmt_assets.errors import NsmtError
from nsmt_assets.recovery.empties import Empty
from nsmt_assets_tests.backends.toys import TRAIN, prepared, toy_text

CPU = Device("cpu", 1)


def counts(output, reference):
    score = BLEU(tokenize="none", effective_order=True).sentence_score(output, [reference])
    return [score.sys_len, score.ref_len, *score.counts, *score.totals]


def test_its_bleu_is_sacrebleu_s():
    outputs, references = ["a b c d e", "f g h i x"], ["a b c d e f g", "f g h i j"]
    theirs = BLEU(tokenize="none").corpus_score(outputs, [references]).score
    ours = bleu_of(np.sum([*map(counts, outputs, references)], axis=0))
    assert ours == pytest.approx(theirs, abs=0.1)


def test_tuning_finds_weights_that_choose_the_better_candidate():
    """The language model prefers the right one, and the phrase table, more strongly, the other."""
    right, wrong = np.array([[0, -1, 0, 0, 0, -3, 0, 0], [0, -2, 0, 0, 0, -1, 0, 0]])
    candidates = {
        text: (features, counts(text, "a b c d"))
        for text, features in (("a b c d", right), ("a x c y", wrong))
    }
    assert (
        (right - wrong) @ FIRST_WEIGHTS
        < 0
        <= (right - wrong) @ better_weights(FIRST_WEIGHTS, [candidates], 1)
    )


def test_each_seed_finds_its_own_weights_that_no_single_step_reaches():
    """Each wrong candidate leads by features of its own, so beating one leaves the other on top."""
    features = {
        "a b c d": [0, 0, 0, 0, 0, 0, 0, 0],
        "a x c y": [0, 0, -2, 0, 3, 0, 0, 0],
        "a y c x": [0, 0, 0, 0, 0, -2, 3, 0],
    }
    candidates = {text: (own, counts(text, "a b c d")) for text, own in features.items()}
    found = [tuple(better_weights(FIRST_WEIGHTS, [candidates], seed)) for seed in (0, 1, 2, 1)]
    for weights in found:
        assert max(features, key=lambda text: np.dot(features[text], weights)) == "a b c d"
    assert len(set(found)) == 3 and found[1] == found[3]


def test_a_training_tunes_with_its_own_seed(tmp_path, monkeypatch):
    seeds = []

    def unchanged(weights, candidates, seed):
        seeds.append(seed)
        return weights

    monkeypatch.setattr(f"{train.__module__}.better_weights", unchanged)
    training = prepared(PhraseBackend(Request("it", "phrase")), tmp_path, toy_text())
    assert train(replace(training, seed=7), None, print).stopped_by == "converged"
    assert seeds == [7]


def test_a_verb_moves_before_an_object_that_it_was_never_seen_with(tmp_path):
    """No phrase holds both, so the search must jump over the object's three words."""
    pairs = [
        (f"A{noun} b{noun} c{noun} v{verb}", f"W{verb} x{noun} y{noun} z{noun}")
        for verb, noun in product(range(12), repeat=2)
    ]
    unseen, valid = pairs[::13], pairs[5::13]
    text = toy_text(train=[pair for pair in pairs if pair not in unseen + valid], valid=valid)
    backend = PhraseBackend(Request("it", "phrase"))
    training = prepared(backend, tmp_path, text)
    backend.train(training, CPU, print)
    translator = backend.translator(training.output, CPU, print)
    found = translator.translate([Source(source) for source, _ in unseen], Search())
    assert found == [english for _, english in unseen]


def test_tuning_keeps_weights_that_it_cannot_better():
    """That is how a training knows that it has converged."""
    candidates = {
        text: ([0, language_model, 0, 0, 0, -1, 0, 0], counts(text, "a b c d"))
        for text, language_model in (("a b c d", -1), ("a x c y", -2))
    }
    assert better_weights(FIRST_WEIGHTS, [candidates], 1) == list(FIRST_WEIGHTS)


def test_case_is_learnt_inside_sentences_and_copied_with_an_unknown_word():
    forms = casing.usual_forms([["The", "man", "saw", "Rome", "."], ["I", "saw", "the", "UN"]])
    words = ["the", "un", "saw", "mcbride", ".", '"', "man", "i", "saw"]
    found = casing.recased(words, forms, ["McBride"], capitals=True)
    assert " ".join(found) == 'The UN saw McBride . " Man I saw'


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Trained with *pro* before every source."""
    backend = PhraseBackend(Request("it", "phrase", form=Form(False, 0, ["*pro*"], "in_source")))
    folder = tmp_path_factory.mktemp("phrase")
    # If the full stop were in every pair too, no aligner could tell it from the mark.
    exclaimed = [(source[:-1] + "!", english[:-1] + "!") for source, english in TRAIN]
    text = toy_text(before_each_source="*pro* ", train=TRAIN + exclaimed)
    training = prepared(backend, folder, text)
    backend.train(training, CPU, print)
    return backend.translator(training.output, CPU, print)


def test_tuning_s_features_give_thot_s_own_scores_under_any_weights(marked):
    decoder, source = Decoder(marked.folder, LONGEST_JUMP), "*pro* vedo mele oggi ."
    weights = [-1.5, 1.4, 0.3, 0.05, 0.4, 2.0, 0.6, 0.0]
    at = _Progress(weights=[weights])
    _try_weights(decoder, [(source, "i see apples today .")], at)
    ours = [np.dot(features, weights) for features, _ in at.candidates[0].values()]
    (found,) = decoder.search(weights).translate_n_batch([source], len(ours))
    theirs = [own.score for own in found]
    assert len(ours) > 5
    # Thot adds a constant for each sentence.
    assert np.subtract(ours, ours[0]) == pytest.approx(np.subtract(theirs, theirs[0]), abs=0.01)


def test_a_mark_is_read_and_never_written(marked):
    source = Source("Vedo mele oggi.", empties=[Empty(0, "*pro*")])
    assert marked.translate([source], Search()) == ["I see apples today."]
    ((_, found),) = marked.attention([source], {0: "I see apples today."})
    assert found.owners[0] == "label"
    assert found.at(len("I see "))[found.owners.index(1)] > 0


def test_text_that_means_something_to_thot_and_an_overlong_line_are_only_text(marked):
    lines = ["Vedo a|||b <s> NULL ({ }) *Zoe*.", "Vedo mele oggi. " * 40]
    odd, long = marked.translate([Source(line, empties=()) for line in lines], Search())
    assert odd.count("|") == 3 and "NULL" in odd and "Zoe" in odd
    assert long.count("apples") == 40


def test_without_thot_it_says_what_to_install(marked, monkeypatch):
    monkeypatch.setattr("nsmt_assets.backends.phrase.process.find_spec", lambda name: None)
    with pytest.raises(NsmtError, match=r"pip install '\.\[thot\]'"):
        marked.translate([Source("Vedo")], Search())

"""The labels' tools, and the judge's training."""

import random
from dataclasses import replace

import pytest
import torch
from scipy.stats import pearsonr

from nsmt_assets.subjects.detection.learned import WEIGHTS
from nsmt_assets.subjects.judge.answers import Question
from nsmt_assets.subjects.judge.predicting import load_networks, predict
from nsmt_assets.subjects.judge.vectors import word_vectors
from training.judge import planting
from training.judge.agreement import Compared, Site, calibration, figures
from training.judge.examples import examples
from training.judge.fitting import Recipe, fit
from training.judge.network import Shape
from training.judge.weights import save_networks
from training.labels.answers import read_answers
from training.labels.corpora import WRITTEN, read_corpus
from training.labels.lines import Letter, Line
from training.labels.store import STORED, read_labels, write_labels

LINE = Line(
    number=12,
    document="d",
    source="Dije que antes es tarde, y dije que es así.",
    reference="I said it's late, and I said so.",
    outputs={"a": "Said it is late, and he said so."},
)


def test_answers_become_offsets_and_are_stored_without_text(tmp_path):
    answers = "12|dije|I|R I said#2|W he said\n12|Dije|I|R I said|M Said\n12|es|it|R it late|="
    (labels,) = read_answers(answers, [(LINE, ("a",))])
    assert [site.span for site in labels.sites] == [(0, 4), (15, 17), (27, 31)]
    assert [own.subject for own in labels.sites[2].renderings] == [(22, 23), (21, 23)]
    write_labels(tmp_path / "labels", [labels])
    assert read_labels(tmp_path / "labels") == [labels]
    assert "said" not in (tmp_path / "labels").read_text().lower()


@pytest.mark.parametrize(
    ("answers", "slip"),
    [
        ("", "Line 12 has no answer"),
        ("12|Dije|I|R I said", "needs 2 cells"),
        ("12|Dije|me|R I said|O", "Who is one or more"),
        ("12|Dije|I|R I said|W she said", "Output 1: .* has no word 'she'"),
        ("12|dijo|I|R I said|O", "The source has no 'dijo'"),
    ],
)
def test_a_slip_is_named(answers, slip):
    with pytest.raises(ValueError, match=slip):
        read_answers(answers, [(LINE, ("a",))])


@pytest.mark.parametrize("corpus", sorted(path.stem for path in WRITTEN.glob("*.txt")))
def test_stored_labels_still_fit_the_written_text(corpus):
    lines = {line.number: line for line in read_corpus(corpus, STORED)}
    labelled = [own for path in STORED.glob(f"{corpus}.*") for own in read_labels(path)]
    assert len(labelled) > 0.95 * len(lines)
    for labels in labelled:
        line = lines[labels.number]
        texts = [line.reference, *(line.outputs[name] for name in labels.systems)]
        for own, text in (p for s in labels.sites for p in zip(s.renderings, texts, strict=True)):
            start, end = own.subject or (0, len(text))
            assert (
                end <= len(text) and not (text[start - 1 : start] + text[end : end + 1]).isalpha()
            )


def test_a_planted_pronoun_is_wrong_just_where_it_cannot_be_meant():
    mark = planting.Mark(letters=frozenset({Letter.RESTORED}), subject=(6, 9), predicate=(14, 18))
    good, seen = planting.Marked("Today she has left.", (mark,)), set()
    for seed in range(60):
        changed = planting.swap_one(good, [("she", "he")], random.Random(seed))
        (own,) = changed.marks
        subject = changed.text[own.subject[0] :].split()[0]
        assert changed.text[own.predicate[0] :] == "left."
        assert own.letters == {"R" if subject in ("he", "she", "he/she", "she/he") else "W"}
        seen.add(changed.text)
    assert {"Today we have left.", "Today he has left."} <= seen


def test_agreement_is_the_correlation_of_the_two_labellings():
    draw = random.Random(3)
    first = [draw.random() < 0.3 for _ in range(200)]
    second = [own != (draw.random() < 0.2) for own in first]
    found = figures(
        Compared(
            line=replace(LINE, document=str(at)),
            outputs=1,
            labelled=[Site((0, 4), (ours,))],
            found=[Site((0, 4), (theirs,)), Site((27, 31), (False,))],
        )
        for at, (ours, theirs) in enumerate(zip(first, second, strict=True))
    )
    both = sum(map(min, first, second))
    assert found["agreement"].value == pytest.approx(pearsonr(first, second)[0])
    assert found["agreement"].low < found["agreement"].value < found["agreement"].high
    assert (found["real"].value, found["found"].value) == (both / sum(second), both / sum(first))
    assert found["sites"].value == pytest.approx(2 / 3)


def test_calibration_counts_each_output_once_by_its_likeliest_error():
    rows = [(True, [0.95, 0.2]), (False, [0.9]), (True, [1.0]), (False, [0.05]), (True, [])]
    found = calibration(
        Compared(
            line=replace(LINE, document=str(at)),
            outputs=1,
            labelled=[Site((0, 4), (is_faulty,))],
            found=[Site((0, 4), (own > 0.5,), (own,)) for own in probabilities],
        )
        for at, (is_faulty, probabilities) in enumerate(rows)
    )
    assert {name: (own.value, own.n) for name, own in found.items()} == {
        "real from 0.0": (0, 1),
        "real from 0.7": (2 / 3, 3),
    }


def test_a_network_learns_its_lines_and_a_stopped_run_ends_as_a_whole_one(tmp_path):
    labelled = read_labels(STORED / "it-short.01.jsonl")[:12]
    lines = read_corpus("it-short", STORED)
    found = [own.as_asked() for own in examples("it-short", lines, labelled, WEIGHTS)]
    vectors = word_vectors(text for own in found for text in own.texts)
    recipe = Recipe(epochs=25, rate=0.004, average=0.5, shape=Shape(dropout=0.05))
    whole, epochs = fit(found, vectors, recipe, tmp_path / "whole"), iter(range(22))
    with pytest.raises(StopIteration):
        fit(found, vectors, recipe, tmp_path / "stopped", lambda _: next(epochs))
    resumed = fit(found, vectors, recipe, tmp_path / "stopped")
    assert all(map(torch.equal, whole.parameters(), resumed.parameters()))

    save_networks([whole], tmp_path / "weights")
    pairs = [(own.scene, translation) for own in found for translation in own.translations]
    questions = [Question(scene, None, translation.text) for scene, translation in pairs]
    answers = predict(questions, load_networks(tmp_path / "weights"), vectors)
    right = [
        (answer.readings[at].fault > 0.5) != bool(target.letters & {"R", "P"})
        for (_, translation), answer in zip(pairs, answers, strict=True)
        for at, target in translation.targets.items()
    ]
    assert len(right) > 30 and sum(right) > 0.9 * len(right)

"""The shipped graphs against the torch networks that they were exported from."""

import numpy as np
import pytest
import torch

from nsmt_assets.parsing.encoder import ENCODER
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.analysis import Parsers
from nsmt_assets.subjects.detection import learned as detector
from nsmt_assets.subjects.detection import tagging
from nsmt_assets.subjects.detection.features import passage
from nsmt_assets.subjects.judge import batch, predicting
from nsmt_assets.subjects.judge import learned as judge
from nsmt_assets.subjects.judge.answers import Question
from nsmt_assets.subjects.judge.pointed import Translation
from nsmt_assets.subjects.judge.vectors import word_vectors
from nsmt_assets.subjects.languages.registry import rules_for
from training.detector.weights import load_trainable
from training.judge.layers import as_tensors
from training.judge.weights import load_networks

LINES = [
    ("Vengo", "I am coming.", "Coming"),
    ("Maria è stanca e vuole dormire, ma domani partiamo presto.", "Sleep", "He is tired."),
    ("Ha detto che non lo sapeva.", "She said that she did not know.", "They said we knew it all."),
]


def test_the_tagger_gives_the_probabilities_of_its_network(monkeypatch):
    monkeypatch.setattr("nsmt_assets.parsing.engines._GPU", "cpu")
    passages = [
        passage(sentence.words, "it", rules_for("it").readings, ENCODER.tokeniser())
        for sentence in Parser("it").parse([source for source, *_ in LINES])
    ]
    network = load_trainable(detector.WEIGHTS).eval()
    found = tagging._Tagger(detector.WEIGHTS, "float32").probabilities(passages)
    for read, own in zip(passages, found, strict=True):
        lower = torch.from_numpy(ENCODER.lower_states([tuple(read.subwords)])[0])
        with torch.no_grad():
            scores = network([read], [lower])
        wanted = {name: value.softmax(-1) for name, value in scores._asdict().items()}
        for name, value in (
            wanted | {"sites": scores.sites.exp(), "who": scores.who.sigmoid()}
        ).items():
            np.testing.assert_allclose(own[name], value, atol=1e-3)


@torch.no_grad()
def by_torch(network, question, vectors):
    """The outcomes, and the sites, as training reads them: in one batch with the reference."""
    texts = [*filter(None, [question.reference]), question.output]
    source, sites = network.sites(as_tensors(batch.sources([question.scene], vectors)))
    english, known = network.parse(as_tensors(batch.translations(texts, vectors))), source
    if question.reference:
        readings = network.read(sites, source, source, english, sites.scenes)
        sites = network.with_references(sites, readings, source, english, sites.scenes)
        known = english.words
    readings = network.read(sites, source, known, english, sites.scenes + len(texts) - 1)
    beliefs = torch.cat([sites.is_site[:, None], sites.who], -1).sigmoid()
    return torch.cat([readings.totals.exp(), beliefs], -1)


@pytest.mark.parametrize("with_references", [True, False])
def test_the_judge_gives_the_probabilities_of_its_networks(with_references, monkeypatch):
    for share in ("_DETECTOR_IN_SITE", "_DETECTOR_IN_WHO"):
        monkeypatch.setattr(predicting, share, 0)
    sources, *english = zip(*LINES, strict=True)
    analyses = Parsers(Parser("it"), Parser("en")).analyse(sources, documents=["a"] * len(LINES))
    references, outputs = (
        [Translation.of(s).text for s in Parser("en").parse(own)] for own in english
    )
    questions = [
        Question(analysis.scene, reference if with_references else None, output)
        for analysis, reference, output in zip(analyses, references, outputs, strict=True)
    ]
    vectors = word_vectors(text for question in questions for text in question.texts)
    answers = predicting.predict(questions, predicting.load_networks(judge.WEIGHTS), vectors)
    networks = load_networks(judge.WEIGHTS)
    for question, (beliefs, readings) in zip(questions, answers, strict=True):
        found = [(*r.outcomes, b.is_site, *b.who) for r, b in zip(readings, beliefs, strict=True)]
        wanted = torch.stack([by_torch(own, question, vectors) for own in networks]).mean(0)
        np.testing.assert_allclose(found, wanted, atol=2e-4)

"""A floor under the judge's accuracy, on the written documents that it did not learn from.

Their labels are model-labelled. Each language has up to 40 lines here, so the floors stand well
under the figures in docs/metrics.md.
"""

import pytest

from nsmt_assets.subjects.judge.scene import LEARNED
from training.judge.agreement import figures
from training.judge.evaluate import judged
from training.labels.corpora import read_corpus, with_context
from training.labels.lines import Part
from training.labels.store import STORED, read_labels


@pytest.mark.parametrize("language", LEARNED)
def test_the_judge_agrees_with_the_labels(language):
    corpus = f"{language}-everyday"
    lines = read_corpus(corpus, STORED)
    wanted = [line.number for line in lines if line.part is not Part.TRAIN][:40]
    stored = (own for path in STORED.glob(f"{corpus}.*") for own in read_labels(path))
    labels = {own.number: own for own in stored if own.number in wanted}
    found = figures(judged(language, with_context(lines, labels), labels, True, cache=False))
    assert found["agreement"].n >= 75
    assert found["sites"].value >= 0.75
    assert found["agreement"].value >= 0.55
    assert abs(found["gap"].value) <= 0.12

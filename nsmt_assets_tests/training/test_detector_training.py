"""The sentences and trees here are model-written."""

import io
import math
import random
import tarfile

import pytest
import torch

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.detection.sources import parse_source
from nsmt_assets.subjects.detection.tagging import tagged
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets_tests.studies import SHARED, needs_shared
from training.detector.augmenting import varied
from training.detector.evaluate import figures, measure
from training.detector.examples import ANYTHING, Example, Mark, one_of
from training.detector.fitting import fit, partial_loss
from training.detector.instances import instances
from training.detector.measures import Outcome
from training.detector.network import Network, Shape
from training.detector.sources.agreeing_pairs import project
from training.detector.sources.english import english_subjects
from training.detector.sources.keyaki import read_keyaki
from training.detector.weights import save_weights


def labelled(example):
    marks = sorted(example.marks, key=lambda mark: mark.span)
    return {example.text[slice(*mark.span)]: "/".join(sorted(mark.labels)) for mark in marks}


def test_a_partial_label_costs_the_chance_outside_it():
    scores = torch.tensor([[0.5, 0.3, 0.2]]).log()
    loss = partial_loss(scores, torch.tensor([[False, True, True]]))
    assert loss.item() == pytest.approx(-math.log(0.5))


def test_keyaki_s_empty_subjects_become_kinds(tmp_path):
    trees = """
    ( (IP-MAT (NP-SBJ *speaker*) (PP (IP-ADV (PP (NP (N 雨)) (P が)) (NP-SBJ *が*) (VB 降る))
      (P から)) (IP-ADV (VB 走っ) (P て)) (VB 帰る) (PU 。)) (ID 1))
    ( (IP-IMP (NP-SBJ *hearer*) (VB 座れ)) (ID 2))
    """.encode()
    with tarfile.open(tmp_path / "trees.tar", "w") as archive:
        member = tarfile.TarInfo("mine.psd")
        member.size = len(trees)
        archive.addfile(member, io.BytesIO(trees))
    first, second = read_keyaki(tmp_path / "trees.tar")
    assert labelled(first) == {"降る": "overt", "走っ": "shared", "帰る": "null"}
    assert labelled(second) == {"座れ": "imperative"}


@pytest.mark.parametrize(
    ("source", "english", "expected"),
    [
        ("Vendo la casa.", "I am selling the house.", {"Vendo": "null"}),
        ("Nosotros vivimos aquí.", "We live here.", {"vivimos": "overt"}),
        ("Abre la ventana.", "Open the window.", {"Abre": "imperative"}),
        ("Abre la ventana.", "She opens the window.", {"Abre": "null"}),
    ],
)
def test_the_english_side_decides_a_silver_label(source, english, expected):
    subjects = english_subjects(Parser("en").parse([english])[0])
    (sentence,) = parse_source([source], Parser("es"))
    assert labelled(project(sentence, subjects, rules_for("es"))) == expected


def test_marks_follow_their_verbs_through_every_variation():
    marks = [Mark((8, 14), one_of("overt"), 2, "Sing"), Mark((20, 26), one_of("null"), 1, "Sing")]
    example, draw = Example("¿Si, tú tienes eso, pierdo?", marks), random.Random(0)
    seen = {
        verb.lower() for _ in range(300) for verb in labelled(varied(example, example, "es", draw))
    }
    assert seen == {"tienes", "tenés", "pierdo"}


def test_cutting_a_subject_makes_its_clause_null():
    example = Example("他买了书", [Mark((1, 2), one_of("overt"), subject=(0, 1))])
    cut = example.without_subject((0, 1), (0, 1))
    assert (cut.text, labelled(cut)) == ("买了书", {"买": "null"})


def test_the_network_learns_kinds_from_trees_and_sites_from_our_labels(tmp_path):
    examples = [
        Example("Canto bien.", [Mark((0, 5), one_of("null"))]),
        Example("Ana canta.", [Mark((4, 9), one_of("overt"))]),
        Example("Bailamos hoy.", [Mark((0, 8), ANYTHING, who=("we",))]),
    ]
    sentences = parse_source([example.text for example in examples], Parser("es"))
    batch = instances(examples[:2], sentences[:2], "es")
    batch += instances(examples[2:], sentences[2:], "es", marks_sites=True)
    torch.manual_seed(0)
    network = Network(Shape())
    fit(network, [batch] * 50, tmp_path / "checkpoint")
    save_weights(network, tmp_path / "weights")
    found = tagged([sentence.words for sentence in sentences], "es", tmp_path / "weights")
    first, second, third = (max(tags, key=lambda tag: tag.probability) for tags in found)
    assert (first.word.text, first.kinds["null"] > 0.5) == ("Canto", True)
    assert (second.word.text, second.kinds["overt"] > 0.5) == ("canta", True)
    assert (third.word.lower, third.site > 0.5) == ("bailamos", True)
    assert [probability > 0.5 for probability in third.who] == [False, True, *[False] * 5]


def test_figures_of_worked_counts():
    pairs = [(True, True)] * 6 + [(True, False)] * 2 + [(False, True)] * 4
    found = figures(Outcome(str(at), *pair) for at, pair in enumerate(pairs))
    assert found[:4] == pytest.approx((8, 0.6, 0.75, 2 / 3))
    assert found.interval[0] < 2 / 3 < found.interval[1]


@needs_shared
@pytest.mark.parametrize(
    ("name", "floor"), [("treebanks/it.conllu.gz", 0.85), ("treebanks/el.conllu.gz", 0.88)]
)
def test_the_shipped_weights_on_held_out_trees(name, floor):
    assert measure(SHARED / "data", name).f1 >= floor

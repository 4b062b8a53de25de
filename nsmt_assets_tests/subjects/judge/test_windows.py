"""A sentence that is too long for the judge to read at once."""

import pickle

from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.subjects.detection.learned import LearnedDetector
from nsmt_assets.subjects.judge.answers import Question
from nsmt_assets.subjects.judge.scene import Role
from nsmt_assets.subjects.judge.scenes import scenes
from nsmt_assets.subjects.judge.windows import windows
from nsmt_assets.subjects.segments import segments_of


def scene_of(repeats):
    segments = segments_of(["vado a casa, " * repeats], Parser("it"), [None])
    clauses = LearnedDetector("it").clauses([segment.source for segment in segments])
    (scene,) = scenes(segments, clauses, "it")
    return scene


def test_a_scene_grows_in_line_with_its_sentence():
    short, long = (len(pickle.dumps(scene_of(repeats))) for repeats in (200, 800))
    assert long < 5 * short


def test_each_window_marks_its_verbs_where_they_stand():
    scene = scene_of(200)
    parts = [window.question.scene for window in windows(Question(scene))]
    assert len(parts) > 10
    assert sum(len(part.candidates) for part in parts) == len(scene.candidates) == 200
    for part in parts:
        words = [part.source.spelling[slice(*span)] for span in part.source.spans]
        for own in part.candidates:
            roles = own.roles_among(len(words))
            assert roles[own.word] == Role.VERB
            assert [role >= Role.OTHER_VERB for role in roles] == [w == "vado" for w in words]

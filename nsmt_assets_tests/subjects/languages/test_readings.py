"""Endings against the grammars' conjugation tables."""

import pytest

from nsmt_assets.subjects.languages.registry import rules_for


@pytest.mark.parametrize(
    ("language", "form", "expected"),
    [
        ("it", "ammiro", "1Sing"),
        ("it", "sono", "1Sing 3Plur"),
        ("it", "finirete", "2Plur"),
        ("it", "tavolo", ""),
        ("es", "comía", "1Sing 3Sing"),
        ("es", "querés", "2Sing"),
        ("es", "pensás", "2Sing"),
        ("es", "dormís", "2Plur 2Sing"),
        ("es", "sos", "2Sing"),
        ("es", "francés", ""),
        ("el", "γράφουμε", "1Plur"),
        ("el", "είναι", "3Plur 3Sing"),
        ("fi", "ettemme", "1Plur"),
        ("fi", "puhutko", "2Sing"),
    ],
)
def test_the_persons_that_a_form_states(language, form, expected):
    readings = rules_for(language).readings(form)
    stated = {f"{r.person}{r.number}" for r in readings if r.mood != "imperative"}
    assert stated == set(expected.split())

"""A parser that the study names: its files count, and it cannot hold a run for ever."""

import pytest

from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.store.ref import Ref

TESTED = {"test_sets": {"mine": {"it": {"starter": 3}}}, "systems": {"mt": {"command": "cat"}}}


def test_new_weights_in_its_folder_change_what_sites_and_scores_are_made_from(bench):
    def fingerprints():
        planner = bench.planner()
        return [planner.fingerprint(Ref(key, "it")) for key in ("sites", "mt/sentence_scores")]

    bench.write("mine/meta.json", '{"lang": "en", "name": "mine", "version": "1"}')
    bench.write("mine/parser/model", "first")
    bench.study(**TESTED, parsers={"en": "mine"})
    first = fingerprints()
    bench.write("mine/parser/model", "second")
    assert all(now != then for now, then in zip(fingerprints(), first, strict=True))
    bench.write("mine/parser/model", "first")
    assert fingerprints() == first


def test_its_command_is_stopped_at_the_study_s_time_limit(bench):
    bench.study(**TESTED, parsers={"it": {"command": "sleep 600", "max_minutes": 0.005}})
    with pytest.raises(NsmtError, match="time limit"):
        bench.build("sites")
    assert bench.state("sites", "it") == "failed"

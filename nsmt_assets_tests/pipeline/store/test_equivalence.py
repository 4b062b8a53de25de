"""A held-out set retrains nothing, any other change does, and no new model sees held-out data."""

import random

import pytest

from nsmt_assets import NsmtError
from nsmt_assets.pipeline.store.graph import Asset, Graph, Recipe
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.selection import Filters, requested
from nsmt_assets.pipeline.store.store import materialise

CORPUS, TESTS, SPLIT, DATA = map(Ref, ["corpus", "tests", "split", "data"])


class Letters:
    """Each step holds a set of letters. The split is the corpus less the tests."""

    def __init__(self, folder):
        self.folder, self.models, self.trained, self.fault = folder, [Ref("model0")], [], None
        self.write(corpus="abcdef", tests="a")
        self.run()

    def write(self, **texts):
        for name, text in texts.items():
            (self.folder / name).write_text(text)

    def build(self, job):
        read = {name: set((own.folder / "out").read_text()) for name, own in job.inputs.items()}
        letters = read["in"] if read else set((self.folder / job.ref.asset).read_text())
        (job.folder / "out").write_text("".join(sorted(letters - read.get("tests", set()))))
        if job.ref in self.models:
            self.trained.append(job.ref)
            if self.fault:
                self.fault(job)

    @property
    def planner(self):
        def asset(ref, recipe, **flags):
            return Asset(ref.asset, "", "g", "python", lambda ref: recipe, **flags)

        given = [Recipe(self.build, files={"f": self.folder / r.asset}) for r in (CORPUS, TESTS)]
        split = Recipe(self.build, {"in": CORPUS, "tests": TESTS}, excused=["tests"])
        assets = [
            *map(asset, (CORPUS, TESTS), given),
            asset(SPLIT, split, prepares=True),
            asset(DATA, Recipe(self.build, {"in": SPLIT}), prepares=True, on_demand=True),
            *(asset(ref, Recipe(self.build, {"in": DATA}), trains=True) for ref in self.models),
        ]
        return Planner(Graph(assets), self.folder / "home")

    def materialise(self, ref, force=False):
        materialise(self.planner.graph, self.planner.root, ref, "run", print, force=force)

    def run(self, *assets, force=False):
        self.trained.clear()
        left, forced = requested(self.planner, Filters(assets=assets), force)
        while pending := self.planner.pending(left, forced):
            self.materialise(pending[0], pending[0] in forced)
            left.remove(pending[0])

    def output(self, ref):
        return set((self.planner.built(ref).folder / "out").read_text())


@pytest.mark.parametrize("seed", range(8))
def test_whatever_is_edited_only_the_corpus_retrains_and_no_training_sees_a_test(tmp_path, seed):
    study, draw = Letters(tmp_path), random.Random(seed)
    corpus, tests, trained_on = "abcdef", "a", {Ref("model0"): "abcdef"}
    for _ in range(14):
        forced = []
        for step in draw.sample(["tests", "corpus", "model", "part", "force"], 2):
            if step == "tests":
                tests = "".join(draw.sample("abcdxy", 2))
            elif step == "corpus":
                corpus = draw.choice(["abcdef", "abcdeg"])
            elif step == "model" and len(study.models) < 3:
                study.models.append(Ref(f"model{len(study.models)}"))
            study.write(corpus=corpus, tests=tests)
            if step == "part":
                study.run(draw.choice(["tests", "split", "data"]))
            elif step == "force":
                forced = [draw.choice(study.models)]
        due = {ref for ref in study.models if trained_on.get(ref) != corpus}
        study.run(*(ref.asset for ref in forced), force=bool(forced))
        trained = set(study.trained)
        study.run()
        assert trained | set(study.trained) == due | set(forced)
        for ref in due | set(forced):
            trained_on[ref] = corpus
            assert study.output(ref) == set(corpus) - set(tests)
        planner = study.planner
        assert {planner.status(ref).state for ref in planner.graph.recipes} == {"fresh"}


def test_a_new_test_set_shows_no_model_as_stale_and_prepares_no_data_until_one_is_trained(tmp_path):
    study = Letters(tmp_path)
    study.write(tests="ab")
    assert study.planner.pending(study.planner.graph.recipes) == [TESTS, SPLIT]
    assert study.planner.status(study.models[0]).state == "fresh"
    study.run()
    assert ("b" in study.output(SPLIT), "b" in study.output(DATA)) == (False, True)
    study.models.append(Ref("model1"))
    assert study.planner.status(DATA).state == "stale"


@pytest.mark.parametrize("built", [[TESTS], [TESTS, SPLIT]])
def test_a_model_on_its_own_is_not_trained_on_data_from_before_a_test_set(tmp_path, built):
    study = Letters(tmp_path)
    study.write(tests="ab")
    for ref in built:
        study.materialise(ref)
    with pytest.raises(NsmtError, match="before the held-out sets last changed"):
        study.materialise(study.models[0], force=True)


def test_an_edit_during_one_training_fails_no_later_one_and_retrains_neither(tmp_path):
    study = Letters(tmp_path)
    study.models += [Ref("model1"), Ref("model2")]
    study.fault = lambda job: study.write(tests="ab")
    study.write(tests="c")
    study.run()
    assert study.trained == study.models[1:]
    study.run()
    assert not study.trained


def test_a_stopped_training_does_not_resume_from_data_that_a_test_set_has_since_lost(tmp_path):
    def stop(job):
        resumed.append((job.scratch / "state").exists())
        (job.scratch / "state").touch()
        raise KeyboardInterrupt

    study, resumed = Letters(tmp_path), []
    study.models.append(Ref("model1"))
    study.fault = stop
    for tests in ("a", "ax", "ab"):
        study.write(tests=tests)
        with pytest.raises(KeyboardInterrupt):
            study.run()
    assert resumed == [False, True, False]

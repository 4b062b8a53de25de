"""A study built without Dagster, for tests of what is built and what goes stale."""

import polars as pl
import yaml

from nsmt_assets.pipeline.assets.graph import study_graph
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.store.store import materialise
from nsmt_assets.pipeline.study.load import load_study


class Bench:
    def __init__(self, folder, monkeypatch):
        self.folder, self.file = folder, folder / "study.yaml"
        monkeypatch.setenv("NSMT_HOME", str(folder / "home"))

    def write(self, name, *lines):
        (self.folder / name).parent.mkdir(exist_ok=True, parents=True)
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))

    def study(self, **keys):
        given = {"name": "small", "compute": {"threads": 1}, **keys}
        self.file.write_text(yaml.safe_dump(given, sort_keys=False))

    def planner(self):
        plan = load_study(str(self.file))
        return Planner(study_graph(plan), plan.folder)

    def build(self, *keys):
        """The assets whose keys end so, and what they need. Gives the keys that took work."""
        planner = self.planner()
        graph = planner.graph
        wanted = [ref for ref in graph.recipes if ref.asset.endswith(keys)]
        needed = {step for ref in wanted for step in (ref, *graph.needs(ref))}
        return {
            ref.asset
            for ref in graph.recipes
            if ref in needed and materialise(graph, planner.root, ref, "run", lambda line: None)[1]
        }

    def state(self, *ref):
        return self.planner().status(Ref(*ref)).state

    def built(self, *ref):
        return self.planner().built(Ref(*ref))

    def scores(self, name, *partition):
        """By test set, metric and slice."""
        built = self.built(f"{name}/metrics", *partition)
        rows = pl.concat([built.table("scores"), built.table("score_details")], how="diagonal")
        found = rows.select("test_set", "metric", "slice", "value").rows()
        return {tuple(filter(None, row[:3])): row[3] for row in found}

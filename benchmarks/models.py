"""The settings and the trained weights that several benchmarks use."""

import os
import sys
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from benchmarks.places import OUT, ROOT, data
from benchmarks.timing import seconds_of
from nsmt_assets.backends import subprocesses
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.fairseq import overlay
from nsmt_assets.backends.native.config import ModelConfig, TrainConfig
from nsmt_assets.backends.native.engine import TrainingJob
from nsmt_assets.backends.native.vocabulary import Vocabulary
from nsmt_assets.pipeline.assets.graph import study_graph
from nsmt_assets.pipeline.store.job import Built
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.load import load_study
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.pipeline.study.schema import Study

CPU = Device("cpu", 2)


def apart(function: str, *arguments: Any) -> Any:
    """In a fresh process, which can import fairseq."""
    return subprocesses.call(
        f"benchmarks.{function}", arguments, print, [overlay.environment(print)]
    )


@cache
def fairseq_study() -> StudyPlan:
    settings = yaml.safe_load((ROOT / "benchmarks/fairseq.yaml").read_text())
    settings["corpora"]["es"]["path"] = str(data("tatoeba/es-en.tsv.gz"))
    OUT.mkdir(exist_ok=True)
    (OUT / "fairseq.yaml").write_text(yaml.safe_dump(settings))
    os.environ["NSMT_HOME"] = str(OUT / "home")
    return load_study(str(OUT / "fairseq.yaml"))


def built(asset: str, architecture: str | None = None) -> Built:
    """A partition of that study, made on first use."""
    plan, ref = fairseq_study(), Ref(asset, "es", architecture)
    if Planner(study_graph(plan), plan.folder).status(ref).state != "fresh":
        print(f"building {ref} (once)", flush=True)
        only = ["--architecture", architecture] if architecture else []
        seconds_of([sys.executable, "-m", "nsmt_assets", "run", plan.path, "--asset", asset, *only])
    found = Planner(study_graph(plan), plan.folder).built(ref)
    assert found
    return found


def preset(size: str) -> StudyPlan:
    study = {"name": "bench", "corpora": {"es": {"starter": 1}}, "size": size}
    return StudyPlan(Study.model_validate(study), OUT)


def job_of(plan: StudyPlan, architecture: str, numbered: Path) -> TrainingJob:
    """A job that is never saved."""
    backend = plan.backend("baseline", "es", architecture)
    model, training = backend.model, backend.training
    vocabulary = Vocabulary.load(numbered / "codec")
    config = ModelConfig(architecture, len(vocabulary.symbols), vocabulary.target_size, **model)
    return TrainingJob(config, TrainConfig(1, **training), numbered, OUT / "none", OUT / "none")

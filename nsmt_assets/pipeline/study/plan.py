"""A study with its defaults and overrides worked out."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from nsmt_assets import locations
from nsmt_assets.backends.native.models.architectures import ARCHITECTURES
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.pipeline.study.experiment import Decoding, Overrides, Recovery
from nsmt_assets.pipeline.study.schema import ParserChoice, Study
from nsmt_assets.subjects.analysis import Parsers

DRAWN_TEST_SETS = ("general", "null_subject", "gender", "shared_null_subject")


@cache
def _sizes() -> dict[str, Any]:
    return yaml.safe_load((locations.BUNDLED / "sizes.yaml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class StudyPlan:
    study: Study
    path: Path

    @property
    def folder(self) -> Path:
        return locations.home() / self.study.name

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(self.study.corpora)

    @property
    def reviews(self) -> Path:
        return self.study.reviews or self.folder / "reviews"

    @property
    def processes(self) -> int:
        """How many share each batch of a training. A Slurm job has one for each of its GPUs."""
        slurm = self.study.slurm
        return (slurm and slurm.gpus) or self.study.compute.processes

    @property
    def recovery(self) -> Recovery:
        return self.study.recovery or Recovery()

    def trains_on_projected(self, experiment: str, language: str) -> bool:
        """Where a language has a treebank, its recovery models label the training data too."""
        usual = "recovered" if language in self.recovery.treebanks else "projected"
        return (self.study.experiments[experiment].training_labels or usual) == "projected"

    def direction(self, name: str, language: str) -> str:
        """Of an experiment or an outside system, such as it-en."""
        experiment = self.study.experiments.get(name)
        return f"en-{language}" if experiment and experiment.from_english else f"{language}-en"

    def _inherited(self, experiment: str | None, key: str, default: Any) -> Any:
        own = getattr(self.study.experiments[experiment], key) if experiment else None
        return own or getattr(self.study, key) or default

    def languages_of(self, name: str) -> tuple[str, ...]:
        """Of an experiment or an outside system, in the corpora's order."""
        system = self.study.systems.get(name)
        chosen = (
            (system.languages or system.outputs)
            if system
            else self.study.experiments[name].languages
        )
        covered = (system.outputs if system else None) or self.languages
        return tuple(
            code for code in self.languages if code in (chosen or covered) and code in covered
        )

    def architectures_of(self, experiment: str) -> tuple[str, ...]:
        chosen = self._inherited(experiment, "architectures", ARCHITECTURES)
        return tuple(name for name in ARCHITECTURES if name in chosen)

    def seeds_of(self, experiment: str) -> list[int]:
        return sorted(self._inherited(experiment, "seeds", [1]))

    def size_of(self, experiment: str | None) -> str:
        return self._inherited(experiment, "size", "tiny")

    def engine_of(self, experiment: str) -> str:
        return self._inherited(experiment, "engine", "torch")

    def decoding_of(self, experiment: str) -> Decoding:
        own = self.study.experiments[experiment].decoding.model_dump(exclude_unset=True)
        return self.study.decoding.model_copy(update=own)

    def segmentation(self, experiment: str | None, language: str) -> tuple[str, int]:
        """The method and the number of merges or morphs. Without an experiment, the shared one."""
        own = self.study.experiments[experiment].segmentation if experiment else None
        method = own or self.study.corpora[language].segmentation or self.study.segmentation
        preset = _sizes()[self.size_of(experiment)]["vocabulary_size"]
        return method or "bpe", self._inherited(experiment, "vocabulary_size", preset)

    def recipe(
        self, experiment: str, language: str, architecture: str
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """The model's and the training's settings. A later layer overrides an earlier one."""
        size = _sizes()[self.size_of(experiment)]
        preset = size[ARCHITECTURES[architecture].family]
        model, training = dict(preset["model"]), size["training"] | preset.get("training", {})
        for settings in (self.study, self.study.experiments[experiment]):
            by_architecture = settings.per_architecture.get(architecture, Overrides())
            for layer in (
                settings,
                by_architecture,
                settings.per_language.get(language, Overrides()),
            ):
                given = layer.model.model_dump(exclude_none=True)
                # An LSTM has no heads, so setting them must not retrain it.
                model |= {key: value for key, value in given.items() if key in model}
                for key, value in layer.training.model_dump(exclude_unset=True).items():
                    if value is not None or key.startswith("max_"):
                        training[key] = value
        own = self.study.experiments[experiment]
        if own.reconstruct:
            model["reconstruct"] = own.reconstruct.states
            training["reconstruction_weight"] = own.reconstruct.weight
        model |= {"second_encoder": True} if own.second_encoder else {}
        return model, {key: value for key, value in training.items() if value is not None}

    def drawn_test_sets(self) -> list[str]:
        return [name for name in DRAWN_TEST_SETS if getattr(self.study.splits, name)]

    def test_sets(self, language: str) -> list[str]:
        own = [name for name, texts in self.study.test_sets.items() if language in texts]
        return [*self.drawn_test_sets(), *own]

    def is_synthetic(self, language: str, test_set: str | None = None) -> bool:
        own = self.study.test_sets.get(test_set or "", {}).get(language)
        return bool(self.study.corpora[language].starter or (own and own.starter))

    def parsers(self, language: str) -> Parsers:
        return Parsers(self._parser(language), self._parser("en"))

    def _parser(self, language: str) -> Parser:
        choice = self.study.parsers.get(language, ParserChoice())
        return Parser(language, choice.pipeline and self.beside(choice.pipeline), choice.command)

    def beside(self, name: str) -> str:
        """The folder of that name beside the study's file, or else the name as it is."""
        folder = self.path.parent / name
        return str(folder) if folder.is_dir() else name

"""A study with its defaults and overrides worked out."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nsmt_assets import locations
from nsmt_assets.backends import registry
from nsmt_assets.backends.backend import Backend, Search
from nsmt_assets.backends.trainable import Request, Trainable
from nsmt_assets.parsing.parsers import Parser
from nsmt_assets.pipeline.study.experiment import Decoding, Experiment, Overrides, Recovery
from nsmt_assets.pipeline.study.schema import ParserChoice, Study
from nsmt_assets.pipeline.study.texts import TestText
from nsmt_assets.subjects.analysis import Parsers

_DRAWN_BY_DOCUMENT = ("general", "null_subject", "gender")
"""The sets that `splits.documents` makes of whole documents."""
DRAWN_TEST_SETS = (*_DRAWN_BY_DOCUMENT, "shared_null_subject")


@dataclass(frozen=True)
class StudyPlan:
    study: Study
    path: Path

    @property
    def folder(self) -> Path:
        return locations.home() / self.study.name

    @property
    def languages(self) -> tuple[str, ...]:
        """Those of the corpora, then those that have only test sets."""
        tested = (code for texts in self.study.test_sets.values() for code in texts)
        return tuple(dict.fromkeys([*self.study.corpora, *tested]))

    @property
    def corpus_languages(self) -> tuple[str, ...]:
        return tuple(self.study.corpora)

    @property
    def into_english(self) -> list[str]:
        """The experiments and outside systems that have dropped subjects to restore."""
        experiments = self.study.experiments.items()
        return [*(name for name, own in experiments if not own.from_english), *self.study.systems]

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
        covered = (system.outputs or self.languages) if system else self.corpus_languages
        return tuple(
            code for code in self.languages if code in (chosen or covered) and code in covered
        )

    def architectures_of(self, experiment: str) -> tuple[str, ...]:
        chosen = self._inherited(experiment, "architectures", registry.DEFAULT_ARCHITECTURES)
        return tuple(name for name in registry.architectures() if name in chosen)

    def seeds_of(self, experiment: str) -> list[int]:
        return sorted(self._inherited(experiment, "seeds", [1]))

    def size_of(self, experiment: str | None) -> str:
        return self._inherited(experiment, "size", "tiny")

    def decoding_of(self, experiment: str) -> Decoding:
        own = self.study.experiments[experiment].decoding.model_dump(exclude_unset=True)
        return self.study.decoding.model_copy(update=own)

    def search_of(self, experiment: str) -> Search:
        decoding = self.decoding_of(experiment)
        beam = self.study.experiments[experiment].reread or decoding.beam
        return Search(beam, decoding.length_penalty)

    def segmentation(self, experiment: str | None, language: str) -> tuple[str, int] | None:
        """The method and the number of merges or morphs. Without an experiment, the shared one.

        None if the experiment's backends all have their own.
        """
        names = self.architectures_of(experiment) if experiment else registry.DEFAULT_ARCHITECTURES
        wanted = (self.backend(experiment, language, name).segmentation for name in names)
        return next(filter(None, wanted), None)

    def backend(self, experiment: str | None, language: str, architecture: str) -> Trainable:
        """Without an experiment, as the study's own settings have it."""
        own = self.study.experiments[experiment] if experiment else Experiment()
        model, training = dict[str, Any](), dict[str, Any]()
        # A later layer overrides an earlier one.
        for settings in (self.study, own):
            for layer in (
                settings,
                settings.per_architecture.get(architecture, Overrides()),
                settings.per_language.get(language, Overrides()),
            ):
                model |= layer.model.model_dump(exclude_none=True)
                for key, value in layer.training.model_dump(exclude_unset=True).items():
                    if value is not None or key.startswith("max_"):
                        training[key] = value
        method = own.segmentation or self.study.corpora[language].segmentation
        request = Request(
            language,
            architecture,
            self._inherited(experiment, "engine", registry.ENGINES[0]),
            self.size_of(experiment),
            model,
            training,
            method or self.study.segmentation or "bpe",
            self._inherited(experiment, "vocabulary_size", None),
            own.form,
            (own.reconstruct.states, own.reconstruct.weight) if own.reconstruct else None,
            bool(own.start_from),
            self.processes,
            self.decoding_of(experiment).engine if experiment else None,
            folder=self.path.parent,
        )
        blocks = {
            name: getattr(self.study, name).model_dump(exclude_unset=True)
            | getattr(own, name).model_dump(exclude_unset=True)
            for name in registry.option_blocks()
        }
        return registry.trainable(request, blocks)

    def backends_of(self, experiment: str) -> Iterator[Trainable]:
        for language in self.languages_of(experiment):
            for architecture in self.architectures_of(experiment):
                yield self.backend(experiment, language, architecture)

    def outside_backend(self, name: str, language: str) -> Backend:
        system = self.study.systems[name]
        return registry.outside(
            language,
            self.path.parent,
            outputs=system.outputs_in(language, self.study.test_sets),
            context=system.lines_before,
            **system.model_dump(exclude={"outputs", "languages", "date", "context", "annotate"}),
        )

    def backends(self) -> Iterator[Backend]:
        """Of every experiment and outside system."""
        for name in self.study.experiments:
            yield from self.backends_of(name)
        for name in self.study.systems:
            yield from (self.outside_backend(name, code) for code in self.languages_of(name))

    def drawn_test_sets(self, language: str | None = None) -> list[str]:
        if language and language not in self.study.corpora:
            return []
        return [name for name in DRAWN_TEST_SETS if getattr(self.study.splits, name)]

    def scattered_test_sets(self, language: str) -> list[str]:
        """The drawn sets whose lines do not follow each other in their documents."""
        whole = _DRAWN_BY_DOCUMENT if self.study.splits.documents else ()
        return [name for name in self.drawn_test_sets(language) if name not in whole]

    def own_test_sets(self, language: str) -> dict[str, TestText]:
        return {
            name: own[language] for name, own in self.study.test_sets.items() if language in own
        }

    def own_validation_set(self, language: str) -> TestText | None:
        return self.own_test_sets(language).get(self.study.splits.validate_on or "")

    def test_sets(self, language: str) -> list[str]:
        return [*self.drawn_test_sets(language), *self.own_test_sets(language)]

    def is_synthetic(self, language: str, test_set: str | None = None) -> bool:
        own, corpus = self.own_test_sets(language), self.study.corpora.get(language)
        if test_set in own and own[test_set].starter:
            return True
        if corpus:
            return bool(corpus.starter)
        return not test_set and all(text.starter for text in own.values())

    def parsers(self, language: str) -> Parsers:
        return Parsers(self._parser(language), self._parser("en"))

    def _parser(self, language: str) -> Parser:
        choice = self.study.parsers.get(language, ParserChoice())
        pipeline = choice.pipeline and self.beside(choice.pipeline)
        return Parser(language, pipeline, choice.command, self.path.parent, choice.max_minutes)

    def beside(self, name: str) -> str:
        """The folder of that name beside the study's file, or else the name as it is."""
        folder = self.path.parent / name
        return str(folder) if folder.is_dir() else name

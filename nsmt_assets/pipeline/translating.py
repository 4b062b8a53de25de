"""Translating a user's text with one of a study's checkpoints."""

import os
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from nsmt_assets.api.annotating import documents_by_blank_lines
from nsmt_assets.api.arguments import lines_of
from nsmt_assets.backends.backend import Search, Source, Translator
from nsmt_assets.errors import NsmtError
from nsmt_assets.pipeline.assets.annotation import annotator_of
from nsmt_assets.pipeline.assets.checkpoints import checkpoint_key, prefix
from nsmt_assets.pipeline.launch.devices import free_device
from nsmt_assets.pipeline.opening import choose, open_study, require
from nsmt_assets.pipeline.store.planner import Planner
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.experiment import Experiment
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.progress import Report
from nsmt_assets.recovery.choosing import reread
from nsmt_assets.recovery.empties import Empty
from nsmt_assets.recovery.methods import needs_models
from nsmt_assets.subjects.placeholders import resolve_placeholders
from nsmt_assets.text.languages import as_code
from nsmt_assets.text.moses import is_tokenised
from nsmt_assets.text.scripts import UNSPACED
from nsmt_assets.text.sentence_ends import sentences_in
from nsmt_assets.text.spacing import detokenise

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_PRONOUNS = ("he/she", "he", "she", "they", "both", "context")
_WIDEST_BEAM = 100


@dataclass(frozen=True, kw_only=True)
class Model:
    """One checkpoint of a study."""

    plan: StudyPlan
    planner: Planner
    experiment: str
    language: str
    architecture: str
    seed: int
    report: Report

    @classmethod
    def of(
        cls,
        study: str,
        language: str | None,
        architecture: str | None,
        experiment: str | None,
        seed: int | str | None,
        report: Report,
    ) -> "Model":
        """What is left out is the baseline, the Transformer, the first seed, or the only one."""
        plan, planner = open_study(study)
        name = choose("experiment", experiment, list(plan.study.experiments), "baseline")
        code = choose("language", language and as_code(language), plan.languages_of(name))
        kind = choose("architecture", architecture, plan.architectures_of(name), "transformer")
        seeds = list(map(str, plan.seeds_of(name)))
        number = int(choose("seed", None if seed is None else str(seed), seeds, seeds[0]))
        if plan.study.experiments[name].oracle:
            raise NsmtError(f"{name} needs reference translations. Choose another experiment.")
        return cls(
            plan=plan,
            planner=planner,
            experiment=name,
            language=code,
            architecture=kind,
            seed=number,
            report=report,
        )

    @property
    def settings(self) -> Experiment:
        return self.plan.study.experiments[self.experiment]

    @property
    def direction(self) -> tuple[str, str]:
        """The language that it reads, and the one that it writes."""
        return ("en", self.language) if self.settings.from_english else (self.language, "en")

    def _ref(self, asset: str) -> Ref:
        return Ref(asset, self.language, self.architecture)

    def translator(self, engine: str | None = None) -> Translator:
        plan = self.plan
        key = checkpoint_key(plan, self.experiment, self.seed)
        checkpoint = require(self.planner, self._ref(key), self.report)
        backend = plan.backend(self.experiment, self.language, self.architecture)
        if engine:
            backend = replace(backend, request=replace(backend.request, decoder=engine))
        found = backend.translator(checkpoint.folder, free_device(plan.study.compute), self.report)
        if plan.is_synthetic(self.language):
            self.report(
                "This model was trained on synthetic data, and knows only the starter grammar's "
                "words."
            )
        return found

    def search(self, beam: int | None = None) -> Search:
        search, weight = self.plan.search_of(self.experiment), 0.0
        if self.settings.tunes_reranking:
            tuned = self._ref(f"{prefix(self.experiment, self.seed)}/translations")
            weight = require(self.planner, tuned, self.report).manifest.facts["rerank_weight"]
        return replace(search, beam=beam or search.beam, rerank_weight=weight)

    def _sources(self, texts: list[str]) -> list[Source]:
        labels: list[list[Empty]] = [[] for _ in texts]
        if self.settings.reads_labels:
            models = None
            if needs_models(self.settings.recover):
                models = require(self.planner, Ref("recovery_models", self.language), self.report)
            annotator = annotator_of(self.plan, self.experiment, self.language, models)
            labels = annotator.annotate(texts, documents_by_blank_lines(texts), report=self.report)
        return [
            Source(text, "text" if text.strip() else None, found)
            for text, found in zip(texts, labels, strict=True)
        ]

    def translate(
        self, lines: Sequence[str], engine: str | None, beam: int | None, pronoun: str | None
    ) -> list[str]:
        """A blank line ends a document. The two variants of `both` are separated by a tab."""
        translator, (read, written) = self.translator(engine), self.direction
        if pronoun and not translator.form.placeholders:
            raise NsmtError("--pronoun needs an experiment that has `placeholder: true`.")
        if is_tokenised(lines):
            lines = [detokenise(line.split(), read) for line in lines]
        # A model that learnt from single sentences drops all but one of several.
        by_line = [sentences_in(_INVISIBLE.sub("", line), read) for line in lines]
        texts = [text for own in by_line for text in own]
        sources, search = self._sources(texts), self.search(beam)
        parsers = self.plan.parsers(self.language)
        if self.settings.reread:
            options, documents = translator.candidates(sources, search), [s.doc for s in sources]
            outputs = reread(texts, documents, options, parsers, self.report)
        else:
            outputs = translator.translate(sources, search)
        variants = [outputs]
        if translator.form.placeholders:
            choices = ["he", "she"] if pronoun == "both" else [pronoun or "he/she"]
            variants = [resolve_placeholders(texts, outputs, own, parsers) for own in choices]
        gap, ends = "" if written in UNSPACED else " ", accumulate(map(len, by_line), initial=0)
        return [
            "\t".join(dict.fromkeys(gap.join(own[start:end]) for own in variants))
            for start, end in pairwise(ends)
        ]


def _warn(message: str) -> None:
    """Python's caller is told of warnings, and not of progress."""
    if message.startswith(("Warning: ", "This model")):
        warnings.warn(message.removeprefix("Warning: "), stacklevel=2)


def translate(
    sources: Sequence[str],
    study: str | os.PathLike[str],
    language: str | None = None,
    *,
    architecture: str | None = None,
    experiment: str | None = None,
    seed: int | None = None,
    beam: int | None = None,
    pronoun: str | None = None,
) -> list[str]:
    """Translate with a checkpoint of a study that has run, as `nsmt translate` does.

    `study` is its file or a bundled name. By default the checkpoint is the baseline's Transformer,
    with its first seed. Gives one translation for each source. A stale checkpoint gives a warning.
    """
    lines = lines_of("sources", sources)
    if beam is not None and not (isinstance(beam, int) and 1 <= beam <= _WIDEST_BEAM):
        raise NsmtError(f"`beam` must be a whole number from 1 to {_WIDEST_BEAM}.")
    if pronoun:
        choose("pronoun", pronoun, _PRONOUNS)
    model = Model.of(os.fspath(study), language, architecture, experiment, seed, _warn)
    return model.translate(lines, None, beam, pronoun)

"""The attention at each restored subject, and the check of it by intervention."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from nsmt_assets.backends.native.attention import at_subject, attention_maps, parts_of
from nsmt_assets.backends.native.models.architectures import ARCHITECTURES
from nsmt_assets.backends.native.translator import Source, Translator
from nsmt_assets.metrics.resampling import share_intervals, units_of
from nsmt_assets.pipeline.assets.checkpoints import checkpoint_key, prefix
from nsmt_assets.pipeline.launch.devices import free_device
from nsmt_assets.pipeline.launch.tasks import sources_in
from nsmt_assets.pipeline.store.graph import Asset, Recipe, Ref
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results.schema import frame
from nsmt_assets.starter import generate
from nsmt_assets.subjects.cues import cue_words
from nsmt_assets.subjects.detection.sources import find_clauses
from nsmt_assets.subjects.english import english_clauses
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.text.languages import STARTER_LANGUAGES

_MAPS_A_VERDICT, _LONGEST_MAP, _MINIMAL_PAIRS = 2, 24, 200
_Row = dict[str, Any]


def _sites(plan: StudyPlan, job: Job, translator: Translator) -> Iterator[tuple[_Row, _Row | None]]:
    """Each site that has a subject in the output, and for a few of them the whole map."""
    sources = job.inputs["sources"].table("sources")
    sites = (
        job.inputs["scores"]
        .table("verdicts")
        .drop_nulls("subject_start")
        .join(sources.select("test_set", "line").with_row_index("row"), on=["test_set", "line"])
    )
    by_row = {
        rows["row"][0]: rows.to_dicts()
        for rows in sites.sort("row", "verb_start").partition_by("row")
    }
    third = [rows[0]["source"] for rows in by_row.values() if any(s["person"] == 3 for s in rows)]
    parsed = dict(zip(third, find_clauses(third, plan.parsers(job.language).source), strict=True))
    outputs = {row: rows[0]["output"] for row, rows in by_row.items()}
    codec, rules, drawn = translator.codec, rules_for(job.language), Counter[str]()
    for row, found in sorted(
        attention_maps(translator, sources_in(sources), outputs), key=lambda pair: pair[0]
    ):
        for site in by_row[row]:
            text, verb = site["source"], (site["verb_start"], site["verb_end"])
            cues = cue_words(parsed[text], verb[0], rules) if site["person"] == 3 else []
            weights = at_subject(found, codec, site["output"], site["subject_start"])
            parts = parts_of(found, codec, text, verb, [word.start for word in cues])
            shares = {name: float(weights[own].sum()) for name, own in parts.items() if own}
            even = {
                f"{name}_if_even": len(own) / len(weights) for name, own in parts.items() if own
            }
            stored = {
                "symbols": json.dumps(found.source, ensure_ascii=False),
                "weights": _rounded(weights),
            }
            whole = None
            if (
                site["test_set"] == "null_subject"
                and drawn[site["verdict"]] < _MAPS_A_VERDICT
                and 6 <= len(weights) <= _LONGEST_MAP
            ):
                drawn[site["verdict"]] += 1
                whole = (
                    site
                    | stored
                    | {
                        "output_symbols": json.dumps(found.output),
                        "weights": _rounded(found.weights),
                    }
                )
            yield site | shares | even | stored, whole


def _rounded(weights: np.ndarray) -> str:
    return json.dumps(weights.astype(float).round(3).tolist())


def _interventions(plan: StudyPlan, name: str, job: Job, translator: Translator) -> _Row:
    """Of sentences that differ only in the verb's person: how often the English pronoun follows."""
    pairs, decoding = generate.minimal_pairs(job.language, _MINIMAL_PAIRS), plan.decoding_of(name)
    texts = [Source(text) for pair in pairs for text, _ in pair]
    outputs = translator.translate(texts, decoding.beam, decoding.length_penalty)
    subjects = [
        next((c.subject.label for c in english_clauses(sentence) if c.subject), None)
        for sentence in plan.parsers(job.language).english.parse(outputs)
    ]
    follows = [
        [before in pair[0][1] and after in pair[1][1]]
        for pair, before, after in zip(pairs, subjects[::2], subjects[1::2], strict=True)
    ]
    (found,) = share_intervals(follows, [[1]] * len(pairs), units_of([None] * len(pairs)))
    return dict(zip(("follows", "ci_low", "ci_high"), found, strict=True)) | {"n": len(pairs)}


def attention(plan: StudyPlan, name: str) -> Asset:
    seed = plan.seeds_of(name)[0]

    def build(job: Job) -> None:
        device = free_device(plan.study.compute.model_copy(update={"device": "cpu"}))
        translator = Translator(job.inputs["checkpoint"].folder, device, "torch")
        attends = ARCHITECTURES[str(job.ref.architecture)].attends
        found = list(_sites(plan, job, translator)) if attends else []
        job.write("attention", frame("attention", (site for site, _ in found)))
        job.write("attention_maps", frame("attention_maps", (m for _, m in found if m)))
        # With labels in its source, a model would follow those, and not the verb.
        checks = job.language in STARTER_LANGUAGES and translator.codec.labels_go in (
            None,
            "to_reconstructor",
        )
        labels = {
            "language": job.language,
            "experiment": name,
            "architecture": job.ref.architecture,
            "seed": seed,
        }
        rows = [labels | _interventions(plan, name, job, translator)] if checks else []
        job.write("interventions", frame("interventions", rows))

    def recipe(ref: Ref) -> Recipe:
        inputs = {
            "checkpoint": ref._replace(asset=checkpoint_key(plan, name, seed)),
            "scores": ref._replace(asset=f"{prefix(name, seed)}/sentence_scores"),
            "sources": Ref(f"{name}/test_inputs", ref.language),
        }
        settings = plan.decoding_of(name).model_dump(include={"beam", "length_penalty"})
        settings["parsers"] = plan.parsers(str(ref.language)).identity
        return Recipe(build, inputs, settings, reads_only={"sources": "sources"})

    return Asset(
        f"{name}/attention",
        "One row per restored subject: where in the source the model looked as it wrote it.",
        name,
        "pytorch",
        recipe,
        plan.languages_of(name),
        plan.architectures_of(name),
        experiment=name,
        evaluates=True,
    )

"""The attention at each restored subject, and the check of it by intervention."""

import json
from collections import Counter
from collections.abc import Iterator

import numpy as np

from nsmt_assets.backends.backend import Source, Translator
from nsmt_assets.metrics.resampling import share_intervals, units_of
from nsmt_assets.pipeline.assets.analysers import parsing
from nsmt_assets.pipeline.assets.checkpoints import backend_of, checkpoint_key, prefix
from nsmt_assets.pipeline.assets.writing import Run, run_of, write_rows
from nsmt_assets.pipeline.launch.devices import free_device
from nsmt_assets.pipeline.launch.tasks import sources_in
from nsmt_assets.pipeline.store.graph import Asset, Recipe
from nsmt_assets.pipeline.store.job import Job
from nsmt_assets.pipeline.store.ref import Ref
from nsmt_assets.pipeline.study.plan import StudyPlan
from nsmt_assets.results.tables.methods import Attention, AttentionMap, Intervention
from nsmt_assets.starter import generate
from nsmt_assets.subjects.cues import cue_words
from nsmt_assets.subjects.detection.sources import find_clauses
from nsmt_assets.subjects.english import english_clauses
from nsmt_assets.subjects.languages.registry import rules_for
from nsmt_assets.text.languages import STARTER_LANGUAGES

_MAPS_A_VERDICT, _LONGEST_MAP, _MINIMAL_PAIRS = 2, 24, 200


def _sites(
    plan: StudyPlan, job: Job, run: Run, translator: Translator
) -> Iterator[Attention | AttentionMap]:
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
    outputs = {row: rows[0]["output"] for row, rows in by_row.items()}
    maps = dict(translator.attention(sources_in(sources), outputs))
    third = [by_row[row][0]["source"] for row in maps if any(s["person"] == 3 for s in by_row[row])]
    parsed = dict(zip(third, find_clauses(third, plan.parsers(job.language).source), strict=True))
    rules, drawn = rules_for(job.language), Counter[str]()
    for row, found in sorted(maps.items()):
        symbols = json.dumps(found.source.symbols, ensure_ascii=False)
        for site in by_row[row]:
            text, verb = site["source"], (site["verb_start"], site["verb_end"])
            cues = cue_words(parsed[text], verb[0], rules) if site["person"] == 3 else []
            weights = found.at(site["subject_start"])
            parts = {n: own for n, own in found.parts(verb, [w.start for w in cues]).items() if own}
            yield Attention(
                **run,
                test_set=site["test_set"],
                line=site["line"],
                verb_start=site["verb_start"],
                verdict=site["verdict"],
                **{name: float(weights[own].sum()) for name, own in parts.items()},
                **{f"{name}_if_even": len(own) / len(weights) for name, own in parts.items()},
                symbols=symbols,
                weights=_rounded(weights),
            )
            if (
                site["test_set"] == "null_subject"
                and drawn[site["verdict"]] < _MAPS_A_VERDICT
                and 6 <= len(weights) <= _LONGEST_MAP
            ):
                drawn[site["verdict"]] += 1
                yield AttentionMap(
                    **run,
                    test_set=site["test_set"],
                    line=site["line"],
                    source=text,
                    output=site["output"],
                    verdict=site["verdict"],
                    symbols=symbols,
                    output_symbols=json.dumps(found.output.symbols),
                    weights=_rounded(found.weights),
                )


def _rounded(weights: np.ndarray) -> str:
    return json.dumps(weights.astype(float).round(3).tolist())


def _intervention(plan: StudyPlan, job: Job, run: Run, translator: Translator) -> Intervention:
    """Of sentences that differ only in the verb's person: how often the English pronoun follows."""
    pairs = generate.minimal_pairs(job.language, _MINIMAL_PAIRS)
    texts = [Source(text) for pair in pairs for text, _ in pair]
    outputs = translator.translate(texts, plan.search_of(run["experiment"]))
    subjects = [
        next((c.subject.label for c in english_clauses(sentence) if c.subject), None)
        for sentence in plan.parsers(job.language).english.parse(outputs)
    ]
    follows = [
        [before in pair[0][1] and after in pair[1][1]]
        for pair, before, after in zip(pairs, subjects[::2], subjects[1::2], strict=True)
    ]
    ((share, low, high),) = share_intervals(
        follows, [[1]] * len(pairs), units_of([None] * len(pairs))
    )
    return Intervention(**run, follows=share, ci_low=low, ci_high=high, n=len(pairs))


def attention(plan: StudyPlan, name: str) -> Asset:
    seed = plan.seeds_of(name)[0]

    def build(job: Job) -> None:
        device = free_device(plan.study.compute.model_copy(update={"device": "cpu"}))
        backend, run = backend_of(plan, name, job.ref), run_of(job, name, seed)
        translator = backend.inspector(job.inputs["checkpoint"].folder, device, job.report)
        found = list(_sites(plan, job, run, translator))
        write_rows(job, Attention, (row for row in found if isinstance(row, Attention)))
        write_rows(job, AttentionMap, (row for row in found if isinstance(row, AttentionMap)))
        # With labels in its source, a model would follow those, and not the verb.
        reads_verbs = translator.form.labels_go in (None, "to_reconstructor")
        checks = job.language in STARTER_LANGUAGES and reads_verbs
        write_rows(job, Intervention, [_intervention(plan, job, run, translator)] if checks else [])

    def recipe(ref: Ref) -> Recipe:
        inputs = {
            "checkpoint": ref._replace(asset=checkpoint_key(plan, name, seed)),
            "scores": ref._replace(asset=f"{prefix(name, seed)}/sentence_scores"),
            "sources": Ref(f"{name}/test_inputs", ref.language),
        }
        settings = plan.decoding_of(name).model_dump(include={"beam", "length_penalty"})
        return Recipe(
            build, inputs, settings | parsing(plan, ref), reads_only={"sources": "sources"}
        )

    return Asset(
        f"{name}/attention",
        "One row per restored subject: where in the source the model looked as it wrote it.",
        name,
        "pytorch",
        recipe,
        plan.languages_of(name),
        plan.architectures_of(name),
        version=2,
        experiment=name,
        evaluates=True,
    )

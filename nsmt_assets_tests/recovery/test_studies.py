"""The methods that use labels, as a user runs them."""

import json
import shutil
from collections import Counter

import polars as pl
import pytest

from nsmt_assets.backends.backend import Search, Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native import translator
from nsmt_assets.backends.native.codec import Codec
from nsmt_assets.backends.native.training.dataset import Sentences
from nsmt_assets.recovery.empties import from_json
from nsmt_assets.starter import generate
from nsmt_assets_tests.studies import LabelledWorkspace, Workspace


def run_recovery(folder, corpus, **recovery):
    workspace = Workspace(folder)
    study = {
        "name": "small",
        "corpora": corpus,
        "splits": {"valid": 5, "general": 5, "null_subject": 5, "gender": 0},
        "experiments": {},
        "recovery": recovery,
    }
    workspace.file.write_text(json.dumps(study))
    workspace.ok("run", "--asset", "recovery_models", "--asset", "results_database")
    return workspace


def test_projection_and_each_kind_of_method_find_the_starter_grammar_s_gold(tmp_path):
    workspace = run_recovery(tmp_path, {"fi": {"starter": 900}}, sample=700)
    scores = dict(
        workspace.sql(
            "SELECT method, f1 FROM recovery_scores WHERE category = '*pro*' AND gold = 'synthetic'"
        )
    )
    assert len(scores) == 8
    assert min(scores[name] for name in ("projection", "crf_tags", "parser")) >= 0.9
    assert scores["patterns_minimal"] >= 0.7


def test_a_treebank_is_human_gold_and_may_have_any_category(tmp_path):
    trees = [
        f"(S (NP-SBJ (-NONE- *pro*)) (VP (V {verb}) (NP (D {a}) (N {b}) (-NONE- *T*-1))) (P .))"
        for verb in ("Leggo", "Compro", "Vendo", "Apro", "Chiudo", "Leggiamo")
        for a, b in (("il", "libro"), ("la", "lettera"), ("il", "giornale"), ("la", "casa"))
    ]
    (tmp_path / "it.mrg").write_text("\n".join(trees))
    settings = {
        "treebanks": {"it": "it.mrg"},
        "methods": ["crf_words", "detector", "judge"],
        "folds": 3,
    }
    workspace = run_recovery(tmp_path, {"it": {"starter": 200}}, **settings)
    assert workspace.sql(
        "SELECT DISTINCT gold, category, f1, n FROM recovery_scores "
        "WHERE method <> 'judge' ORDER BY ALL"
    ) == [
        ("human", "*T*", 1, 24),
        ("human", "*pro*", 1, 24),
    ]
    untrained = dict(
        workspace.sql("SELECT category, f1 FROM recovery_scores WHERE method = 'judge'")
    )
    assert untrained["*pro*"] > 0.9 and untrained["*T*"] == 0
    found = workspace.ok(
        "annotate", "--categories", "--method", "detector", stdin="Vendo la porta.\n"
    ).stdout
    assert found == "[*pro*] Vendo la porta[*T*] .\n"


def test_annotate_restores_pronouns_and_keeps_the_rest(labelled):
    text = "Non abbiamo letto il libro.\r\n\r\nAnna  legge la lettera perché sono stanchi.\r\n"
    assert labelled.ok("annotate", stdin=text).stdout.splitlines() == [
        "[noi] Non abbiamo letto il libro.",
        "",
        "Anna  legge la lettera perché [loro] sono stanchi.",
    ]


def test_changing_the_references_changes_no_translation_but_the_oracle_s(labelled, tmp_path):
    copy = LabelledWorkspace(shutil.copytree(labelled.folder, tmp_path / "copy"))
    query = (
        "SELECT experiment, output FROM sentences WHERE test_set = 'mine' AND experiment <> 'back'"
    )
    before, built = dict(copy.sql(query)), copy.generations()
    (copy.folder / "mine.tsv").write_text("it\ten\nHa aperto la porta.\tShe opened the door.\n")
    copy.ok("run", "--lang", "it", "--asset", "sentence_scores", "--asset", "results_database")
    after = dict(copy.sql(query))
    assert "dps/translations/@it.transformer" in copy.rebuilt_since(built)
    assert {name for name in before if before[name] != after[name]} == {"dps_oracle"}
    assert (len(before), before["dps_oracle"][:3], after["dps_oracle"][:4]) == (8, "He ", "She ")


def test_context_is_the_document_s_previous_sentence_and_test_sets_are_whole_documents(labelled):
    folder = labelled.path("marked/training_set/@it", "input")
    codec, sources = Codec(folder / "codec"), Sentences(folder, "valid.source")
    first, second = ("".join(codec.vocabulary.decode(sources[row][:-1])) for row in (0, 1))
    assert "*sep*" not in first and second.startswith(f"{first}*sep* ")
    sizes = labelled.sql(
        "SELECT DISTINCT count(*) FROM test_sentences WHERE doc IS NOT NULL GROUP BY test_set, doc"
    )
    assert sizes == [(10,)]
    training = pl.read_parquet(labelled.path("train_split/@it", "pairs.parquet"), glob=False)
    assert not set(training["doc"]) & {
        doc for (doc,) in labelled.sql("SELECT doc FROM test_sentences")
    }


@pytest.mark.parametrize("experiment", ["dps", "reread", "marked", "rebuilt", "two", "back"])
def test_translate_gives_what_the_study_gave(labelled, experiment):
    rows = labelled.sql(
        f"SELECT source, output FROM sentences WHERE (experiment, test_set) = ('{experiment}', "
        "'general') ORDER BY line LIMIT 10"
    )
    printed = labelled.ok(
        "translate", "--experiment", experiment, stdin="\n".join(s for s, _ in rows)
    )
    assert printed.stdout.splitlines() == [output for _, output in rows]


def test_a_reconstructor_reranks_what_its_baseline_s_search_finds(labelled, monkeypatch):
    used, load = [], translator.load_engine
    monkeypatch.setattr(translator, "load_engine", lambda name: used.append(name) or load(name))
    baseline, rebuilt = (
        translator.NativeTranslator(
            labelled.path(f"{name}/checkpoint/@it.transformer", "checkpoint.json").parent,
            Device("cpu", 1),
        )
        for name in ("baseline", "rebuilt")
    )
    sources = [Source(text) for (text,) in labelled.sql("SELECT source FROM test_sentences")]
    baseline.translate(sources, Search())
    plain = rebuilt.translate(sources, Search())
    assert rebuilt.translate(sources, Search(rerank_weight=1e-9)) == plain
    assert used == ["int8"] * 3


@pytest.mark.parametrize("metric", ["restored", "pronoun_f1", "bleu"])
def test_rereading_improves_subjects_and_bleu_with_the_same_checkpoint(labelled, metric):
    scores = dict(
        labelled.sql(
            f"SELECT experiment, avg(value) FROM scores WHERE metric = '{metric}' GROUP BY 1"
        )
    )
    assert scores["reread"] > scores["dps"]
    assert not [key for key in labelled.generations() if key.startswith("reread/checkpoint")]


def test_the_judge_labels_a_study_s_test_sentences_with_no_trained_model(labelled):
    manifest = json.loads(labelled.path("judged/test_inputs/@it", "../manifest.json").read_text())
    assert list(manifest["fingerprint"]["inputs"]) == ["sites"]
    rows = pl.read_parquet(labelled.path("judged/test_inputs/@it", "sources.parquet"), glob=False)
    corpus = generate.corpus("it", 1200)
    gold = dict(zip(corpus["foreign"], generate.dropped_pronouns("it", 1200), strict=True))
    pairs = [
        (sorted(label for _, label in gold[text]), sorted(e.pronoun for e in from_json(own)))
        for text, own in rows.filter(test_set="null_subject").select("foreign", "empties").rows()
    ]
    # The grammar draws a gender that the source does not show.
    shown = [list(map(Counter, own)) for own in pairs if not {"he", "she", "it"} & set(own[0])]
    wanted, written = (sum(own[side].total() for own in shown) for side in (0, 1))
    right = sum((gold & found).total() for gold, found in shown)
    assert wanted > 15 and right >= 0.95 * written and right >= 0.8 * wanted


def test_the_table_of_costs_has_sizes_speeds_and_published_figures(labelled):
    columns = "experiment, parameters, rerank_weight, published_bleu_zh, bleu"
    rows = {
        r[0]: r[1:]
        for r in labelled.sql(f"SELECT {columns} FROM wang_table_5 WHERE sentences_a_second > 0")
    }
    assert rows["baseline"][0] < rows["two"][0] < rows["rebuilt"][0]
    assert [name for name, row in rows.items() if row[1] is not None] == ["rebuilt"]
    assert [rows[name][2] for name in ("baseline", "dps", "rebuilt", "dps_oracle")] == [
        31.8,
        32.67,
        35.08,
        None,
    ]
    # Forty updates give such a score only from the baseline's weights.
    assert rows["rebuilt"][3] > 0.6 * rows["baseline"][3] > 20


def test_from_english_the_references_drop_as_the_grammar_made_them(labelled):
    ((model, human, gap),) = labelled.sql(
        "SELECT dropped, human_dropped, drop_gap FROM drop_rates WHERE (test_set, agreement) = "
        "('general', 'all')"
    )
    lines = [
        s for (s,) in labelled.sql("SELECT source FROM test_sentences WHERE test_set = 'general'")
    ]
    words = [word.strip(".,?").lower() for line in lines for word in line.split()]
    said = sum(word in ("io", "tu", "lui", "lei", "noi", "voi", "loro") for word in words)
    kinds = dict(generate.corpus("it", 1200).select("foreign", "kinds").rows())
    dropped = sum(kinds[line].count("null") for line in lines)
    assert human == pytest.approx(dropped / (dropped + said), abs=0.03)
    metrics = {
        name for (name,) in labelled.sql("SELECT metric FROM scores WHERE experiment = 'back'")
    }
    assert metrics == {"bleu", "chrf", "bleu_tokenised", "dropped", "human_dropped", "drop_gap"}
    assert gap == pytest.approx(model - human) and model > 0.5
    assert labelled.sql("SELECT DISTINCT direction FROM scores WHERE experiment = 'back'") == [
        ("en-it",)
    ]
    assert labelled.sql("FROM comparisons WHERE 'back' IN (experiment, other_experiment)") == []


def test_attention_is_summed_over_the_right_symbols(labelled):
    rows = labelled.sql(
        "SELECT v.verb, a.verb, restored_pronoun, symbols, weights FROM attention a JOIN "
        "verdicts v "
        "USING (language, experiment, test_set, line, verb_start) WHERE (experiment, test_set) = "
        "('dps', 'mine')"
    )
    ((verb, on_verb, on_pronoun, symbols, weights),) = rows
    weights, ends = (
        json.loads(weights),
        [n for n, s in enumerate(json.loads(symbols), 1) if s.endswith(" ")],
    )
    assert "".join(json.loads(symbols)).startswith(f"lui {verb} ")
    by_hand = sum(weights[ends[0] : ends[1]]), sum(weights[: ends[0]])
    assert (on_verb, on_pronoun) == pytest.approx(by_hand, abs=2e-3)
    follows = dict(labelled.sql("SELECT experiment, follows FROM interventions"))
    assert follows.keys() == {"baseline", "rebuilt"} and follows["baseline"] > 0.15


def test_the_report_draws_heat_maps_and_marks_the_oracle(labelled, page):
    page.goto((labelled.home / "report.html").as_uri())
    assert "Oracle (dps_oracle)" in " ".join(page.locator(".notice").all_inner_texts())
    page.select_option("#maps", index=1)
    shown = page.locator(".map:visible")
    assert shown.count() == 1
    assert "".join(
        page.locator("#maps option").nth(1).inner_text().partition(": ")[2].split()
    ) in "".join(shown.locator("tr").first.inner_text().split())

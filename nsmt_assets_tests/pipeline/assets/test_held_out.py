"""The drawn sets follow an edited corpus."""

import random

import pytest

from nsmt_assets.starter import generate

NONE = {"valid": 10, "general": 0, "null_subject": 0, "gender": 0}


def write(bench, rows, code="it"):
    bench.write(f"{code}.tsv", f"{code}\ten\tdoc", *("\t".join(row) for row in rows))


def numbered(count, word="Frase"):
    return [(f"{word} {n}.", f"The {word} number {n}.", f"d{n // 5}") for n in range(count)]


def starter(code, count):
    return [(*pair, "") for pair in generate.corpus(code, count)["foreign", "english"].rows()]


def misaligned(rows):
    return [(source, rows[at - 1][1], doc) for at, (source, _, doc) in enumerate(rows)]


def held(bench, key, code="it"):
    return bench.built(key, code).table("pairs").select("foreign", "english").rows()


@pytest.mark.parametrize("documents", [False, True])
def test_after_any_edit_the_same_sources_have_today_s_references_and_an_undo_undoes(
    bench, documents
):
    bench.study(
        corpora={"it": {"path": "it.tsv"}}, splits=NONE | {"general": 10, "documents": documents}
    )
    draw, states, keys = random.Random(1), [], ("general_test", "valid_split", "train_split")
    rows = misaligned(numbered(200))
    for step in ["none", "correct", "repeat", "delete", "correct", "shift"]:
        if step == "correct":
            rows = [(s, f"{draw.random()} is {e}", d) for s, e, d in rows]
        elif step == "repeat":
            rows = [*rows, *((s, f"Or else {e}", "more") for s, e, _ in rows[::2])]
        elif step == "delete":
            rows = [row for row in rows if draw.random() < 0.8]
        elif step == "shift":
            rows = [*numbered(7, "Riga"), *rows]
        write(bench, rows)
        bench.build("train_split")
        states.append((rows, [held(bench, key) for key in keys]))
        *sets, training = states[-1][1]
        today = {row[:2] for row in rows}
        sources = {s for s, _, doc in rows if not (documents and doc == "more")}
        for now, drawn in zip(sets, states[0][1], strict=False):
            assert [s for s, _ in now] == [s for s, _ in drawn if s in sources]
            assert set(now) <= today
            assert not {text for pair in now for text in pair} & {t for p in training for t in p}
    assert states[2][1][:2] == states[1][1][:2]
    for rows, expected in draw.sample(states[:-1], 4):
        write(bench, rows)
        bench.build("train_split")
        assert [held(bench, key) for key in keys] == expected


def test_a_replaced_corpus_is_drawn_from_again_and_the_old_one_gets_its_set_back(bench):
    bench.study(corpora={"it": {"path": "it.tsv"}}, splits=NONE | {"general": 5})
    found = []
    for rows in (numbered(200), numbered(200, "Riga"), numbered(400)):
        write(bench, rows)
        bench.build("valid_split")
        found.append(held(bench, "valid_split"))
        assert len(set(found[-1]) & {row[:2] for row in rows}) == 10
    assert found[0] == found[2]


def test_sets_drawn_by_their_sites_follow_too_and_a_genderless_reference_counts_for_none(bench):
    bench.study(corpora={"it": {"path": "it.tsv"}}, splits=NONE | {"null_subject": 3, "gender": 1})
    rows, keys = starter("it", 160), ("null_subject_test", "gender_test")
    write(bench, rows)
    bench.build("train_split")
    before = [held(bench, key) for key in keys]
    changed = {before[0][0][0]: rows[0][1], before[1][0][0]: "They did so."}
    write(bench, [(s, changed.get(s, e), d) for s, e, d in rows])
    bench.build("train_split", "sites")
    for key, pairs in zip(keys, before, strict=True):
        assert held(bench, key) == [(s, changed.get(s, e)) for s, e in pairs]
    assert rows[0][1] not in {english for _, english in held(bench, "train_split")}
    sentences = bench.built("sites", "it").table("test_sentences").filter(test_set="gender")
    assert sentences["reference_gender"].is_null().to_list() == [True, False]


def test_the_shared_set_keeps_one_english_and_an_edit_changes_no_other_language_s_training(bench):
    corpora, key = {code: starter(code, 80) for code in ("it", "es")}, "shared_null_subject_test"
    bench.study(
        corpora={code: {"path": f"{code}.tsv"} for code in corpora},
        splits=NONE | {"shared_null_subject": 4},
    )

    def build(**corrected):
        for code, rows in corpora.items():
            wrong = corrected.get(code)
            write(bench, [(s, f"Now {e}" if e == wrong else e, d) for s, e, d in rows], code)
        bench.build("train_split")
        italian, spanish = ([english for _, english in held(bench, key, c)] for c in corpora)
        assert italian == spanish
        return italian

    first, *rest = build()
    training = held(bench, "train_split", "es")
    assert build(it=first) == rest
    assert held(bench, "train_split", "es") == training
    assert build(it=first, es=first) == [f"Now {first}", *rest]
    assert build() == [first, *rest]


def test_a_set_gives_way_to_an_earlier_one_that_is_drawn_again(bench):
    write(bench, numbered(200))
    bench.study(corpora={"it": {"path": "it.tsv"}}, splits=NONE | {"general": 1})
    bench.build("valid_split")
    drawn = held(bench, "valid_split")
    write(bench, [*((*pair, "") for pair in drawn), *numbered(30, "Riga")])
    bench.study(corpora={"it": {"path": "it.tsv"}}, splits=NONE | {"general": 2})
    bench.build("valid_split")
    free = [pair for pair in drawn if pair not in held(bench, "general_test")]
    assert held(bench, "valid_split") == free != drawn

import sqlite3
from contextlib import closing

import pytest

from nsmt_assets import line_cache, locations, score
from nsmt_assets.line_cache import cached, kept
from nsmt_assets.parsing import spacy_tokens
from nsmt_assets.parsing.encoder import Encoder

SOURCES = ["Abbiamo votato.", "Sono stanca.", "Maria è uscita. Torna domani."]
REFERENCES = ["We voted.", "I am tired.", "Maria went out. She is back tomorrow."]
OUTPUTS = ["They voted.", "I am sleepy.", "Maria left. He returns tomorrow."]


class Doubler:
    def __init__(self):
        self.asked = []

    def __call__(self, items):
        self.asked += items
        return [item * 2 for item in items]


def test_each_item_is_computed_once_for_each_model(tmp_path):
    double = Doubler()
    with kept(tmp_path / "cache"):
        assert cached("a", ["x", "y", "x"], double) == ["xx", "yy", "xx"]
    with kept(tmp_path / "cache"):
        assert cached("a", ["z", "y"], double) == ["zz", "yy"]
        cached("b", ["y"], double)
    with kept(None):
        cached("a", ["x"], double)
    assert double.asked == ["x", "y", "z", "y", "x"]
    assert (tmp_path / "cache").stat().st_mode & 0o077 == 0


def test_other_code_meets_no_old_result(tmp_path, monkeypatch):
    double = Doubler()
    for code in ("before", "after"):
        monkeypatch.setattr(line_cache, "_code", code.__str__)
        with kept(tmp_path / "cache"):
            cached("a", ["x"], double)
    assert double.asked == ["x", "x"]


def spoil_a_value(path):
    with closing(sqlite3.connect(path)) as database, database:
        (value,) = database.execute("SELECT value FROM found").fetchone()
        database.execute("UPDATE found SET value = ?", [value[:-1] + bytes([value[-1] ^ 1])])


@pytest.mark.parametrize(
    "damage",
    [
        spoil_a_value,
        lambda path: path.write_text("[{" * 999),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
    ],
)
def test_a_damaged_cache_costs_only_time_and_then_works_again(tmp_path, damage):
    double = Doubler()
    for run in range(4):
        double.asked.clear()
        with kept(tmp_path / "cache"):
            assert cached("a", ["x"], double) == ["xx"]
        if run == 0:
            damage(tmp_path / "cache")
    assert not double.asked


def test_a_cache_that_cannot_be_made_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    with kept(tmp_path / "file" / "cache"):
        assert cached("a", ["x"], Doubler()) == ["xx"]


def test_a_full_cache_drops_its_oldest(tmp_path, monkeypatch):
    monkeypatch.setattr(line_cache, "_MOST_BYTES_ON_DISK", 50_000)
    double = Doubler()
    with kept(tmp_path / "cache"):
        for start in range(0, 10_000, 100):
            cached("a", range(start, start + 100), double)
        double.asked.clear()
        cached("a", [0, 9999], double)
    assert double.asked == [0]
    assert (tmp_path / "cache").stat().st_size < 100_000


def test_a_rerun_reads_only_the_lines_that_changed(tmp_path, monkeypatch):
    edited = [*OUTPUTS[:1], "He is sleepy.", *OUTPUTS[2:]]
    fresh = [score(SOURCES, REFERENCES, own, "it", cache=False) for own in (OUTPUTS, edited)]
    assert fresh[0] != fresh[1]
    for fetched in ("parsers", "encoders"):
        (tmp_path / fetched).symlink_to(locations.cache() / fetched)
    monkeypatch.setenv("NSMT_CACHE", str(tmp_path))
    score(SOURCES, REFERENCES, OUTPUTS, "it", cache=False)
    assert not (tmp_path / "analyses").exists()
    score(SOURCES, REFERENCES, OUTPUTS, "it")

    parsed, parse = [], spacy_tokens._parsed
    monkeypatch.setattr(
        spacy_tokens, "_parsed", lambda name, texts: parsed.extend(texts) or parse(name, texts)
    )
    with monkeypatch.context() as without_an_encoder:
        for method in ("read", "lower_states"):
            without_an_encoder.delattr(Encoder, method)
        assert score(SOURCES, REFERENCES, OUTPUTS, "it") == fresh[0]
    assert score(SOURCES, REFERENCES, edited, "it") == fresh[1]
    assert parsed == ["He is sleepy."]

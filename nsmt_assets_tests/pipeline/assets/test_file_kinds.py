"""A study reads JSON lines, Parquet and subtitles wherever it reads sentences."""

import polars as pl

from nsmt_assets_tests.studies import Workspace

SOURCES = ["Abbiamo venduto la barca.", "Hai spento il forno?"]
REFERENCE = ["We sold the boat.", "Did you turn off the oven?"]
OUTPUT = ["We sold the boat.", "Did she turn off the oven?"]
STUDY = """name: small
test_sets:
  film: {it: {source: it.vtt, target: all.parquet, documents: all.parquet, fields: {ref: meant}}}
  chat: {it: {path: chat.jsonl}}
systems:
  ours:
    outputs: {it: {film: all.parquet, chat: all.parquet}}
    field: FIELD
"""


def test_test_sets_and_outputs_are_read_by_their_fields(tmp_path):
    cues = (f"00:0{n}.000 --> 00:0{n}.900\n{line}\n\n" for n, line in enumerate(SOURCES))
    (tmp_path / "it.vtt").write_text("WEBVTT\n\n" + "".join(cues))
    table = {"meant": REFERENCE, "written": OUTPUT, "doc_id": [7, 7]}
    pl.DataFrame(table).write_parquet(tmp_path / "all.parquet")
    chat = {
        "lp": ["en-it", "it-en", "it-en"],
        "src": ["Hi.", *SOURCES],
        "ref": ["Ciao.", *REFERENCE],
    }
    pl.DataFrame(chat).write_ndjson(tmp_path / "chat.jsonl")
    study = Workspace(tmp_path)
    for field, verdict in (("written", "wrong"), ("meant", "correct")):
        study.file.write_text(STUDY.replace("FIELD", field))
        study.ok("run")
        found = study.sql("SELECT source, verdict FROM verdicts ORDER BY test_set, line")
        assert found == [(SOURCES[0], "correct"), (SOURCES[1], verdict)] * 2
    assert study.sql("SELECT DISTINCT doc FROM sentences WHERE test_set = 'film'") == [("7",)]

"""What a study does so that its user waits less."""

import json
import shutil
import weakref

import numpy as np
import polars as pl
import pytest

from nsmt_assets.backends.backend import Search, Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native import translator
from nsmt_assets.backends.native.backend import NativeBackend
from nsmt_assets.backends.native.training.dataset import write_sentences
from nsmt_assets.backends.trainable import Request
from nsmt_assets.parsing.pipelines import default_pipeline
from nsmt_assets.parsing.spacy_loading import load_pipeline
from nsmt_assets.pipeline.store.job import Built


@pytest.mark.parametrize(("long_census", "reports_before"), [(5, 1), (2000, 0)])
def test_a_long_census_does_not_hold_up_the_report(tiny, monkeypatch, long_census, reports_before):
    monkeypatch.setattr("nsmt_assets.defs.runner._LONG_CENSUS", long_census)
    tiny.edit(census_size=12)
    before, _, after = tiny.ok("run").stderr.partition("null_subject_census [it]: built")
    assert (before.count("report: built"), after.count("report: built")) == (reports_before, 1)
    assert "12" in tiny.ok("sql", "--csv", "SELECT max(sentences) FROM census").stdout
    assert "up to date" in tiny.ok("run").stdout


def test_only_a_new_checkpoint_decodes_in_int8(built, copy, monkeypatch):
    used, load = [], translator.load_engine
    monkeypatch.setattr(translator, "load_engine", lambda name: used.append(name) or load(name))

    def translate(architecture):
        copy.ok("translate", "--lang", "it", "--architecture", architecture, stdin="Canto.\n")

    translate("transformer")
    translate("lstm")
    (folder,) = copy.home.glob("assets/baseline/checkpoint/@it.transformer/2*")
    released = copy.folder / "released"
    shutil.copytree(folder, released)
    (released / "checkpoint.json").write_text(json.dumps({"format": 1, "engine": "torch"}))
    backend = NativeBackend(Request("it", "transformer"))
    backend.translator(released, Device("cpu", 1), print).translate([Source("Canto.")], Search())
    assert used == ["int8", "int8", "torch"]


def test_a_large_table_is_read_without_the_parsers_in_memory(tmp_path, monkeypatch):
    pl.DataFrame({"line": [1]}).write_parquet(tmp_path / "pairs.parquet")
    built = Built(None, tmp_path)
    parser = weakref.ref(load_pipeline(default_pipeline("it")))
    built.table("pairs")
    assert parser() is not None
    monkeypatch.setattr("nsmt_assets.pipeline.store.job._BYTES_OF_A_LARGE_TABLE", 0)
    assert built.table("pairs").height == 1
    assert parser() is None


def test_numbers_written_in_parts_are_the_file_that_numpy_writes(tmp_path):
    symbols = np.arange(123_456, dtype=np.int32)
    parts = [(part, np.array([len(part)])) for part in np.array_split(symbols, 3)]
    assert write_sentences(tmp_path, "ours", parts) == len(symbols)
    np.save(tmp_path / "whole.npy", symbols)
    assert (tmp_path / "ours.symbols.npy").read_bytes() == (tmp_path / "whole.npy").read_bytes()

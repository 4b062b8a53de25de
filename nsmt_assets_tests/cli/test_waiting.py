"""What a study does so that its user waits less."""

import json
import shutil

import pytest

from nsmt_assets.backends.backend import Search, Source
from nsmt_assets.backends.device import Device
from nsmt_assets.backends.native import translator
from nsmt_assets.backends.native.backend import NativeBackend
from nsmt_assets.backends.trainable import Request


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

"""On made-up files in TVsub's layout."""

import io
import json
import tarfile

import polars as pl
import pytest

from nsmt_assets import NsmtError
from nsmt_assets.corpus import tvsub
from nsmt_assets_tests.studies import SHARED, Workspace, needs_shared


def markup(*references):
    docs = "".join(
        f'<DOC docid="{doc}" sysid="r{at}">\n<p>\n<seg id=1> {line}</seg>\n</p>\n</DOC>\n'
        for at, own in enumerate(references)
        for doc, line in zip("AB", own, strict=True)
    )
    return f'<refset setid="x" srclang="Chinese" trglang="English">\n{docs}</refset>'


EPISODES = "data/orignal/train/separated"
FILES = {
    f"{EPISODES}/10.zh": "饿了\n",
    f"{EPISODES}/10.en": "I'm hungry.\n\n",
    f"{EPISODES}/2.zh": "好  走吧！ 快\n叫 Tom 来\n",
    f"{EPISODES}/2.en": "OK, go! Quick.\nGet Tom.\n",
    f"{EPISODES}/2.qb.np.tk.lc.en": "ok , go ! quick .\nget tom .\n",
    f"{EPISODES}/._2.en": "\0",
    "data/orignal/dev/dev.orignal.zh": "不知道\n饿了\n",
    "data/processed/dev/dev_trg.sgm": markup(
        ["i don &apos;t know .", "i am half @-@ starved ."], ["no idea .", "so hungry !"]
    ),
}


def unpacked(folder, files=FILES, save=str.encode):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(save(text))
    return folder


def packed(folder):
    folder.mkdir(exist_ok=True)
    with tarfile.open(folder / "all.tar.xz", "w:xz") as archive:
        for name, text in FILES.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return folder


@pytest.mark.parametrize(
    "saved",
    [
        unpacked,
        packed,
        lambda folder: packed(unpacked(folder)),
        lambda folder: unpacked(folder, save=lambda t: t.replace("\n", "\r\n").encode("utf-8-sig")),
    ],
    ids=["unpacked", "packed", "both", "windows"],
)
def test_episodes_are_documents_and_references_are_ordinary_text(tmp_path, saved):
    folder = saved(tmp_path)
    assert tvsub.read_episodes(folder).rows() == [
        (1, "好，走吧！ 快", "ok, go! quick.", "2"),
        (2, "叫 Tom 来", "get tom.", "2"),
        (3, "饿了", "i'm hungry.", "10"),
    ]
    assert tvsub.read_part(folder, "dev").rows() == [
        (1, "不知道", "i don't know.", "A", ["no idea."]),
        (2, "饿了", "i am half-starved.", "B", ["so hungry!"]),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": "a"}, "no episode such as 0.zh"),
        ({"3.zh": "好\n"}, "lacks 3.en"),
        ({"3.zh": "好\n", "3.en": "OK\nGo\n"}, "3.zh .* has 1 lines but 3.en .* has 2"),
        ({"a/3.zh": "好\n", "b/3.zh": "不\n"}, "two different 3.zh"),
        ({"a.tar.xz": "half"}, "a.tar.xz cannot be read: it is damaged"),
    ],
)
def test_faults_are_named(tmp_path, files, message):
    with pytest.raises(NsmtError, match=message):
        tvsub.read_episodes(unpacked(tmp_path, files))


def test_a_study_validates_on_the_dev_set_and_follows_each_file(tmp_path):
    workspace, folder = Workspace(tmp_path), unpacked(tmp_path / "tvsub")
    study = {
        "name": "small",
        "corpora": {"zh": {"path": "tvsub"}},
        "test_sets": {"dev": {"zh": {"path": "tvsub", "part": "dev"}}},
        "splits": {"validate_on": "dev", "general": 0, "null_subject": 0, "gender": 0},
    }
    workspace.file.write_text(json.dumps(study))
    workspace.ok("run", "--asset", "train_split")
    tables = (workspace.path(f"{name}_split/@zh", "pairs.parquet") for name in ("train", "valid"))
    # "饿了" is in both, so training leaves it out.
    assert [pl.read_parquet(table)["line"].to_list() for table in tables] == [[1, 2], [-1, -2]]
    for name, asset in ((f"{EPISODES}/10.en", "raw_corpus"), (list(FILES)[-1], "valid_split")):
        (folder / name).write_text(FILES[name].replace("hungry", "full"))
        states = workspace.states()
        assert [a for a in ("raw_corpus", "valid_split") if states[a, "zh"] != "fresh"] == [asset]
        (folder / name).write_text(FILES[name])
    assert workspace.states()["train_split", "zh"] == "fresh"


@needs_shared
def test_the_real_test_set_has_the_paper_s_size_and_three_references():
    pairs = tvsub.read_part(SHARED / "data/tvsub", "test")
    assert (pairs.height, pairs["more_references"].list.len().max()) == (1154, 2)

"""The recipes of docs/development.md, applied as written to a copy of the package."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from nsmt_assets_tests.studies import ROOT

BLOCK = re.compile(r"```python\n# (\S+), (?:a new file|after: (.*?))\n(.*?)```", re.DOTALL)
USES_ALL_THREE = """
import json, sys
from pathlib import Path

sys.modules["thot"] = None
import nsmt_assets
from nsmt_assets.backends import registry
from nsmt_assets.backends.native.engine import load_engine
from nsmt_assets.backends.native.training.dataset import as_part, write_sentences
from nsmt_assets_tests.backends import copying

folder, sentences = Path("bag"), copying.sentences("train", 300)
folder.mkdir()
for name in ("train.source", "train.target", "valid.source", "valid.target"):
    write_sentences(folder, name, [as_part(sentences)])
trained = copying.train(folder, folder, "bag", report=lambda message: None)
searched = load_engine("torch").search(folder, sentences[:4], 3, 1.0, copying.CPU)
lines = nsmt_assets.detect(["Compramos uma casa ontem.", "Chove muito hoje."], "pt")
(scored,) = nsmt_assets.score(
    ["Abbiamo letto il libro.", "Compro una casa."],
    ["We read the book.", "I buy a house."],
    ["I read the book.", "I buy a house."],
    "it",
    cache=False,
)
print(json.dumps({
    "package": nsmt_assets.__file__,
    "architectures": registry.architectures(),
    "losses": [point["valid_loss"] for point in trained.curve],
    "searched": len(searched),
    "lines": lines,
    "wrong_in_number": scored["wrong_in_number"],
}))
"""


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    shutil.copytree(ROOT / "nsmt_assets", folder / "nsmt_assets")
    (folder / "data").symlink_to(ROOT / "data")
    blocks = BLOCK.findall((ROOT / "docs/development.md").read_text())
    assert len(blocks) == 6
    for name, after, code in blocks:
        path = folder / "nsmt_assets" / name
        path.parent.mkdir(exist_ok=True)
        if after:
            text = path.read_text()
            end = text.index("\n", text.index(after)) + 1
            code = text[:end] + code + text[end:]
        path.write_text(code)
    printed = subprocess.check_output(
        [sys.executable, "-c", USES_ALL_THREE],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (folder, ROOT)))},
    )
    result = json.loads(printed)
    assert result["package"].startswith(str(folder))
    return result


def test_a_language(found):
    bought, rains = found["lines"]
    assert not bought["validated"]
    assert [(c["subject"], c["person"]) for c in bought["clauses"]] == [("null", 1)]
    assert [clause["subject"] for clause in rains["clauses"]] == ["impersonal"]


def test_an_architecture(found):
    assert "bag" in found["architectures"]
    assert (found["losses"][-1] < found["losses"][0], found["searched"]) == (True, 4)


def test_a_metric(found):
    """Thot could not be imported there, so this also shows that scoring needs none."""
    assert found["wrong_in_number"] == 0.5

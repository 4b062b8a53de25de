"""What the image's install script asks for, with its tools replaced by ones that only print."""

import re
import shutil
import subprocess

from nsmt_assets_tests.studies import ROOT


def test_the_image_installs_what_hugging_face_models_need(tmp_path):
    shutil.copytree(ROOT / "docker", tmp_path / "docker")
    for name in ("scripts/install-torch", "venv/bin/uv", "venv/bin/nsmt"):
        (tool := tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        tool.write_text('#!/bin/sh\necho "$@"\n')
        tool.chmod(0o755)
    command = [tmp_path / "docker/nsmt-install", tmp_path / "venv", "cpu"]
    (extras,) = re.findall(r" \.\[(.*)\]", subprocess.check_output(command, text=True))
    assert "huggingface" in extras.split(",")

"""docs/reference.md says what the code does."""

import re
import subprocess
import sys

from nsmt_assets_tests.studies import ROOT

PAGE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")


def test_its_commands_and_python_names_are_the_code_s():
    written = subprocess.check_output([sys.executable, ROOT / "scripts/write-reference"], text=True)
    assert written == PAGE, "Save what scripts/write-reference prints as docs/reference.md."


def test_it_lists_each_of_our_environment_variables_and_no_other():
    files = [*(ROOT / "nsmt_assets").rglob("*.py"), *(ROOT / "docker").iterdir()]
    used = {name for path in files for name in re.findall(r"\bNSMT_[A-Z_]+", path.read_text())}
    table = PAGE.partition("## Commands")[0]
    assert set(re.findall(r"\bNSMT_[A-Z_]+", table)) == used

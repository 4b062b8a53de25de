import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from nsmt_assets.errors import NsmtError
from nsmt_assets.text.commands import files_named, run_on_lines
from nsmt_assets_tests.studies import ROOT, wait_for

HANGS_WITH_A_CHILD = "sh -c 'sleep 600 & echo $! > child; wait'"


def is_alive(pid_file):
    state = Path("/proc", pid_file.read_text().strip(), "stat")
    try:
        return state.read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_a_command_that_hangs_is_killed_with_its_children(tmp_path):
    with pytest.raises(NsmtError, match=r"time limit, `max_minutes: 0.04`"):
        run_on_lines(HANGS_WITH_A_CHILD, ["a"], tmp_path, 0.04)
    wait_for(lambda: not is_alive(tmp_path / "child"), 30)


def test_a_command_does_not_outlive_a_killed_run(tmp_path):
    code = (
        "from nsmt_assets.text.commands import run_on_lines; "
        f"run_on_lines({HANGS_WITH_A_CHILD!r}, [], {str(tmp_path)!r})"
    )
    child = tmp_path / "child"
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT) as run:
        wait_for(lambda: child.exists() and child.read_text())
        assert is_alive(child)
        run.kill()
    wait_for(lambda: not is_alive(child), 30)


def test_a_server_that_a_finished_command_started_stays(tmp_path):
    command = "sh -c 'sleep 600 > /dev/null 2>&1 & echo $! > child; cat'"
    assert run_on_lines(command, ["più", "b"], tmp_path, 5) == "più\nb\n"
    assert is_alive(tmp_path / "child")
    os.kill(int((tmp_path / "child").read_text()), signal.SIGKILL)


@pytest.mark.parametrize(
    "command",
    [
        "python mt.py --fast",
        "./mt.py",
        "run --script=mt.py",
        "sh -c 'python mt.py | tr a b'",
        "python -m mt",
        "/bin/sh {folder}/mt.py /dev/stdin",
    ],
)
def test_a_script_is_found_however_the_command_names_it(command, tmp_path):
    (tmp_path / "mt.py").touch()
    found = files_named(command.format(folder=shlex.quote(str(tmp_path))), tmp_path)
    assert set(found.values()) == {tmp_path / "mt.py"}

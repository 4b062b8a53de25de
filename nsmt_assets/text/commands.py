"""Running a user's command over lines of text."""

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from nsmt_assets.errors import NsmtError
from nsmt_assets.text.textfile import decode

_KILL_GROUP_WHEN_INPUT_ENDS = "import os; os.read(0, 1); os.killpg(0, 9)"


def run_on_lines(
    command: str, lines: Sequence[str], folder: Path | None = None, minutes: float | None = None
) -> str:
    """What the command prints. No shell is involved, and the text goes to standard input.

    After `minutes`, or if this process is stopped or dies, it is killed with its children.
    """
    given = "".join(f"{line}\n" for line in lines).encode()
    try:
        with _own_group() as group:
            done = subprocess.run(
                shlex.split(command),
                input=given,
                capture_output=True,
                cwd=folder,
                timeout=minutes and 60 * minutes,
                process_group=group,
                check=False,
            )
    except subprocess.TimeoutExpired:
        raise NsmtError(
            f"`{command}` was stopped at its time limit, `max_minutes: {minutes:g}`. If it needs "
            "longer, raise that in the study."
        ) from None
    except (OSError, ValueError, IndexError) as error:
        raise NsmtError(f"`{command}` could not be started: {error}. Check the command.") from None
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip()[-1000:]
        raise NsmtError(f"`{command}` ended with status {done.returncode}. {last_words}".strip())
    return decode(done.stdout, f"The output of `{command}`")


@contextmanager
def with_files(command: str, texts: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yield the command with each {name} of the texts replaced by a file that holds those lines."""
    with tempfile.TemporaryDirectory(prefix="nsmt-") as folder:
        for name, lines in texts.items():
            if f"{{{name}}}" in command:
                path = Path(folder, name)
                path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
                words = (word.replace(f"{{{name}}}", str(path)) for word in _words(command))
                command = shlex.join(words) or command
        yield command


@contextmanager
def _own_group() -> Iterator[int]:
    """A process group that is killed if the block fails. Its leader kills it if we die."""
    guard = [sys.executable, "-I", "-S", "-c", _KILL_GROUP_WHEN_INPUT_ENDS]
    with subprocess.Popen(guard, stdin=subprocess.PIPE, process_group=0) as leader:
        try:
            yield leader.pid
        except BaseException:
            os.killpg(leader.pid, signal.SIGKILL)
            raise
        leader.kill()


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []


def files_named(command: str, folder: Path) -> dict[str, Path]:
    """The files that a command run in `folder` names. Editing one changes what it prints.

    They may stand in a quoted shell line, after an option's `=`, or as Python's `-m module`.
    """
    words = _words(command)
    words += [inner for word in words for inner in _words(word)]
    modules = (name.replace(".", "/") for flag, name in pairwise(words) if flag == "-m")
    names = [*words, *(word.partition("=")[2] for word in words), *(f"{m}.py" for m in modules)]
    return {
        name: folder / name
        for name in names
        if len(name.encode()) < 200
        # /usr/bin/python3 and /dev/stdin are the machine's, not the system's.
        and (not Path(name).is_absolute() or Path(name).suffix[1:].isalpha())
        and (folder / name).is_file()
    }

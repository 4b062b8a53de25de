"""Running a user's command over lines of text."""

import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from nsmt_assets.errors import NsmtError
from nsmt_assets.text.textfile import decode


def run_on_lines(command: str, lines: Sequence[str], folder: Path | None = None) -> str:
    """What the command prints. No shell is involved, and the text goes to standard input."""
    given = "".join(f"{line}\n" for line in lines).encode()
    try:
        done = subprocess.run(
            shlex.split(command), input=given, capture_output=True, cwd=folder, check=False
        )
    except (OSError, ValueError, IndexError) as error:
        raise NsmtError(f"`{command}` could not be started: {error}. Check the command.") from None
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip()[-1000:]
        raise NsmtError(f"`{command}` ended with status {done.returncode}. {last_words}".strip())
    return decode(done.stdout, f"The output of `{command}`")

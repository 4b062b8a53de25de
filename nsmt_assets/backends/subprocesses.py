"""Calling a function in other processes, which report to this one and never outlive it."""

import json
import os
import pickle
import select
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from nsmt_assets.backends import interruption
from nsmt_assets.errors import NsmtError
from nsmt_assets.progress import Report

_SECONDS_TO_SAVE = 120
_LAST_WORDS = 1500


def call(
    function: str,
    arguments: Sequence[Any],
    report: Report,
    environments: Sequence[Mapping[str, str]],
) -> Any:
    """Run "module:name" as `name(*arguments, report)`, in one process for each environment.

    Gives the first one's result. Only the first one reports.
    """
    with tempfile.TemporaryDirectory(prefix="nsmt-") as name, ExitStack() as stack:
        folder = Path(name)
        (folder / "call").write_bytes(pickle.dumps((function, arguments)))
        children = [_start(folder, rank, env, stack) for rank, env in enumerate(environments)]
        try:
            _follow(children, report)
            crashed = [rank for rank, child in enumerate(children) if child.poll()]
        finally:
            _stop(children)
        # When one process fails the others do too, so a known cause goes before a crash.
        for path in sorted(folder.glob("error*")):
            raise pickle.loads(path.read_bytes())
        interruption.stop_if_asked()
        for rank in crashed:
            log = (folder / f"log{rank}").read_text(errors="replace").strip()[-_LAST_WORDS:]
            status = children[rank].returncode
            killed = " It may have run out of memory." if status == -signal.SIGKILL else ""
            raise NsmtError(f"{function} ended with status {status}.{killed}\n{log}")
        return pickle.loads((folder / "result0").read_bytes())


def _start(
    folder: Path, rank: int, environment: Mapping[str, str], stack: ExitStack
) -> subprocess.Popen[bytes]:
    package = str(Path(__file__).parents[2])
    # -P keeps the user's working folder from shadowing a library.
    start = f"import sys; sys.path.append({package!r}); import {__name__} as c; c.serve()"
    return stack.enter_context(
        subprocess.Popen(
            [sys.executable, "-P", "-c", start, str(folder), str(rank)],
            env={**os.environ, **environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stack.enter_context((folder / f"log{rank}").open("wb")),
            bufsize=0,
        )
    )


def _follow(children: list[subprocess.Popen[bytes]], report: Report) -> None:
    messages = children[0].stdout
    assert messages
    while not interruption.asked() and not any(child.poll() for child in children):
        if select.select([messages], [], [], 0.5)[0]:
            if not (line := messages.readline()):
                children[0].wait()
                return
            report(json.loads(line))


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    grace = 0 if any(child.poll() for child in children) else _SECONDS_TO_SAVE
    deadline = time.monotonic() + grace
    for child in children:
        assert child.stdin
        with suppress(BrokenPipeError):
            child.stdin.write(b"stop" if interruption.is_cancelled() else b"")
        child.stdin.close()
    for child in children:
        try:
            child.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            child.kill()


def _stop_with_parent() -> None:
    interruption.ask(signal.SIGTERM if os.read(0, 1) else signal.SIGHUP)
    time.sleep(_SECONDS_TO_SAVE)
    os._exit(1)


def serve() -> None:
    folder, rank = Path(sys.argv[1]), sys.argv[2]
    messages = os.dup(1)
    os.dup2(2, 1)

    def report(message: str) -> None:
        with suppress(BrokenPipeError):
            os.write(messages, f"{json.dumps(message)}\n".encode() if rank == "0" else b"")

    threading.Thread(target=_stop_with_parent, daemon=True).start()
    with interruption.on_signals(signal.SIGTERM, signal.SIGINT, signal.SIGUSR2):
        function, arguments = pickle.loads((folder / "call").read_bytes())
        try:
            result = resolve_name(function)(*arguments, report)
        except NsmtError as error:
            (folder / f"error{rank}").write_bytes(pickle.dumps(error))
            sys.exit(1)
    (folder / f"result{rank}").write_bytes(pickle.dumps(result))

"""Starting Dagster's webserver and daemon, keeping them current, and leaving none behind."""

import json
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import psutil
from filelock import FileLock, Timeout

from nsmt_assets.defs.input_files import file_keys
from nsmt_assets.defs.instance import dagster_home, open_instance
from nsmt_assets.defs.keys import TRAINING_POOL
from nsmt_assets.defs.step import open_builder
from nsmt_assets.errors import NsmtError
from nsmt_assets.files import read_json, write_json
from nsmt_assets.pipeline.store.seal import stamp
from nsmt_assets.pipeline.study.plan import StudyPlan

_SECONDS_BETWEEN_LOOKS = 10
_SECONDS_TO_FREE_THE_PORT = 60
_SECONDS_TO_RELOAD = 120


def _note(plan: StudyPlan) -> Path:
    return dagster_home(plan) / "services.json"


@contextmanager
def sole_ui(plan: StudyPlan, host: str, port: int) -> Iterator[None]:
    """Two daemons would both launch each run. Clears away what a killed UI has left."""
    lock = FileLock(dagster_home(plan) / "ui.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise NsmtError(
            f"`nsmt ui` is already running for {plan.study.name}. Use that one, or stop it first."
        ) from None
    try:
        _wait_for_port(host, port, _SECONDS_TO_FREE_THE_PORT if _stop_orphans(plan) else 0)
        with open_instance(plan, has_daemon=False) as instance:
            # Or the UI would list the pool only once a training had queued for it.
            if TRAINING_POOL not in instance.event_log_storage.get_concurrency_keys():
                instance.event_log_storage.initialize_concurrency_limit_to_default(TRAINING_POOL)
        yield
    finally:
        _stop_orphans(plan)
        lock.release()


def _stop_orphans(plan: StudyPlan) -> bool:
    """Whether there were any. A process's start time tells it from a later one with its number."""
    found = False
    with suppress(OSError, ValueError):
        for pid, started in read_json(_note(plan)):
            with suppress(psutil.Error):
                if (process := psutil.Process(pid)).create_time() == started:
                    found = True
                    process.terminate()
        _note(plan).unlink()
    return found


def _wait_for_port(host: str, port: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return socket.create_server((host, port)).close()
        except OSError as error:
            if time.monotonic() > deadline:
                raise NsmtError(
                    f"Port {port} cannot be used on {host} ({error.strerror}). "
                    "Choose another with --port."
                ) from None
        time.sleep(0.5)


def _shape(path: Path, own: str) -> object:
    """All that Dagster learns only by loading the definitions again."""
    study = open_builder(str(path))
    assets = study.graph.assets.values()
    grid = [(asset.key, asset.languages, asset.architectures) for asset in assets]
    return grid, file_keys(study), study.plan.study.automation.schedule, own and stamp(Path(own))


def _reload(host: str, port: int) -> None:
    request = Request(
        f"http://{'127.0.0.1' if host == '0.0.0.0' else host}:{port}/graphql",
        json.dumps({"query": "mutation { reloadWorkspace { __typename } }"}).encode(),
        {"Content-Type": "application/json"},
    )
    build_opener(ProxyHandler({})).open(request, timeout=_SECONDS_TO_RELOAD).close()


def serve(
    plan: StudyPlan,
    host: str,
    port: int,
    environment: Mapping[str, str],
    say: Callable[[str], None],
) -> None:
    """Until Ctrl+C. Dagster reloads its definitions whenever the study's assets change."""
    command = [sys.executable, "-m", "nsmt_assets.defs.dev", "dev", "-m", "nsmt_assets.definitions"]
    command += ["--host", host, "--port", str(port), "--log-level", "warning"]
    own, noted = environment["NSMT_ASSETS"], list[tuple[int, float]]()
    loaded = _shape(plan.path, own)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    # The end of its standard input, also at this process's death, is its sign to shut down.
    dev = subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
    try:
        due = time.monotonic() + _SECONDS_BETWEEN_LOOKS
        while dev.poll() is None:
            with suppress(psutil.Error, OSError):
                services = psutil.Process(dev.pid).children()
                if new := {(p.pid, p.create_time()) for p in services}.difference(noted):
                    noted += new
                    write_json(_note(plan), noted)
            if time.monotonic() > due:
                loaded = _follow(plan.path, own, loaded, lambda: _reload(host, port), say)
                due = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            time.sleep(1)
    except KeyboardInterrupt:
        return
    finally:
        dev.communicate()
    if dev.returncode:
        raise NsmtError(f"Dagster ended with status {dev.returncode}. Start `nsmt ui` again.")


def _follow(
    path: Path, own: str, loaded: object, reload: Callable[[], None], say: Callable[[str], None]
) -> object:
    """Gives the shape that is loaded now, or the fault that stands in the way."""
    try:
        shape = _shape(path, own)
    except NsmtError as error:
        if str(error) != loaded:
            say(f"Nothing is refreshed until this is fixed: {error}")
        return str(error)
    if shape == loaded:
        return loaded
    try:
        reload()
    except OSError:
        # The webserver is still starting.
        return loaded
    say("The study has changed, and the UI has reloaded it.")
    return shape

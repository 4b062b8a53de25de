"""`dagster dev`, which shuts down when the `nsmt ui` that started it is gone, however it ended."""

import os
import runpy
import signal
import threading
import time
import warnings

from nsmt_assets.defs.internals import use_webserver

_SECONDS_BETWEEN_INTERRUPTS = 5


def _stop_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGINT)


def main() -> None:
    last = -float("inf")

    def interrupt(number: int, frame: object) -> None:
        """One Ctrl+C arrives twice, and the second would break into the shutdown."""
        nonlocal last
        if time.monotonic() - last > _SECONDS_BETWEEN_INTERRUPTS:
            last = time.monotonic()
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    # `dg dev`, which Dagster now recommends, needs a project folder that a study does not have.
    warnings.filterwarnings("ignore", "Function `dev_command` is superseded")
    use_webserver("nsmt_assets.defs.webserver")
    runpy.run_module("dagster", run_name="__main__")


if __name__ == "__main__":
    main()

"""What a Slurm job does on its node."""

import os
import signal
import socket
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from submitit.helpers import Checkpointable

from nsmt_assets.backends import interruption
from nsmt_assets.errors import Cancelled, NsmtError
from nsmt_assets.pipeline.launch.devices import free_device
from nsmt_assets.pipeline.launch.tasks import Task, perform
from nsmt_assets.pipeline.study.machine import Compute


@dataclass
class OnNode:
    task: Task
    compute: Compute
    processes: int
    progress: Path
    """A file of messages, which whoever waits for the job reads."""

    def _report(self, message: str) -> None:
        with self.progress.open("a", encoding="utf-8") as file:
            file.write(f"{message}\n")

    def __call__(self) -> Any:
        """A user's mistake is given back, so that it keeps its short message."""
        with interruption.on_signals(signal.SIGUSR2, signal.SIGTERM) as received:
            again = os.environ.get("SLURM_RESTART_COUNT")
            restart = f", restart {again}" if again else ""
            self._report(f"started on {socket.gethostname()}{restart}")
            try:
                return perform(self.task, free_device(self.compute, self.processes), self._report)
            except Cancelled as stop:
                self._report(str(stop).partition(". ")[0].lower())
                is_ending = signal.SIGTERM in received
            except NsmtError as error:
                return error
        # The state is saved. Slurm warns of a time limit by SIGUSR2, on which submitit requeues.
        # SIGTERM is a cancellation or a pre-emption, after which Slurm itself decides.
        if not is_ending:
            self._report("the job is about to end; asking to be requeued")
            signal.raise_signal(signal.SIGUSR2)
        sys.exit(1)


class ResumableOnNode(OnNode, Checkpointable):
    """submitit requeues only such a one at a time limit."""

"""The keys that say where and when work runs. None is part of a fingerprint."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from nsmt_assets.hardware import Limits
from nsmt_assets.pipeline.study.values import Block, Count, Note, matching, one_of


class Compute(Block):
    device: Annotated[str, one_of("device", "auto", "cpu", "cuda")] = "auto"
    threads: Count | None = None
    processes: Count = 1
    mixed_precision: bool | None = None
    prefetch: bool = False
    compile: bool = False

    @property
    def limits(self) -> Limits:
        """What the scorer may use."""
        return Limits(self.threads, may_use_gpu=self.device != "cpu")


def _minutes(value: Any) -> Any:
    """Slurm's forms of a time limit."""
    form = r"(?:(\d+)-)?(\d+)(?::(\d\d))?(?::(\d\d))?"
    if not (parts := re.fullmatch(form, value) if isinstance(value, str) else None):
        return value
    days, *clock = parts.groups()
    numbers = [int(part) for part in clock if part]
    if not days and len(numbers) < 3:
        # Slurm reads "5" and "5:30" as minutes and seconds, but "1-5" as a day and hours.
        numbers.insert(0, 0)
    hours, minutes, seconds = [*numbers, 0, 0][:3]
    return 1440 * int(days or 0) + 60 * hours + minutes + bool(seconds)


_Word = Annotated[Note, matching(r"[\w.,:@&|*+/\[\]-]+", "one word, as sbatch takes it")]


def _one_line(value: bool | str) -> bool | str:
    """An option is a comment in the batch script, so a second line of it would be a command."""
    if isinstance(value, bool):
        return value
    if not value.strip().isprintable():
        raise ValueError(
            "a value must be one line, with no control characters. Commands go in `setup`."
        )
    return value.strip()


class Slurm(Block):
    partition: _Word | None = None
    cpu_partition: _Word | None = None
    """For jobs that cannot use a GPU, where `partition` takes only those that ask for one."""
    account: _Word | None = None
    qos: _Word | None = None
    gpus: Annotated[int, Field(ge=0, strict=True)] = 1
    cpus: Count = 4
    memory: (
        Annotated[Note, matching(r"\d+([KMGT]B?)?", "an amount of memory such as 32G")] | None
    ) = None
    time: Annotated[Count, BeforeValidator(_minutes)] = 1440
    max_jobs: Count = 4
    max_requeues: Annotated[int, Field(ge=0)] = 100
    setup: Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = []
    options: dict[
        Annotated[str, matching("[a-z][a-z_-]*", "an option of sbatch")],
        Annotated[bool | Note, AfterValidator(_one_line)],
    ] = {}


class Automation(Block):
    schedule: Annotated[
        str, matching(r"@\w+|([\w*/,#-]+ +){4}[\w*/,#-]+", "a cron line such as '0 3 * * *'")
    ] = "0 3 * * *"
    retrain: bool = False
    send_requests: bool = False
    settle_seconds: Count = 15

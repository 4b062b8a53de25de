"""A Dagster run's view of a build: whether it was terminated, and what comes through Pipes."""

import signal
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

import dagster as dg

from nsmt_assets.backends import interruption
from nsmt_assets.errors import Cancelled
from nsmt_assets.pipeline.store.job import Watcher

PART_OF = "nsmt/part_of"
"""A tag: the run of `refresh` or `build_study` that launched this one."""

_SECONDS_BETWEEN_POLLS = 1
_SECONDS_TO_SAVE = 150
_SECONDS_OF_ONE_REQUEST = 2
_ENDED = [dg.DagsterRunStatus.CANCELING, dg.DagsterRunStatus.CANCELED]


@contextmanager
def stopping_between_updates() -> Iterator[None]:
    """Take Terminate and Ctrl+C as a request, on which a training saves its state and stops.

    Dagster would raise in the middle of an update, when there is no whole state to save. That is
    still done on a second request, and if the first goes unheard.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    first: float | None = None

    def on_signal(number: int, frame: object) -> None:
        nonlocal first
        if first is None:
            first = time.monotonic()
            interruption.ask(number)
            signal.alarm(_SECONDS_TO_SAVE)
        elif time.monotonic() - first > _SECONDS_OF_ONE_REQUEST:
            raise dg.DagsterExecutionInterruptedError

    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)
    with interruption.on_signals(*numbers):
        for number in numbers:
            signal.signal(number, on_signal)
        try:
            yield
            interruption.stop_if_asked()
        finally:
            if first is not None:
                signal.alarm(0)


class RunWatcher(Watcher):
    def __init__(self, context: dg.AssetExecutionContext) -> None:
        self._context = context
        self._session: dg.PipesSession | None = None
        self._polled, self._observed = 0.0, 0

    def poll(self, now: bool = False) -> None:
        if not now and time.monotonic() - self._polled < _SECONDS_BETWEEN_POLLS:
            return
        self._polled = time.monotonic()
        self._observe_curve()
        interruption.stop_if_asked()
        # Terminate in the UI cannot signal a run that the command line started.
        if self.was_terminated():
            raise Cancelled("The run was terminated. The next one resumes where it stopped.")

    def was_terminated(self) -> bool:
        instance, own = self._context.instance, self._context.run
        # A run that was executed again inherits the tag, but is part of nothing.
        whole = None if own.parent_run_id else own.tags.get(PART_OF)
        ids = [own.run_id, *filter(None, [whole])]
        ended = instance.get_run_records(dg.RunsFilter(run_ids=ids, statuses=_ENDED))
        if ended and own.run_id not in [record.dagster_run.run_id for record in ended]:
            # Or this run would end as a failure.
            instance.report_run_canceling(own)
        return bool(ended)

    @contextmanager
    def pipes(self) -> Iterator[Mapping[str, str]]:
        injector, reader = dg.PipesEnvContextInjector(), dg.PipesTempFileMessageReader()
        with ExitStack() as stack:
            with warnings.catch_warnings():
                # Dagster's own code calls a preview of its own, and warns the user of that.
                warnings.simplefilter("ignore", dg.PreviewWarning)
                session = dg.open_pipes_session(self._context, injector, reader)
                self._session = stack.enter_context(session)
            yield self._session.get_bootstrap_env_vars()
        self._observe_curve()

    def _observe_curve(self) -> None:
        """Each validation is an observation of the asset, which the UI plots as it comes."""
        context = self._context
        if not self._session:
            return
        for point in self._session.get_custom_messages()[self._observed :]:
            self._observed += 1
            context.log_event(
                dg.AssetObservation(
                    context.asset_key, partition=context.partition_key, metadata=point
                )
            )

"""A Dagster run's view of a build: whether it was terminated, and what comes through Pipes."""

import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

import dagster as dg

from nsmt_assets.backends import interruption
from nsmt_assets.errors import Cancelled
from nsmt_assets.pipeline.store.job import Watcher

_SECONDS_BETWEEN_POLLS = 1
_ENDED = (dg.DagsterRunStatus.CANCELING, dg.DagsterRunStatus.CANCELED)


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
        run = self._context.instance.get_run_by_id(self._context.run.run_id)
        if run and run.status in _ENDED:
            raise Cancelled("The run was terminated. The next one resumes where it stopped.")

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
        for point in self._session.get_custom_messages()[self._observed :] if self._session else ():
            self._observed += 1
            context.log_event(
                dg.AssetObservation(
                    context.asset_key, partition=context.partition_key, metadata=point
                )
            )

"""Executors in which a task that raises, dies or hangs fails alone."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from typing import Any

from glassgap.errors import TaskError
from glassgap.study.definition import Study
lazy from glassgap.run.dask_workers import DaskWorkers
lazy from glassgap.run.local_workers import LocalWorkers


class Inline(Executor):
    """Runs each task at once in this process, for benchmarks and for debugging."""

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(TaskError.of(error))
        return future


class Workers(ThreadPoolExecutor):
    """Runs up to ``slots`` tasks at once, each watched by a thread of the driver."""

    def __init__(self, slots: int, time_limit: float) -> None:
        super().__init__(slots)
        self.slots, self.time_limit = slots, time_limit
        self._stopped = threading.Event()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return super().submit(self._guarded, fn, args, kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Stop at once. Tasks that are queued or running end in ``CancelledError``."""
        if not self._stopped.is_set():
            self._stopped.set()
            self._close()
        super().shutdown(wait)

    def _guarded(self, fn: Callable[..., Any], args: tuple, kwargs: dict) -> Any:
        try:
            if not self._stopped.is_set():
                return self._run(fn, args, kwargs)
        except Exception as error:
            if not self._stopped.is_set():
                if isinstance(error, TimeoutError):
                    raise TaskError(
                        f"it ran past the time limit of {self.time_limit:g} s"
                    ) from None
                raise TaskError.of(error) from error
        raise CancelledError

    def _run(self, fn: Callable[..., Any], args: tuple, kwargs: dict) -> Any:
        raise NotImplementedError

    def _close(self) -> None:
        raise NotImplementedError


def start_workers(study: Study, *, fork: bool = False) -> Workers:
    """Start the workers that the settings ask for; see ``LocalWorkers`` for ``fork``."""
    settings, limit = study.settings, study.recipe.time_limit
    if settings.scheduler:
        return DaskWorkers(settings.scheduler, settings.jobs, limit)
    return LocalWorkers(settings.jobs, limit, fork=fork)

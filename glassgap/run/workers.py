"""Executors in which a task that raises, dies or hangs fails alone."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from queue import LifoQueue
from typing import Any

import loky
from tqdm import tqdm

from glassgap.errors import GlassgapError, InputError
from glassgap.run.process import collect_seldom

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


class TaskError(GlassgapError):
    """A task raised, ran out of time, or took its worker down with it."""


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
                raise TaskError(f"{type(error).__name__}: {error}") from error
        raise CancelledError

    def _run(self, fn: Callable[..., Any], args: tuple, kwargs: dict) -> Any:
        raise NotImplementedError

    def _close(self) -> None:
        raise NotImplementedError


class LocalWorkers(Workers):
    """One process a slot, so that one can be killed without touching the others."""

    def __init__(self, jobs: int | None, time_limit: float) -> None:
        super().__init__(jobs or loky.cpu_count(), time_limit)
        self._processes: set[loky.ProcessPoolExecutor] = set()
        self._lock = threading.Lock()
        # Last in, first out: a warm worker is preferred, and spare ones are never started.
        self._idle: LifoQueue[loky.ProcessPoolExecutor | None] = LifoQueue()
        for _ in range(self.slots):
            self._idle.put(None)

    def _run(self, fn: Callable[..., Any], args: tuple, kwargs: dict) -> Any:
        # A worker may be killed for reasons of its own, so its task gets a second one.
        with suppress(loky.BrokenProcessPool):
            return self._attempt(fn, args, kwargs)
        try:
            return self._attempt(fn, args, kwargs)
        except loky.BrokenProcessPool:
            raise ChildProcessError("its worker died twice, perhaps for lack of memory") from None

    def _attempt(self, fn: Callable[..., Any], args: tuple, kwargs: dict) -> Any:
        process = self._idle.get()
        try:
            with self._lock:
                if self._stopped.is_set():
                    raise CancelledError
                process = process or loky.ProcessPoolExecutor(
                    1, initializer=_start_worker, initargs=(os.getpid(),), env=ONE_THREAD
                )
                self._processes.add(process)
                future = process.submit(fn, *args, **kwargs)
            return future.result(self.time_limit)
        except (TimeoutError, loky.BrokenProcessPool):
            if process:
                process.shutdown(kill_workers=True)
                self._processes.discard(process)
            process = None
            raise
        finally:
            self._idle.put(process)

    def _close(self) -> None:
        with self._lock:
            for process in list(self._processes):
                process.shutdown(kill_workers=True)


class DaskWorkers(Workers):
    """The same tasks on a Dask cluster, which reruns those of a worker that it loses."""

    def __init__(self, address: str, jobs: int | None, time_limit: float) -> None:
        try:
            self._client = import_module("distributed").Client(
                address, timeout=10, set_as_default=False
            )
        except ImportError:
            raise InputError(
                "--scheduler needs Dask: install glassgap with its `dask` extra."
            ) from None
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach the Dask scheduler at {address}: {error}") from None
        threads = sum(self._client.nthreads().values())
        if not threads:
            self._client.close()
            raise InputError(f"The Dask scheduler at {address} has no workers; start some first.")
        super().__init__(jobs or threads, time_limit)

    def _run(self, fn: Callable[..., Any], args: tuple, kwargs: dict) -> Any:
        # Wrapped, or Dask would search the arguments for futures and rebuild their containers.
        future = self._client.submit(_Call(fn, args, kwargs), pure=False)
        try:
            return future.result(self.time_limit)
        finally:
            future.release()

    def _close(self) -> None:
        self._client.close()


class _Call:
    def __init__(self, fn: Callable[..., Any], args: tuple, kwargs: dict) -> None:
        self.fn, self.args, self.kwargs = fn, args, kwargs

    def __call__(self) -> Any:
        return self.fn(*self.args, **self.kwargs)


def _start_worker(driver: int) -> None:
    """Leave Ctrl-C to the driver, and do not outlive it even if it is killed outright."""

    def follow() -> None:
        while os.getppid() == driver:
            time.sleep(0.5)
        os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # pymfe's progress bars would take a system-wide semaphore, which a killed worker leaks.
    tqdm.set_lock(threading.RLock())
    if os.name == "posix":
        threading.Thread(target=follow, daemon=True).start()

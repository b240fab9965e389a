"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from typing import Any

import loky
from tqdm import tqdm

from glassgap.run.process import WORKER_ENVIRONMENT, collect_seldom
from glassgap.run.workers import Workers

#: Seconds for which an idle worker waits for the next study of the same Python session.
IDLE_SECONDS = 300

_warm: list[tuple[object, loky.ProcessPoolExecutor]] = []


class LocalWorkers(Workers):
    """One process a slot, so that one can be killed without touching the others.

    A library's pool cannot do that: in loky's, joblib's and the standard one, a task that hangs or
    dies ends every other task that is running.

    Parameters
    ----------
    fork : bool
        On Linux, fork the workers now, which spares each its imports. That is safe only in a
        process of our own, before it starts threads. Otherwise workers start when they are needed,
        and stay for a later study.
    """

    def __init__(self, jobs: int, time_limit: float, *, fork: bool = False) -> None:
        super().__init__(jobs or loky.cpu_count(), time_limit)
        self._busy: set[loky.ProcessPoolExecutor] = set()
        self._lock, self._keep = threading.Lock(), not fork
        # A worker from an earlier study must see the same modules and files as a new one would.
        self._context = (Path.cwd(), tuple(sys.path))
        self._idle: list[loky.ProcessPoolExecutor] = []
        while _warm:
            context, process = _warm.pop()
            if context == self._context:
                self._idle.append(process)
            else:
                process.shutdown(kill_workers=True)
        if fork and sys.platform == "linux":
            for _ in range(self.slots):
                self._idle.append(_process(context=multiprocessing.get_context("fork")))
                self._idle[-1].submit(int).result()

    def _run(self, fn: Callable[..., Any], args: tuple, kwargs: dict) -> Any:
        # A worker may be killed for reasons of its own, so its task gets a second one.
        with suppress(loky.BrokenProcessPool):
            return self._attempt(fn, args, kwargs)
        try:
            return self._attempt(fn, args, kwargs)
        except loky.BrokenProcessPool:
            raise ChildProcessError("its worker died twice, perhaps for lack of memory") from None

    def _attempt(self, fn: Callable[..., Any], args: tuple, kwargs: dict) -> Any:
        with self._lock:
            if self._stopped.is_set():
                raise CancelledError
            # The worker that was used last has the most in its cache.
            process = (
                self._idle.pop()
                if self._idle
                else _process(env=WORKER_ENVIRONMENT, timeout=IDLE_SECONDS)
            )
            self._busy.add(process)
        healthy = True
        try:
            return process.submit(fn, *args, **kwargs).result(self.time_limit)
        except TimeoutError, loky.BrokenProcessPool:
            healthy = False
            process.shutdown(kill_workers=True)
            raise
        finally:
            with self._lock:
                self._busy.discard(process)
                self._idle += [process] * healthy

    def _close(self) -> None:
        with self._lock:
            for process in (*self._busy, *([] if self._keep else self._idle)):
                process.shutdown(kill_workers=True)
            _warm.extend((self._context, process) for process in self._idle * self._keep)


def _process(**options: Any) -> loky.ProcessPoolExecutor:
    return loky.ProcessPoolExecutor(
        1, initializer=_start_worker, initargs=(os.getpid(),), **options
    )


def _start_worker(driver: int) -> None:
    """Leave Ctrl-C to the driver, and do not outlive it even if it is killed outright."""

    def follow() -> None:
        while os.getppid() == driver:
            time.sleep(0.5)
        os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # pymfe's progress bars would take a system-wide semaphore, which a killed worker leaks.
    tqdm.set_lock(threading.RLock())
    if os.name == "posix":
        threading.Thread(target=follow, daemon=True).start()

"""Workers on a Dask cluster."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from glassgap.errors import InputError
from glassgap.run.workers import Workers


class DaskWorkers(Workers):
    """The same tasks on a Dask cluster, which reruns those of a worker that it loses."""

    def __init__(self, address: str, jobs: int, time_limit: float) -> None:
        try:
            self._distributed = import_module("distributed")
            self._client = self._distributed.Client(address, timeout=10, set_as_default=False)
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
        started = self._distributed.Event(client=self._client)
        future = self._client.submit(_Call(fn, args, kwargs, started.name), pure=False)
        try:
            # On a shared cluster a task may queue for long, which is no fault of its own.
            while not (started.wait(0.2) or future.done()):
                pass
            return future.result(self.time_limit)
        finally:
            future.release()
            if not self._stopped.is_set():
                started.clear()

    def _close(self) -> None:
        self._client.close()


class _Call:
    def __init__(self, fn: Callable[..., Any], args: tuple, kwargs: dict, event: str) -> None:
        self.fn, self.args, self.kwargs, self.event = fn, args, kwargs, event

    def __call__(self) -> Any:
        import_module("distributed").Event(self.event).set()
        return self.fn(*self.args, **self.kwargs)

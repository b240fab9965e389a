"""What the tasks of one process share: a lock, one thread, and encoded rows."""

import threading
import warnings
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

from glassgap.encoding.training_set import TrainingSet

# wittgenstein and pymfe use the global random generators, so a process runs one task at a time.
_one_at_a_time = threading.RLock()
#: Four folds and the refit come round in turn, so a set is of no use unless this many fit.
MIN_SETS = 5


class TrainingSetCache:
    """The training sets that were used last, as far as what they hold fits into ``max_bytes``."""

    def __init__(self, max_bytes: int, max_sets: int) -> None:
        self.max_bytes, self.max_sets = max_bytes, max_sets
        self._sets: dict[Hashable, TrainingSet] = {}
        self._sizes: dict[Hashable, int] = {}

    def get(self, key: Hashable, compute: Callable[[], TrainingSet]) -> TrainingSet:
        if self._sets:
            # A set grows while it is used, so the one that was handed out last is measured again.
            last = next(reversed(self._sets))
            self._sizes[last] = self._sets[last].nbytes
            if last != key and self._sizes[last] * MIN_SETS > self.max_bytes:
                del self._sets[last], self._sizes[last]
        found = self._sets.pop(key, None)
        while self._sets and (
            len(self._sets) >= self.max_sets or sum(self._sizes.values()) > self.max_bytes
        ):
            oldest = next(iter(self._sets))
            del self._sets[oldest], self._sizes[oldest]
        found = compute() if found is None else found
        self._sets[key], self._sizes[key] = found, self._sizes.get(key, 0)
        return found

    def clear(self) -> None:
        self._sets.clear()
        self._sizes.clear()


TRAINING_SETS = TrainingSetCache(max_bytes=400_000_000, max_sets=200)


@contextmanager
def single_task() -> Iterator[None]:
    """Run a task alone and on one thread, so that its result is the same on any worker."""
    with _one_at_a_time, _thread_pools().limit(limits=1), warnings.catch_warnings():
        # Trials are meant to include settings that do not converge.
        warnings.simplefilter("ignore")
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()

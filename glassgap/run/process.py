"""Settings for the processes that glassgap owns. A user's own process is left as it is."""

import atexit
import gc

WORKER_ENVIRONMENT = {
    **{f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL")},
    "VECLIB_MAXIMUM_THREADS": "1",
    # loky would take a worker's cache, which is bounded, for a leak and restart it.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}


def collect_seldom() -> None:
    """Keep the garbage collector from walking the libraries' many objects again and again."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)

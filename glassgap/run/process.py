"""Settings for the processes that glassgap owns. A user's own process is left as it is."""

from __future__ import annotations

import atexit
import gc


def collect_seldom() -> None:
    """Keep the garbage collector from walking the libraries' many objects again and again."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)

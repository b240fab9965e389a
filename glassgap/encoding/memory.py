"""How much memory encoded rows hold, so that a cache of them can be bounded."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassgap.encoding.features import Feature
from glassgap.readable import Cells


def reachable_arrays(root: object) -> Iterator[NDArray[Any]]:
    """Yield each array that can be reached through containers and encoded data, once."""
    seen: set[int] = set()
    waiting = [root]
    while waiting:
        if id(item := waiting.pop()) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, np.ndarray):
            if isinstance(item.base, np.ndarray):
                waiting.append(item.base)
            else:
                yield item
        elif isinstance(item, Feature):
            waiting.append(item.seen)
        elif isinstance(item, Cells):
            waiting.append(item.values)
        elif isinstance(item, dict):
            waiting += item.values()
        elif isinstance(item, list | tuple):
            # A cache asks often, and long lists of plain numbers would take most of the time.
            waiting += item if item and not isinstance(item[0], list | int | float) else ()
        elif type(item).__module__.startswith(("glassgap.encoding", "glassgap.learners")):
            waiting += getattr(item, "__dict__", {}).values()

"""The one way in which learners compile their inner loops."""

from collections.abc import Callable
from typing import Any

from numba import njit


def jit(function: Callable[..., Any]) -> Any:
    """Compile with numba on first use, and keep the result on disk where that is possible.

    Division by zero gives infinity or NaN, as in NumPy.
    """
    try:
        return njit(cache=True, error_model="numpy")(function)
    except RuntimeError:  # Neither the package's folder nor the user's cache can be written.
        return njit(error_model="numpy")(function)

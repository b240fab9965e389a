"""Short decimals, for thresholds and points that a person can apply by hand."""

import math


def shortest_between(low: float, high: float, near: float) -> float:
    """Return the shortest decimal in ``[low, high)``; of several, the nearest to ``near``.

    Examples
    --------
    >>> shortest_between(0.01284, 0.01297, near=0.01291)
    0.0129
    """
    if low <= 0 < high:
        return 0.0
    coarsest = math.floor(math.log10(max(abs(low), abs(high)))) + 1
    for exponent in range(coarsest, max(coarsest - 18, -300), -1):
        nearest = round(min(max(near, low), high) / 10.0**exponent)
        for digits in (nearest, nearest - 1, nearest + 1):
            if low <= (value := float(f"{digits}e{exponent}")) < high:
                return value
    return float(low)


def significant(value: float, digits: int) -> float:
    return float(f"{value:.{digits - 1}e}") + 0.0


def spell(value: float) -> str:
    """Write a number with exactly the digits that read back as the same float."""
    return repr(float(value) + 0.0).removesuffix(".0")

"""Candidate thresholds for a number: the roundest ones near its quantiles."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from glassgap.learners.jit import jit
from glassgap.readable.cells import Floats

#: The roundest number between each two neighbouring quantiles is a candidate. They crowd together
#: in the tails, where the risk tends to change fastest.
QUANTILES = np.r_[
    0.004, 0.012, 0.025, 0.045, np.linspace(0.075, 0.925, 14), 0.955, 0.975, 0.988, 0.996
]


def round_thresholds(values: Floats, copies: Floats | None, min_rows: float) -> Floats:
    """Return rising thresholds, each with at least ``min_rows`` rows on either side.

    Examples
    --------
    >>> round_thresholds(np.repeat([0.0, 1, 2, 7, 9], [60, 20, 10, 8, 2]), None, 5).tolist()
    [0.0, 1.0, 5.0]
    """
    if copies is None:
        return _thresholds(np.sort(values), np.arange(1.0, len(values) + 1), QUANTILES, min_rows)
    order = np.argsort(values)
    return _thresholds(values[order], copies[order].cumsum(), QUANTILES, min_rows)


@jit
def _thresholds(values: Floats, below: Floats, quantiles: Floats, min_rows: float) -> Floats:
    # Gap i lies between values[i] and values[i + 1].
    gaps = np.empty(len(values), dtype=np.intp)
    count = 0
    for i in range(len(values) - 1):
        if values[i] < values[i + 1] and min_rows <= below[i] <= below[-1] - min_rows:
            gaps[count] = i
            count += 1
    found = np.empty(2 * len(quantiles) + 2)
    kept = first = 0
    while first < count:
        last = first
        if count > len(quantiles):
            end = 0
            while end < len(quantiles) and quantiles[end] * below[-1] < below[gaps[first]]:
                end += 1
            limit = quantiles[end] * below[-1] if end < len(quantiles) else below[-1]
            while last + 1 < count and below[gaps[last + 1]] <= limit:
                last += 1
        middle = values[gaps[(first + last) // 2]]
        found[kept] = roundest(values[gaps[first]], values[gaps[last] + 1], middle)
        kept += 1
        first = last + 1
    return found[:kept]


@jit
def roundest(low: float, high: float, near: float) -> float:
    """Return the roundest number in ``[low, high)``, by steps of ..., 100, 50, 10, 5, 1, 0.5, ..."""
    if low <= 0 < high:
        return 0.0
    coarsest = math.floor(math.log10(max(abs(low), abs(high))))
    if abs(coarsest) > 280:
        return low
    for exponent in range(coarsest, coarsest - 16, -1):
        # Dividing by a power of ten gives the float that prints as the short decimal.
        up, down = 10.0 ** float(max(exponent, 0)), 10.0 ** float(max(-exponent, 0))
        for step in (5.0, 1.0):
            nearest = np.rint(near * down / up / step)
            for multiple in (nearest, nearest + 1, nearest - 1):
                value = multiple * step * up / down
                if low <= value < high:
                    return value
    return low


@jit
def locate(values: Floats, thresholds: Floats, codes: Floats, slots: NDArray[np.uint8]) -> None:
    """Write each value's slot: its interval, then its special code, and last of all a blank."""
    for i in range(len(values)):
        slot = 0
        for threshold in thresholds:
            slot += values[i] > threshold
        for k in range(len(codes)):
            if values[i] == codes[k]:
                slot = len(thresholds) + 1 + k
        slots[i] = len(thresholds) + 1 + len(codes) if np.isnan(values[i]) else slot

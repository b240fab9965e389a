"""Candidate thresholds for a number: the roundest ones near its quantiles."""

import math

import numpy as np
from numpy.typing import NDArray

from glassgap.learners.jit import jit
from glassgap.readable.cells import Floats, Integers

#: There is one candidate between each two of these quantiles. They crowd together in the tails,
#: where the risk tends to change fastest.
QUANTILES = np.r_[0.012, 0.025, 0.045, np.linspace(0.075, 0.925, 14), 0.955, 0.975, 0.988, 1.0]
#: A value with this share of the rows, such as zero, has a candidate on each side.
COMMON_SHARE = 0.1
#: The log-likelihood that rounding a threshold may lose. A sharp jump in risk keeps its digits.
ROUNDING_LOSS = 4.0


def round_thresholds(
    values: Floats, labels: Integers, copies: Floats, min_rows: float
) -> tuple[Floats, Floats]:
    """Return rising thresholds with ``min_rows`` on either side, and how far from round each is.

    The second array counts digits: 0 for 50 or for a small count, and about 1 for an age of 52.

    Examples
    --------
    >>> values = np.repeat([0.0, 1, 2, 7, 9], [60, 20, 10, 8, 2])
    >>> round_thresholds(values, np.arange(100) % 2, np.ones(100), 5)[0].tolist()
    [0.0, 1.0, 5.0]
    """
    if not len(values):
        return np.empty(0), np.empty(0)
    order = np.argsort(values)
    distinct, below = _tally(values[order], labels[order], copies[order], labels.max() + 1)
    rows = below.sum(axis=1)
    thresholds, steps = _candidates(distinct, below, rows, QUANTILES * rows[-1], min_rows)
    if not len(thresholds):
        return thresholds, steps
    spread = (thresholds[-1] / 4 - thresholds[0] / 4) or steps[0]
    return thresholds, np.log10(np.maximum(np.minimum(np.abs(thresholds), spread) / steps, 1))


@jit
def _tally(
    values: Floats, labels: Integers, copies: Floats, n_classes: int
) -> tuple[Floats, Floats]:
    """Return the distinct sorted values, and each class's rows below each one and below all."""
    distinct, below = np.empty(len(values)), np.zeros((len(values) + 1, n_classes))
    count = 0
    for i in range(len(values)):
        if i == 0 or values[i] != values[i - 1]:
            distinct[count] = values[i]
            count += 1
            for k in range(n_classes):
                below[count, k] = below[count - 1, k]
        below[count, labels[i]] += copies[i]
    return distinct[:count], below[: count + 1]


@jit
def _candidates(
    distinct: Floats, below: Floats, rows: Floats, limits: Floats, min_rows: float
) -> tuple[Floats, Floats]:
    """Pick one threshold in each window of gaps. Gap ``i`` lies just below ``distinct[i]``."""
    total, end = rows[-1], len(distinct)
    thresholds, steps, gains = np.empty(end), np.empty(end), np.empty(end)
    count, first, window = 0, 1, 0
    while first < end and rows[first] < min_rows:
        first += 1
    while first < end and rows[first] <= total - min_rows:
        while limits[window] < rows[first]:
            window += 1
        last = first
        while (
            end > len(limits)
            and rows[last + 1] <= min(limits[window], total - min_rows)
            and max(rows[last] - rows[last - 1], rows[min(last + 2, end)] - rows[last + 1])
            < COMMON_SHARE * total
        ):
            last += 1
        # Gaps are compared on the window's rows, and as many again on each side.
        start, stop = max(2 * first - last - 1, 0), min(2 * last - first + 1, end)
        best = start + 1
        for gap in range(start + 1, stop):
            gains[gap] = _gain(below, rows, start, gap, stop)
            best = gap if gains[gap] > gains[best] else best
        low, high = first, last
        enough = gains[best] - ROUNDING_LOSS if first <= best <= last else -1.0
        while gains[low] < enough:
            low += 1
        while gains[high] < enough:
            high -= 1
        middle = distinct[(low + high) // 2 - 1]
        thresholds[count], steps[count] = roundest(distinct[low - 1], distinct[high], middle)
        count, first = count + 1, last + 1
    return thresholds[:count], steps[:count]


@jit
def _gain(below: Floats, rows: Floats, start: int, gap: int, stop: int) -> float:
    """Return half the chi-squared statistic of splitting a range of values at a gap."""
    share = (rows[gap] - rows[start]) / (rows[stop] - rows[start])
    gain = 0.0
    for k in range(below.shape[1]):
        both = below[stop, k] - below[start, k]
        gain += (below[gap, k] - below[start, k] - share * both) ** 2 / (both + 1e-9)
    return gain / (2 * share * (1 - share))


@jit
def roundest(low: float, high: float, near: float) -> tuple[float, float]:
    """Return the roundest number in ``[low, high)``, and its step: 50, 10, 5, 1 and so on."""
    if low <= 0 < high:
        return 0.0, 1.0
    coarsest = math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(coarsest, max(coarsest - 16, -300), -1):
        # Dividing by a power of ten gives the float that prints as the short decimal.
        up, down = 10.0 ** float(max(exponent, 0)), 10.0 ** float(max(-exponent, 0))
        for step in (5.0, 1.0):
            nearest = np.rint(near * down / up / step)
            for multiple in (nearest, nearest + 1, nearest - 1):
                value = multiple * step * up / down
                if low <= value < high:
                    return value, step * up / down
    return low, high - low


@jit
def locate(values: Floats, thresholds: Floats, codes: Floats) -> NDArray[np.uint8]:
    """Give each value's slot: its interval, then its special code, and last of all a blank."""
    slots = np.empty(len(values), dtype=np.uint8)
    for i in range(len(values)):
        slot = 0
        for threshold in thresholds:
            slot += values[i] > threshold
        for k in range(len(codes)):
            if values[i] == codes[k]:
                slot = len(thresholds) + 1 + k
        slots[i] = len(thresholds) + 1 + len(codes) if np.isnan(values[i]) else slot
    return slots

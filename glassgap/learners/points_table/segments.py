"""The best way to cut a sequence of slots into bins, by dynamic programming."""

from typing import NamedTuple

import numpy as np

from glassgap.learners.jit import jit
from glassgap.readable.cells import Floats, Integers

#: The courses that a variable's points may take, as flags.
UP, DOWN, PEAK, VALLEY, FREE = 1, 2, 4, 8, 16
#: Each bin beyond the usual number costs several times as much.
USUAL_BINS, SURCHARGE = 5, 4
#: The standard errors by which the event rates of neighbouring bins must differ.
MIN_DIFFERENCE = 0.5


class Slotted(NamedTuple):
    """What is known of each slot of a variable.

    Attributes
    ----------
    sums, curvatures : ndarray of shape (outputs, slots)
        A bin's value is its sum over its curvature, and it saves half of its sum times its value.
    rows : ndarray of shape (slots,)
    counts : ndarray of shape (2, slots), or (0, slots)
        Non-events and events. If given, the event rate must move as the value does at every cut.
    """

    sums: Floats
    curvatures: Floats
    rows: Floats
    counts: Floats


@jit
def _candidate_bins(
    sums: Floats, curvatures: Floats, rows: Floats, counts: Floats, min_rows: float
) -> tuple[Floats, Floats, Floats, Floats]:
    """For each bin of slots i to j - 1, give its saving, value, rate and the rate's variance."""
    size = len(rows)
    saved = np.full((size, size + 1), -np.inf)
    value, rate = np.zeros((size, size + 1)), np.zeros((size, size + 1))
    noise = np.zeros((size, size + 1))
    total, curvature = np.empty(len(sums)), np.empty(len(sums))
    for i in range(size):
        total[:], curvature[:] = 0.0, 1e-9
        held, events, weight = 0.0, 0.0, 1e-300
        for j in range(i, size):
            gain = 0.0
            for k in range(len(sums)):
                total[k] += sums[k, j]
                curvature[k] += curvatures[k, j]
                gain += total[k] ** 2 / curvature[k] / 2
            held += rows[j]
            if held >= min_rows or (i == 0 and j == size - 1):
                saved[i, j + 1] = gain
            value[i, j + 1] = rate[i, j + 1] = total[0] / curvature[0]
            if len(counts):
                events += counts[1, j]
                weight += counts[0, j] + counts[1, j]
                rate[i, j + 1] = events / weight
                noise[i, j + 1] = rate[i, j + 1] * (1 - rate[i, j + 1]) / weight
    return saved, value, rate, noise


@jit
def segment(
    sums: Floats,
    curvatures: Floats,
    rows: Floats,
    counts: Floats,
    prices: Floats,
    min_rows: float,
    max_bins: int,
    courses: int,
) -> tuple[Integers, float]:
    """Return each slot's bin, and the loss saved less the prices of the cuts.

    Parameters
    ----------
    sums, curvatures, rows, counts : ndarray
        The fields of a :class:`Slotted`.
    prices : ndarray of shape (slots - 1,)
    courses : int
        The allowed courses of the first output's values.
    """
    size, max_bins = len(rows), min(max_bins, len(rows))
    saved, value, rate, noise = _candidate_bins(sums, curvatures, rows, counts, min_rows)
    # A state is the last bin and a phase: rising, falling, past a peak, or past a valley.
    best = np.full((max_bins, size, size + 1, 4), -np.inf)
    came = np.zeros((max_bins, size, size + 1, 4), dtype=np.int16)
    for j in range(1, size + 1):
        if courses & (UP | PEAK | FREE):
            best[0, 0, j, 0] = saved[0, j]
        if courses & (DOWN | VALLEY):
            best[0, 0, j, 1] = saved[0, j]
    top, end = saved[0, size], (0, 0, 0)
    for b in range(1, max_bins):
        for i in range(b, size):
            for h in range(b - 1, i if b > 1 else 1):
                for phase in range(4):
                    before = best[b - 1, h, i, phase] - prices[i - 1] * (
                        SURCHARGE if b >= USUAL_BINS else 1
                    )
                    if before == -np.inf:
                        continue
                    on_rise, on_fall = _next_phases(phase, courses, b > 1)
                    for j in range(i + 1 if b + 1 < max_bins else size, size + 1):
                        rise, more = value[i, j] - value[h, i], rate[i, j] - rate[h, i]
                        after = on_rise if rise > 0 else on_fall
                        least = MIN_DIFFERENCE**2 * (noise[i, j] + noise[h, i])
                        if after < 0 or not rise * more > 0 or more**2 < least:
                            continue
                        if before + saved[i, j] > best[b, i, j, after]:
                            best[b, i, j, after] = before + saved[i, j]
                            came[b, i, j, after] = 4 * h + phase
            for phase in range(4):
                if best[b, i, size, phase] > top + 1e-9:
                    top, end = best[b, i, size, phase], (b, i, phase)

    bins = np.zeros(size, dtype=np.intp)
    (b, i, phase), j = end, size
    while b:
        bins[i:j] = b
        previous = came[b, i, j, phase]
        b, i, j, phase = b - 1, previous // 4, i, previous % 4
    return bins, top - saved[0, size]


@jit
def _next_phases(phase: int, courses: int, may_turn: bool) -> tuple[int, int]:
    """Return the phase after a rise and after a fall; -1 where that is not allowed."""
    if courses & FREE:
        return 0, 0
    if phase == 0:
        return 0, 2 if may_turn and courses & PEAK else -1
    if phase == 1:
        return 3 if may_turn and courses & VALLEY else -1, 1
    return (-1, 2) if phase == 2 else (3, -1)

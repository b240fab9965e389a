"""Numbers that may be no amounts: codes among them, or a whole column of codes."""

import re

import numpy as np

from glassgap.readable.cells import Floats
from glassgap.tables.guards import names

_NEGATIVE = re.compile(r"-(?:\d|9+\d|(\d)\1+)")
_HIGH = re.compile(r"9+[5-9]|([5-8])\1+")


def likely_codes(values: Floats) -> list[float]:
    """Return values such as -9, -8 or 999 that are frequent and lie outside all the others."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    low = distinct < 0
    if low.sum() > 9 or not _spelt_like(distinct[low], _NEGATIVE):
        low = _far_out(-distinct[::-1], _NEGATIVE, sign=-1)[::-1]
    elif low.sum() > 1 and distinct[low].max() == -1 and (~low).sum() < 4 * low.sum():
        low[:] = False  # A scale from -3 to 3.
    high = np.zeros_like(low)
    high[~low] = _far_out(distinct[~low], _HIGH)
    if (~low & ~high).sum() <= 2:
        return []
    frequent = [end for end in (low, high) if counts[end].sum() >= max(5, counts.sum() / 100)]
    return [float(code) for end in frequent for code in distinct[end]]


def looks_like_codes(name: str, values: Floats) -> bool:
    """Recognise whole numbers, such as postcodes, whose size means nothing."""
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if len(distinct) < 3 or distinct[0] < 0 or (distinct % 1).any():
        return False
    words = names.words_of(name)
    if words[-1] in names.CODE or names.POSTCODE & set(words):
        return True
    # Amounts of five digits recur this often only if they are round.
    recurring = len(distinct) < len(values) / 4 and np.mean(distinct % 5 == 0) < 0.5
    return bool(
        recurring and distinct[0] >= 10_000 and distinct[-1] < 10 ** len(f"{distinct[0]:.0f}")
    )


def _far_out(rising: Floats, pattern: re.Pattern[str], sign: int = 1) -> np.ndarray:
    """Mark the largest few values, if they are spelt like codes and the gap below them is wide."""
    for count in range(min(5, len(rising) - 2), 0, -1):
        rest, top = rising[:-count], rising[-count:]
        if top[0] - rest[-1] > np.ptp(rest) and _spelt_like(sign * top, pattern):
            return np.arange(len(rising)) >= len(rest)
    return np.zeros(len(rising), dtype=bool)


def _spelt_like(values: Floats, pattern: re.Pattern[str]) -> bool:
    return all(pattern.fullmatch(f"{value:.15g}") for value in values)

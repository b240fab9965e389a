"""Fits that several selections of a plan have in common."""

from collections.abc import Callable, Hashable, Sequence

MAX_FITS = 120


class SharedFits[Fit]:
    """Keeps a fit only until the last selection that has the same rows, as a booster is large.

    Parameters
    ----------
    row_sets : sequence of set
        For each selection in turn, the sets of rows that it fits models to.
    """

    def __init__(self, row_sets: Sequence[set[bytes]]) -> None:
        self._last = {rows: index for index, own in enumerate(row_sets) for rows in own}
        self._fits: dict[tuple[bytes, Hashable], Fit] = {}
        self._index = 0

    def begin(self, index: int) -> None:
        """Move on to a selection, and forget what only earlier ones could use."""
        self._index = index
        self._fits = {key: fit for key, fit in self._fits.items() if self._last[key[0]] >= index}

    def get(self, rows: bytes, settings: Hashable, compute: Callable[[], Fit]) -> Fit:
        if (rows, settings) in self._fits:
            return self._fits[rows, settings]
        fit = compute()
        if self._last[rows] > self._index and len(self._fits) < MAX_FITS:
            self._fits[rows, settings] = fit
        return fit

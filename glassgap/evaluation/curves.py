"""The ROC curve and the effects of cut-offs, on grids too coarse to describe a row."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.readable.decimals import significant
from glassgap.records.diagnostics import OperatingPoint

_ROC_STEPS = 50
_CUTOFF_STEPS = 20
_HIGHEST_CUTOFFS = (0.01, 0.02, 0.04, 0.1, 0.2, 0.4)


@dataclass(frozen=True, eq=False)
class Roc:
    """The ROC curves of some folds. Their mean height has the mean of their areas.

    Attributes
    ----------
    curves : list of (false positive rates, true positive rates)
        At each distinct score, from the highest down, after a point at the origin.
    """

    curves: list[tuple[Floats, Floats]]

    @classmethod
    def of(cls, events: Mask, scores: Floats, weights: Floats, parts: Sequence[Integers]) -> Roc:
        """Trace the curve of each part of the rows that holds both events and others."""
        curves = []
        for part in parts:
            if 0 < events[part].sum() < len(part):
                _, rank = np.unique(-scores[part], return_inverse=True)
                false, true = (
                    np.r_[0, np.bincount(rank, weights[part] * side).cumsum()]
                    for side in (~events[part], events[part])
                )
                curves.append((false / false[-1], true / true[-1]))
        return cls(curves)

    @property
    def area(self) -> float | None:
        areas = [np.trapezoid(true, false) for false, true in self.curves]
        return float(np.mean(areas)) if areas else None

    @property
    def grid(self) -> list[float]:
        """The height at evenly spaced false positive rates."""
        rates = np.linspace(0, 1, _ROC_STEPS + 1)
        return self._height(rates).round(3).tolist() if self.curves else []

    def widest(self) -> tuple[float, float]:
        """Return the false and true positive rates that lie furthest apart, by the KS statistic.

        The curves are averaged first, since each fold's own maximum would be too high by chance.
        """
        rates = np.concatenate([false for false, _ in self.curves])
        heights = self._height(rates)
        best = (heights - rates).argmax()
        return float(rates[best]), float(heights[best])

    def _height(self, rates: Floats) -> Floats:
        return np.mean([np.interp(rates, false, true) for false, true in self.curves], axis=0)


def operating_points(events: Mask, scores: Floats, weights: Floats) -> list[OperatingPoint]:
    """Try round cut-offs up to at least five times the event rate, on all rows together."""
    if events.all() or not events.any():
        return []
    shares = weights / weights.sum()
    rate = float(shares @ events)
    top = next((top for top in _HIGHEST_CUTOFFS if top >= 5 * rate), 1)
    cutoffs = [significant(top * step / _CUTOFF_STEPS, 3) for step in range(1, _CUTOFF_STEPS)]
    passed = np.searchsorted(cutoffs, scores)
    # Position i holds the share above the i lowest cut-offs, so the first is the class's total.
    (all_events, *true), (all_others, *false) = (
        np.bincount(passed, shares * side, _CUTOFF_STEPS)[::-1].cumsum()[::-1].tolist()
        for side in (events, ~events)
    )
    return [
        OperatingPoint(
            cutoff,
            sensitivity=hits / all_events,
            specificity=1 - alarms / all_others,
            precision=hits / (hits + alarms) if hits + alarms else None,
            flagged=(hits + alarms) / (all_events + all_others),
            net_benefit=hits - alarms * cutoff / (1 - cutoff),
        )
        for cutoff, hits, alarms in zip(cutoffs, true, false, strict=True)
    ]

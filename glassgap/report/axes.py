"""Scales for the pages' SVG charts; the templates hold the markup."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

lazy from matplotlib.ticker import MaxNLocator

from glassgap.readable.decimals import significant


@dataclass(frozen=True)
class Axis:
    """A scale from the first to the last of ``ticks`` onto ``start`` to ``end`` pixels."""

    ticks: Sequence[float]
    start: float
    end: float

    @classmethod
    def over(
        cls,
        values: Iterable[float],
        start: float,
        end: float,
        least: float = 0.02,
        whole: bool = False,
    ) -> Axis:
        """Span the values with round ticks, and by ``least``, so that noise does not fill a chart.

        Examples
        --------
        >>> axis = Axis.over([0.03, 0.38], 0, 100)
        >>> axis.ticks, axis(0.1)
        ([0.0, 0.1, 0.2, 0.3, 0.4], 25.0)
        """
        low, high = min(values := list(values)), max(values)
        locator = MaxNLocator(nbins=5, steps=[1, 2, 5, 10], integer=whole)
        ticks = locator.tick_values(low, max(high, low + least))
        return cls([significant(round(tick, 12), 6) for tick in ticks], start, end)

    def __call__(self, value: float) -> float:
        """Place a value; one beyond the ticks stays on the edge of the chart."""
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + min(max(share, 0), 1) * (self.end - self.start), 1)

"""A figure with its uncertainty."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A score or a difference of scores, its 95% interval, and how that was found."""

    value: float
    low: float
    high: float
    method: str = ""

    @property
    def margin(self) -> float:
        """Half the interval's width, before it was cut to the values that are possible."""
        return max(self.high - self.value, self.value - self.low)

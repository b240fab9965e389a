"""A gap, held against a tolerance."""

from dataclasses import dataclass
from typing import Literal

from glassgap.readable.decimals import significant
from glassgap.records.estimate import Estimate

Ruling = Literal[
    "good enough", "not good enough", "too little data to tell", "check this column first"
]
#: Beyond this multiple of the rows, the gap is as good as equal to the tolerance.
MOST_GROWTH = 100


@dataclass(frozen=True)
class Verdict:
    """A small model's gap to the black box, with a 95% interval, held against the tolerance.

    Attributes
    ----------
    high : float
        The most that readability can cost.
    more_rows : int or None
        If undecided, about how many more rows like these would decide, should the gap stay as it
        is. None also if the gap is so near the tolerance that no likely number would.
    failed : tuple of str
        The black boxes that failed. One of them might have been better, so the gap may be larger.
    """

    ruling: Ruling
    gap: float
    low: float
    high: float
    method: str
    more_rows: int | None = None
    failed: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        gap: Estimate,
        tolerance: float,
        *,
        rows: int,
        leak: bool = False,
        failed: tuple[str, ...] = (),
    ) -> Verdict:
        """Rule on a gap that rests on ``rows`` rows. An unsettled ``leak`` overrides all else.

        Examples
        --------
        >>> verdict = Verdict.of(Estimate(0.01, -0.01, 0.03), 0.02, rows=1000)
        >>> verdict.ruling, verdict.more_rows
        ('too little data to tell', 3000)
        """
        ruling: Ruling
        more_rows = None
        if leak:
            ruling = "check this column first"
        elif gap.high <= tolerance:
            ruling = "good enough"
        elif gap.low > tolerance:
            ruling = "not good enough"
        else:
            ruling = "too little data to tell"
            # The margin shrinks with the square root of the rows.
            room = (tolerance - gap.value) ** 2
            if gap.margin < 1 and gap.margin**2 < MOST_GROWTH * room:
                more_rows = int(significant(max(rows * (gap.margin**2 / room - 1), 10), 2))
        return cls(ruling, gap.value, gap.low, gap.high, gap.method, more_rows, failed)

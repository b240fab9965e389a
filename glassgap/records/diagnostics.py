"""What a predictor's answers on labelled rows show, beyond its scores."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnostics:
    """A winner on the test rows.

    Attributes
    ----------
    confusion : list of list of int
        True classes down, predicted across.
    calibration : list of (mean probability, observed rate, rows)
        Of the positive class or, beyond two classes, of the predicted one.
    """

    confusion: list[list[int]]
    calibration: list[tuple[float, float, int]]

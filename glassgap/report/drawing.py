"""The arithmetic behind the validator page's drawings; its templates hold the markup."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from glassgap.readable import Leaf, Model, Node, RuleTerm, Scorecard
from glassgap.readable.conditions import conjunction
from glassgap.readable.logit import softmax
from glassgap.readable.wording import signed

__all__ = ["Axis", "conjunction", "counted", "leaves", "outcome", "risks", "signed", "wilson"]


@dataclass(frozen=True)
class Axis:
    """A scale from the first to the last of ``ticks`` onto ``start`` to ``end`` pixels."""

    ticks: Sequence[float]
    start: float
    end: float

    @classmethod
    def over(cls, values: Iterable[float], start: float, end: float) -> Axis:
        """Span the values with round ticks, and by enough that noise does not fill the chart."""
        low, high = min(values := list(values)), max(values)
        return cls(_ticks(min(low, high - 0.02), high, 5), start, end)

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


class Outcome(NamedTuple):
    """A rule's rows, its predicted class, and the rate of the positive or the predicted class."""

    rows: float
    predicted: int
    shown: int
    events: float
    rate: float


def outcome(model: Model, counts: tuple[float, ...]) -> Outcome:
    rows = sum(counts)
    predicted, shown = model.answer(counts)
    return Outcome(rows, predicted, shown, counts[shown], counts[shown] / rows)


def leaves(node: Node) -> int:
    return 1 if isinstance(node, Leaf) else leaves(node.yes) + leaves(node.no)


def risks(card: Scorecard) -> list[tuple[float, float]]:
    """Tabulate a two-class scorecard's probability at round totals where it is not near 0 or 1."""
    if len(card.classes) != 2 or not card.slope:
        return []
    low, high = sorted((log_odds - card.intercept[0]) / card.slope for log_odds in (-4, 4))
    points = [term.points[0] for term in card.terms]
    if all(isinstance(term, RuleTerm) for term in card.terms):
        low = max(low, sum(min(p, 0) for p in points))
        high = min(high, sum(max(p, 0) for p in points))
    if low >= high:
        return []
    totals = _ticks(low, high, 11)
    if all(isinstance(term, RuleTerm) and not term.points[0] % 1 for term in card.terms):
        totals = [total for total in totals if not total % 1]
    probabilities = softmax(card.intercept[0] + card.slope * np.array(totals)[:, None])[:, 1]
    return list(zip(totals, probabilities.tolist(), strict=True))


def wilson(rate: float, rows: int) -> tuple[float, float]:
    """Return Wilson's 95% interval for a rate."""
    extra = 1.96**2 / rows
    margin = math.sqrt(extra * rate * (1 - rate) + extra**2 / 4)
    return (rate + extra / 2 - margin) / (1 + extra), (rate + extra / 2 + margin) / (1 + extra)


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Cover a range with multiples of 1, 2 or 5 times a power of ten, about ``most`` steps."""
    exponent = math.floor(math.log10((high - low) / most))
    digit = next(d for d in (1, 2, 5, 10) if d * 10.0**exponent >= (high - low) / most * 0.999)
    step = digit * 10.0**exponent
    multiples = range(math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1)
    return [float(f"{multiple * digit}e{exponent}") for multiple in multiples]

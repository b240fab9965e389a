"""The rows behind each bin, rule or leaf."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .cells import Floats, Integers, Mask


class Evidence(NamedTuple):
    """The rows in one part of a model.

    Attributes
    ----------
    variable : str
        The heading of a bin's block; empty for a rule or a leaf.
    text : str
        The bin, rule or leaf as it is printed.
    counts : tuple of float
        The weight of each class, with weights that average 1. Empty if it was never counted.
    rows : int
        The number of rows, whatever their weights.
    """

    variable: str
    text: str
    counts: tuple[float, ...]
    rows: int

    @property
    def rates(self) -> tuple[float, ...]:
        """Each class's share; empty if there are no rows."""
        total = sum(self.counts)
        return tuple(count / total for count in self.counts) if total else ()


@dataclass(frozen=True, eq=False)
class Counter:
    """Counts subsets of labelled rows, so that the scale of their weights changes nothing."""

    labels: Integers
    weights: Floats
    n_classes: int

    @classmethod
    def of(cls, labels: Integers, weights: Floats | None, n_classes: int) -> Counter:
        weights = np.ones(len(labels)) if weights is None else np.asarray(weights, dtype=float)
        mean = weights.sum() / np.count_nonzero(weights) if weights.any() else 1.0
        return cls(labels, weights / mean, n_classes)

    @property
    def present(self) -> Mask:
        """The rows that count: one without weight is as good as absent."""
        return self.weights > 0

    def count(self, rows: Mask) -> tuple[tuple[float, ...], int]:
        """Return the weight of each class, and the number of rows."""
        weights = self.weights[rows]
        counts = np.bincount(self.labels[rows], weights, self.n_classes)
        return tuple(map(_rounded, counts)), int(np.count_nonzero(weights))

    def count_each(self, parts: Integers, n_parts: int) -> list[tuple[tuple[float, ...], int]]:
        """Do as :meth:`count` for each of several parts, given the part that each row is in."""
        cell = parts * self.n_classes + self.labels
        counts = np.bincount(cell, self.weights, n_parts * self.n_classes).reshape(n_parts, -1)
        rows = np.bincount(parts, self.present, n_parts)
        return [(tuple(map(_rounded, c)), int(n)) for c, n in zip(counts, rows, strict=True)]

    def average(self, values: Floats) -> float:
        return _rounded(float(self.weights @ values / self.weights.sum()))


def is_weighted(counts: tuple[float, ...], rows: int) -> bool:
    """Tell whether class totals are anything but plain numbers of rows."""
    return sum(counts) != rows or any(count % 1 for count in counts)


def _rounded(value: float) -> float:
    """Drop the rounding error of a sum, which depends on the scale of the weights."""
    return float(f"{value:.10g}")

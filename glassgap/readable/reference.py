"""How a model's variables and its score were spread over the training rows, to measure drift by."""

from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf

import numpy as np

from .cells import Cells, Column, Floats, Integers, ModelError
from .decimals import shortest_between
lazy from .model import Model

#: No bin of amounts, and no level that is named, has fewer training rows.
MIN_ROWS = 10
_MOST_BINS = 10
#: How far, in bins, an edge may move to become a round number that is no row's own value.
_SLACK = 0.2


@dataclass(frozen=True)
class Histogram:
    """The training rows of one variable, by bin.

    Attributes
    ----------
    counts : tuple of float
        Weighted rows. For a number: each interval between ``edges``, closed on the right, then each
        of ``codes``. For a category: each of ``levels``, then all others. Last come the blanks.
    levels : tuple of str
        Commonest first.
    """

    name: str
    counts: tuple[float, ...]
    edges: tuple[float, ...] = ()
    codes: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        bins = len(self.edges) + len(self.codes) + len(self.levels) + 2
        if len(self.counts) != bins or min(self.counts) < 0 or not 0 < sum(self.counts) < inf:
            raise ModelError(f"The reference of {self.name!r} needs {bins} counts of rows.")
        if any(low >= high for low, high in pairwise(self.edges)):
            raise ModelError(f"The reference of {self.name!r} needs edges that rise.")

    @classmethod
    def of(cls, cells: Cells, column: Column, weights: Floats) -> Histogram:
        """Bin a column: amounts into about ten equal parts, and categories by common level."""
        values, ordinary = cells[column.name], cells.ordinary(column)
        edges: tuple[float, ...] = ()
        levels: tuple[str, ...] = ()
        if column.kind == "number":
            edges = _edges(values[ordinary])
        else:
            names = cells.levels[column.name]
            rows = np.bincount(values[ordinary].astype(np.intp), minlength=len(names))
            order = np.argsort(-rows, kind="stable")
            levels = tuple(names[i] for i in order if rows[i] >= MIN_ROWS)
        bins = len(edges) + len(column.codes) + len(levels) + 2
        uncounted = cls(column.name, (1.0,) * bins, edges, column.codes, levels)
        counts = uncounted.count(cells, weights)
        return replace(uncounted, counts=tuple(counts.round(2).tolist()))

    def fits(self, column: Column) -> bool:
        """Tell whether the bins suit a column, which they may not in a model edited by hand."""
        foreign = self.levels if column.kind == "number" else self.edges + self.codes
        return column.name == self.name and not foreign

    def route(self, cells: Cells) -> Integers:
        """Give the position in ``counts`` of each row."""
        blank = len(self.counts) - 1
        if self.name in cells.levels:
            named = {level: i for i, level in enumerate(self.levels)}
            bins = (named.get(level, blank - 1) for level in cells.levels[self.name])
            return cells.lookup(self.name, bins, blank)
        values = cells[self.name]
        reached = np.searchsorted(self.edges, values)
        for position, code in enumerate(self.codes, start=len(self.edges) + 1):
            reached[values == code] = position
        return np.where(np.isnan(values), blank, reached)

    def count(self, cells: Cells, weights: Floats) -> Floats:
        """Count other rows in the same bins, with their weights scaled to a mean of one."""
        counts = np.bincount(self.route(cells), weights / weights.mean(), len(self.counts))
        return counts.astype(float)


@dataclass(frozen=True)
class Reference:
    """A histogram of each variable, and of the positive class's probability or of each class's."""

    variables: tuple[Histogram, ...]
    scores: tuple[Histogram, ...]

    @classmethod
    def of(
        cls, model: Model, cells: Cells, weights: Floats, train: Integers | None = None
    ) -> Reference:
        """Describe the rows that a model was fitted to: those at ``train``, or else all."""
        if train is not None:
            # Only the model's own columns are copied, since the table may be wide.
            values = np.array([cells[column.name][train] for column in model.columns])
            cells = Cells(model.columns, values.reshape(-1, len(train)).T, cells.levels)
            weights = weights[train]
        scores = score_cells(model.probabilities(cells))
        return cls(
            tuple(Histogram.of(cells, column, weights) for column in model.columns),
            tuple(Histogram.of(scores, column, weights) for column in scores.columns),
        )


def score_cells(probabilities: Floats) -> Cells:
    """Treat the probabilities that are monitored as columns, named by their class's position."""
    n_classes = probabilities.shape[1]
    watched = [1] if n_classes == 2 else list(range(n_classes))
    # The last bits of a probability differ between machines, and must not move it across an edge.
    return Cells(tuple(Column(str(k)) for k in watched), probabilities[:, watched].round(10))


def _edges(amounts: Floats) -> tuple[float, ...]:
    """Choose round edges near the deciles.

    A value that many rows share counts as one bin's worth at most. Otherwise a column that is
    mostly zero would have a single bin for all its amounts, and a change of unit would not show.
    """
    values, rows = np.unique(amounts, return_counts=True)
    if len(values) < 2:
        return ()
    mass = rows.astype(float)
    for _ in range(_MOST_BINS):
        mass = np.minimum(mass, mass.sum() / _MOST_BINS)
    reached, below = mass.cumsum() / mass.sum() * _MOST_BINS, rows.cumsum()
    edges: list[float] = []
    taken = 0
    for decile in range(1, _MOST_BINS):
        first, last = np.searchsorted(reached, [decile - _SLACK, decile + _SLACK])
        if first == len(values) - 1:
            first -= 1
        high = values[min(last + 1, len(values) - 1)]
        near = values[min(int(np.searchsorted(reached, decile)), len(values) - 1)]
        edge = shortest_between(float(values[first]), float(high), near=float(near))
        left = below[np.searchsorted(values, edge, side="right") - 1]
        if min(left - taken, len(amounts) - left) >= MIN_ROWS:
            edges.append(edge)
            taken = left
    return tuple(edges)

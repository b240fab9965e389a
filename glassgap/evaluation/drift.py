"""How far new rows have moved from a model's training rows. No labels are needed."""

from itertools import pairwise
from math import inf

import numpy as np
from scipy.stats import chi2_contingency

from glassgap.evaluation.means import effective_rows
from glassgap.readable import Cells, Column, Interval
from glassgap.readable.cells import Floats
from glassgap.readable.decimals import spell
from glassgap.readable.reference import MIN_ROWS, Histogram
from glassgap.readable.wording import code_names
from glassgap.records.diagnostics import Drift, Novelty

#: Rarer levels share one bin, since PSI grows with the number of bins by chance alone.
_MOST_LEVELS = 20
#: The least share that a bin counts as having, since an empty one has an infinite PSI.
_LEAST_SHARE = 1e-4


def drift(histogram: Histogram, cells: Cells, weights: Floats) -> Drift:
    """Compare a column with its training histogram by the population stability index.

    Examples
    --------
    >>> cells = Cells((Column("age"),), np.repeat([[30.0], [50.0]], [200, 800], axis=0))
    >>> round(drift(Histogram("age", (500, 500, 0), edges=(40,)), cells, np.ones(1000)).psi, 3)
    0.416
    """
    counts = np.array([histogram.counts, histogram.count(cells, weights)])
    labels = _labels(histogram, cells)
    if len(histogram.levels) > _MOST_LEVELS:
        pooled = counts[:, _MOST_LEVELS:-1].sum(axis=1)
        counts = np.column_stack([counts[:, :_MOST_LEVELS], pooled, counts[:, -1]])
        labels = [*labels[:_MOST_LEVELS], *labels[-2:]]
    filled = np.flatnonzero(counts.any(axis=0))
    shares = counts[:, filled] / counts.sum(axis=1, keepdims=True)
    # An empty bin counts as half a row of the smaller table, the same on both sides.
    least = max(0.5 / counts.sum(axis=1).min(), _LEAST_SHARE)
    before, now = np.where(shares > 0, shares, np.minimum(least, shares.max(axis=0)))
    rows = shares * [[sum(histogram.counts)], [effective_rows(weights)]]
    return Drift(
        bins=[
            (labels[k], old, new) for k, (old, new) in zip(filled, shares.T.tolist(), strict=True)
        ],
        psi=float((now - before) @ np.log(now / before)),
        p_value=float(chi2_contingency(rows).pvalue),
        piled_up=_piled_up(counts[:, : len(histogram.edges) + 1]) if histogram.edges else 0.0,
    )


def novelty(column: Column, histogram: Histogram | None, cells: Cells) -> Novelty:
    """Count the blanks and the levels that training did not have, as far as the model can tell.

    A level that was too rare to be named in training cannot be told from a new one.
    """
    values = cells[column.name]
    blank = np.isnan(values)
    had_blanks = histogram.counts[-1] > 0 if histogram else column.blanks
    new_blanks = 0 if had_blanks else int(blank.sum())
    known = set(histogram.levels if histogram else column.levels)
    if column.kind != "category" or not known:
        return Novelty(new_blanks=new_blanks)
    levels = cells.levels[column.name]
    rows = np.bincount(values[~blank].astype(np.intp), minlength=len(levels))
    unseen = {levels[k]: int(rows[k]) for k in np.argsort(-rows) if levels[k] not in known}
    named = [(level, count) for level, count in unseen.items() if count >= MIN_ROWS]
    return Novelty(sum(unseen.values()), dict(named[:_MOST_LEVELS]), new_blanks)


def _piled_up(amounts: Floats) -> float:
    """Measure how far amounts have moved into an end bin, as a change of unit moves them.

    Zeros stay where they are in any unit. So the gain is taken over all amounts, and again
    without the lowest bin, where zeros lie.
    """
    gains = [0.0]
    for counts in (amounts, amounts[:, 1:]):
        if counts.sum(axis=1).all():
            before, now = counts / counts.sum(axis=1, keepdims=True)
            gains += (now - before)[[0, -1]].tolist()
    return max(gains)


def _labels(histogram: Histogram, cells: Cells) -> list[str]:
    column = next(column for column in cells.columns if column.name == histogram.name)
    if column.kind == "category":
        return [*histogram.levels, "any other", "blank"]
    ranges = pairwise([-inf, *histogram.edges, inf])
    amounts = [Interval(column, low=low, high=high).label for low, high in ranges]
    codes = [code_names(column).get(code, f"code {spell(code)}") for code in histogram.codes]
    return [*amounts, *codes, "blank"]

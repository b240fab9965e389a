"""Which unused columns carry what a model takes from each of its variables."""

import numpy as np
from scipy.special import logit

from glassgap.readable import Model
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.reference import Histogram
from glassgap.tables.rows import Rows

#: A column that reproduces less of a variable's effect than this is no stand-in.
LEAST_OVERLAP = 0.2
_MOST_STAND_INS = 3
_MOST_ROWS = 5000


def stand_ins(model: Model, rows: Rows, train: Integers) -> dict[str, dict[str, float]]:
    """Find, for each variable, the unused columns that best reproduce its effect.

    A variable's effect is the model's mean log-odds in each of the variable's bins. The
    overlap is the share of that effect's variance that the other column's bins explain, adjusted
    for their number. Only the rows at ``train`` count, and their labels play no part.

    Returns
    -------
    dict
        For each variable, up to three columns with their overlaps, the largest first.
    """
    sample = np.random.default_rng(0).permutation(train)[:_MOST_ROWS]
    cells, weights = rows.cells.take(sample), rows.weights[sample]
    bins = {c.name: Histogram.of(cells, c, weights).route(cells) for c in cells.columns}
    log_odds = logit(model.probabilities(cells).clip(1e-3, 1 - 1e-3))
    used = [column.name for column in model.columns]
    found = {}
    for name in used:
        effect = _bin_means(log_odds, bins[name], weights)
        overlaps = {
            other: _explained(effect, bins[other], weights) for other in bins if other not in used
        }
        best = sorted(overlaps, key=lambda other: -overlaps[other])[:_MOST_STAND_INS]
        found[name] = {o: round(overlaps[o], 3) for o in best if overlaps[o] >= LEAST_OVERLAP}
    return found


def _bin_means(values: Floats, bins: Integers, weights: Floats) -> Floats:
    sums = np.column_stack([np.bincount(bins, weights * column) for column in values.T])
    return sums[bins] / np.bincount(bins, weights)[bins, None]


def _explained(effect: Floats, bins: Integers, weights: Floats) -> float:
    total = (weights @ (effect - np.average(effect, axis=0, weights=weights)) ** 2).sum()
    left = (weights @ (effect - _bin_means(effect, bins, weights)) ** 2).sum()
    freedom = len(bins) - np.count_nonzero(np.bincount(bins))
    if total < 1e-12 * weights.sum() or freedom < 1:
        return 0.0
    return float(1 - left / total * (len(bins) - 1) / freedom)

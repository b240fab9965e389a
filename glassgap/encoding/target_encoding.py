"""Target encoding: each level becomes its rate of each class, shrunk towards the overall rate."""

import numpy as np

from glassgap.readable.cells import Floats, Integers

FOLDS = 10
#: The commonest classes get a rate each.
MAX_CLASSES = 4
#: Bounds on the rows of the overall rate that each level's rate is shrunk with.
PRIOR_ROWS = (1.0, 100.0)
#: Whole numbers are tested as codes if there are this many, against a trend of so many steps.
MIN_CODES = 12
TREND_STEPS = 16
#: The standard errors by which codes must differ from their neighbours.
CODE_EVIDENCE = 4.0


class TargetEncoder:
    """Rates of the classes by level, for one set of weighted rows.

    scikit-learn's encoder takes no weights, and centres each fold on its own overall rate, from
    which a tree can tell the folds apart.
    """

    def __init__(self, labels: Integers, weights: Floats) -> None:
        totals = np.bincount(labels, weights)
        main = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        flags = labels[:, None] == (main[1:] if len(main) == 2 else main[:MAX_CLASSES])
        self._weights = weights / weights.mean()
        self._residuals = flags - np.average(flags, axis=0, weights=weights)
        self._variances = np.average(self._residuals**2, axis=0, weights=weights)
        order = np.random.default_rng(0).permutation(len(labels))
        self._folds = np.empty(len(labels), dtype=np.intp)
        self._folds[order[np.argsort(labels[order], kind="stable")]] = np.arange(len(labels))
        self._folds %= FOLDS

    def rates(self, levels: Integers, n_levels: int) -> tuple[Floats, Floats]:
        """Return each level's rates, and each row's rates as the other folds estimate them.

        Both are less the overall rates, so an unseen level is 0. Without cross-fitting, a rare
        level's rate would give away the labels of its rows.
        """
        cells = levels * FOLDS + self._folds
        rows = np.bincount(cells, self._weights, n_levels * FOLDS).reshape(-1, FOLDS, 1)
        sums = self._sums(cells, self._residuals, n_levels * FOLDS).reshape(n_levels, FOLDS, -1)
        all_rows, all_sums = rows.sum(axis=1), sums.sum(axis=1)
        prior = self._prior_rows(all_rows, all_sums)
        others = (all_sums[:, None] - sums) / (all_rows[:, None] - rows + prior)
        return all_sums / (all_rows + prior), others[levels, self._folds]

    def are_codes(self, ranks: Integers, n_values: int) -> bool:
        """Tell whether a column's values differ from their neighbours by more than chance.

        That is so for postcodes and product numbers, and not for ages and amounts.
        """
        if n_values < MIN_CODES:
            return False
        steps = min(TREND_STEPS, n_values // 4)
        step = ranks * steps // n_values
        rows = np.bincount(step, self._weights, steps)[:, None]
        local = self._residuals - (self._sums(step, self._residuals, steps) / rows)[step]
        # Products of two rows' residuals within a value sum to about 0, unless the value matters.
        squares = (self._weights[:, None] * local) ** 2
        own = self._sums(ranks, self._weights[:, None] * local**2, n_values)
        products = (self._sums(ranks, local, n_values) ** 2 - own).sum(axis=0)
        variance = 2 * ((own**2).sum(axis=0) - (squares**2).sum(axis=0))
        return bool((products > CODE_EVIDENCE * np.sqrt(np.maximum(variance, 1.0))).any())

    def _sums(self, groups: Integers, values: Floats, length: int) -> Floats:
        return np.column_stack([np.bincount(groups, self._weights * v, length) for v in values.T])

    def _prior_rows(self, rows: Floats, sums: Floats) -> Floats:
        """Estimate the variance within levels over that between them, by the method of moments."""
        seen = rows[:, 0] > 0
        excess = (sums[seen] ** 2 / rows[seen]).sum(axis=0) - seen.sum() * self._variances
        between = np.maximum(excess / rows.sum(), 1e-12)
        return np.clip(self._variances / between - 1, *PRIOR_ROWS)

"""Compare two methods over datasets."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from statsmodels.stats.multitest import multipletests

from glassgap.readable.cells import Floats
from glassgap.stats.scores import DIGITS

ALPHA = 0.05
#: Five pairs cannot give a two-sided p-value under 0.0625.
MIN_DATASETS = 6
_EXACT_UP_TO = 50


@dataclass(frozen=True)
class Comparison:
    """Differences between two methods, with Wilcoxon's two-sided signed-rank test.

    Attributes
    ----------
    rank_biserial : float
        The signed share of the ranks, from -1 to 1: the direction that the test is about.
    p_value : float or None
        None if there are too few datasets, or all of them tie.
    """

    datasets: int
    wins: int
    ties: int
    losses: int
    mean_difference: float | None
    rank_biserial: float
    p_value: float | None

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA


def compare(differences: ArrayLike) -> Comparison:
    """Test whether differences, one per dataset, centre on zero. Ties are set aside."""
    values = np.round(np.asarray(differences, dtype=float), DIGITS)
    untied = values[values != 0]
    ranks = stats.rankdata(np.abs(untied))
    if len(values) < MIN_DATASETS or not len(untied):
        p_value = None
    elif len(untied) <= _EXACT_UP_TO:
        p_value = _exact_p_value(ranks, ranks[untied > 0].sum())
    else:
        p_value = float(stats.wilcoxon(untied, method="asymptotic").pvalue)
    return Comparison(
        datasets=len(values),
        wins=int((values > 0).sum()),
        ties=len(values) - len(untied),
        losses=int((values < 0).sum()),
        mean_difference=float(values.mean()) if len(values) else None,
        rank_biserial=float(np.sign(untied) @ ranks / max(ranks.sum(), 1)),
        p_value=p_value,
    )


def holm(p_values: pd.Series) -> pd.Series:
    """Correct for the number of tests that could be made; the others stay missing."""
    made = p_values.dropna().astype(float)
    corrected = multipletests(made, method="holm")[1] if len(made) else []
    return pd.Series(corrected, made.index, dtype=float).reindex(p_values.index)


def _exact_p_value(ranks: Floats, positive_sum: float) -> float:
    # Scores on small test sets often have equal ranks. SciPy then tries all 2**n signs, or beyond
    # 13 pairs approximates. Doubled ranks are whole, so their sums can be counted directly.
    steps = np.rint(2 * ranks).astype(int)
    chance = np.zeros(steps.sum() + 1)
    chance[0] = 1
    for step in steps:
        chance = (chance + np.roll(chance, step)) / 2
    nearer_tail = round(2 * min(positive_sum, ranks.sum() - positive_sum))
    return min(1.0, float(2 * chance[: nearer_tail + 1].sum()))

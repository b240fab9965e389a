"""Cut-offs for two classes: a row is flagged where its probability is above the cut-off."""

from collections.abc import Callable

import numpy as np

from glassgap.readable.cells import Floats, Integers
from glassgap.readable.decimals import shortest_between, significant
from glassgap.settings import CutoffRule

#: Scores confusion matrices of shape (options, 2, 2); higher is better.
Objective = Callable[[Floats], Floats]


def best_cutoff(objective: Objective, labels: Integers, scores: Floats, weights: Floats) -> float:
    """Return a short decimal, central in its gap between scores, that serves the objective best."""
    if not scores.any():
        return 0.5  # Every cut-off calls every row negative.
    values, group = np.unique(scores, return_inverse=True)
    per_value = np.bincount(group * 2 + labels, weights, 2 * len(values)).reshape(-1, 2)
    # Option i calls the i lowest values negative.
    negative = np.vstack([[0, 0], per_value.cumsum(axis=0)[:-1]])
    results = objective(np.stack([negative, per_value.sum(axis=0) - negative], axis=2))
    lows = np.r_[0.0, values[:-1]]
    results[lows >= values] = -np.inf  # No cut-off lies below a probability of zero.
    tied = np.flatnonzero(results >= results.max() - 1e-12)
    best = tied[np.argmax((values - lows)[tied])]
    low, high = lows[best], values[best]
    margin = (high - low) / 4
    return shortest_between(low + margin, high - margin, near=(low + high) / 2)


def cutoff_by_rule(rule: CutoffRule, labels: Integers, scores: Floats, weights: Floats) -> float:
    """Apply ``--cutoff``.

    A sensitivity or specificity is reached with as much of the other as possible, and a share is
    met as nearly as ties allow. Costs give Bayes' threshold, since the probabilities are risks.

    Examples
    --------
    >>> labels, scores = np.array([0, 0, 1, 0, 1]), np.array([0.1, 0.2, 0.4, 0.6, 0.8])
    >>> cutoff_by_rule(CutoffRule("sensitivity", 0.9), labels, scores, np.ones(5))
    0.3
    """
    if rule.kind == "probability":
        return rule.value
    if rule.kind == "cost":
        return significant(1 / (1 + rule.value), 4)

    def objective(counts: Floats) -> Floats:
        if rule.kind == "share":
            return -np.abs(counts[:, :, 1].sum(axis=1) / weights.sum() - rule.value)
        recalls = np.diagonal(counts, axis1=1, axis2=2) / np.maximum(counts.sum(axis=2), 1e-300)
        wanted, other = recalls.T[::-1] if rule.kind == "sensitivity" else recalls.T
        return np.where(wanted >= rule.value - 1e-12, other + 1e-6 * wanted, wanted - 2)

    return best_cutoff(objective, labels, scores, weights)

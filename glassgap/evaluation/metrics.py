"""The scores, in plain numpy: tuning calls them thousands of times, and intervals in batches."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.settings import Metric

METRIC_NAMES: dict[str, str] = {
    "f1": "F1",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "roc_auc": "ROC AUC",
}


def score(metric: Metric, labels: Integers, probabilities: Floats, decisions: Integers) -> float:
    if metric == "roc_auc":
        return roc_auc(labels, probabilities)
    return float(from_confusion(metric, confusion(labels, decisions, probabilities.shape[1])))


def confusion(labels: Integers, decisions: Integers, n_classes: int) -> Integers:
    """Count true classes down and predicted classes across."""
    cells = np.bincount(labels * n_classes + decisions, minlength=n_classes**2)
    return cells.reshape(n_classes, n_classes)


def from_confusion(metric: Metric, counts: NDArray[Any]) -> Floats:
    """Score confusion matrices of shape (..., classes, classes).

    F1 is that of class 1 for two classes, and else the mean over the classes that occur.
    """
    right = np.diagonal(counts, axis1=-2, axis2=-1)
    actual = counts.sum(axis=-1)
    if metric == "accuracy":
        return right.sum(axis=-1) / actual.sum(axis=-1)
    base = actual if metric == "balanced_accuracy" else (actual + counts.sum(axis=-2)) / 2
    per_class = np.divide(right, base, out=np.zeros(right.shape), where=base > 0)
    if metric == "f1" and counts.shape[-1] == 2:
        return per_class[..., 1]
    return per_class.sum(axis=-1) / (base > 0).sum(axis=-1)


def roc_auc(labels: Integers, probabilities: Floats) -> float:
    """Average one-versus-rest areas over the classes that occur; 0.5 if only one does."""
    n_classes = probabilities.shape[1]
    areas = [
        _area(positive, probabilities[:, k])
        for k in ([1] if n_classes == 2 else range(n_classes))
        if 0 < (positive := labels == k).sum() < len(labels)
    ]
    return float(np.mean(areas)) if areas else 0.5


def brier(labels: Integers, probabilities: Floats) -> float:
    """Half the mean squared distance to the true class, which is the usual score for two."""
    own = probabilities[np.arange(len(labels)), labels]
    return float(((probabilities**2).sum(axis=1) - 2 * own + 1).mean() / 2)


def relative_gap(first: Any, second: Any) -> Any:
    """Divide ``first - second`` by the better of the two, as the paper does; 0 if both are 0."""
    better = np.maximum(first, second)
    return (first - second) / np.where(better == 0, 1, better)


def _area(positive: Mask, scores: Floats) -> float:
    negatives = np.sort(scores[~positive])
    below = sum(
        np.searchsorted(negatives, scores[positive], side).sum() for side in ("left", "right")
    )
    return float(below / (2 * len(negatives) * positive.sum()))


#: Each gap's name, and the roles whose winners' scores it subtracts.
GAPS = {
    "cost_of_comprehensibility": ("black_box", "white_box"),
    "cost_of_explainability": ("black_box", "surrogate"),
    "benefit_of_explaining": ("surrogate", "white_box"),
}

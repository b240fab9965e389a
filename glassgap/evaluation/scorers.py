"""One scorer for each metric. Nothing else branches on a metric's name.

They are plain numpy, since tuning calls them thousands of times. All take row weights.
"""

from abc import ABC, abstractmethod
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from glassgap.evaluation.cutoffs import best_cutoff
from glassgap.evaluation.predictors import Predictions
from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.settings import Metric


class Scorer(ABC):
    """A metric: its score, each row's influence on it, its best cut-off and its range.

    Attributes
    ----------
    title : str
        What sentences call it.
    goal : {"decisions", "ranking"}
        Whether it judges the classes predicted, or the order of the probabilities.
    """

    name: Metric
    title: str
    goal: Literal["decisions", "ranking"] = "decisions"
    #: The worst and the best score, which also give its direction.
    bounds = (0.0, 1.0)
    #: Whether each class counts alike, however few rows it has.
    by_class = True
    #: Whether, beyond two classes, it is the mean of a two-class score.
    macro = False

    @abstractmethod
    def score(self, labels: Integers, found: Predictions, weights: Floats) -> float: ...

    @abstractmethod
    def influence(self, labels: Integers, found: Predictions, weights: Floats) -> Floats:
        """Give each row's first-order contribution to the score's error; they sum to zero."""

    @abstractmethod
    def cutoff(self, labels: Integers, scores: Floats, weights: Floats) -> float | None:
        """Return the two-class cut-off that serves the metric; None for the likelier class."""

    def exposure(self, labels: Integers, found: Predictions, weights: Floats) -> tuple[Mask, float]:
        """Mark the rows on which a mistake counts most, and give the score that they carry."""
        counts = np.bincount(labels)
        return labels == labels[counts[labels].argmin()], 1 / np.count_nonzero(counts)

    def constant(self, labels: Integers, weights: Floats, n_classes: int) -> int:
        """Return the best single answer for all rows."""
        return int(np.bincount(labels, weights).argmax())

    def label(self, n_classes: int) -> str:
        """Name the metric for a target of this many classes."""
        return f"macro {self.title}" if self.macro and n_classes > 2 else self.title


class _ConfusionScorer(Scorer):
    @abstractmethod
    def from_confusion(self, counts: NDArray[Any]) -> Floats:
        """Score confusion matrices of shape (..., classes, classes)."""

    def score(self, labels: Integers, found: Predictions, weights: Floats) -> float:
        return float(self.from_confusion(confusion(labels, found, weights)))

    def cutoff(self, labels: Integers, scores: Floats, weights: Floats) -> float | None:
        return best_cutoff(self.from_confusion, labels, scores, weights)


class Accuracy(_ConfusionScorer):
    name, title, by_class = "accuracy", "accuracy", False

    def from_confusion(self, counts: NDArray[Any]) -> Floats:
        return np.trace(counts, axis1=-2, axis2=-1) / counts.sum(axis=(-2, -1))

    def influence(self, labels: Integers, found: Predictions, weights: Floats) -> Floats:
        right, shares = labels == found.decisions, weights / weights.sum()
        return shares * (right - shares @ right)

    def cutoff(self, labels: Integers, scores: Floats, weights: Floats) -> None:
        return None

    def exposure(self, labels: Integers, found: Predictions, weights: Floats) -> tuple[Mask, float]:
        return np.ones(len(labels), dtype=bool), 1.0


class _HitRate(_ConfusionScorer):
    """A mean over classes of hits divided by a base, as both recall and F1 are."""

    #: The share of a row that counts towards the base of its predicted class, not its true one.
    predicted_share: float

    def _counted(self, base: Floats) -> Mask:
        """Mark the classes that the mean is over."""
        return base > 0

    def _parts(self, counts: NDArray[Any]) -> tuple[Floats, Floats, Mask]:
        share = self.predicted_share
        base = (1 - share) * counts.sum(axis=-1) + share * counts.sum(axis=-2)
        counted, base = self._counted(base), np.where(base > 0, base, 1)
        return np.diagonal(counts, axis1=-2, axis2=-1) / base, base, counted

    def from_confusion(self, counts: NDArray[Any]) -> Floats:
        rates, _, counted = self._parts(counts)
        return (rates * counted).sum(axis=-1) / counted.sum(axis=-1)

    def influence(self, labels: Integers, found: Predictions, weights: Floats) -> Floats:
        rates, base, counted = self._parts(confusion(labels, found, weights))
        gain, share = counted / counted.sum() / base, self.predicted_share
        loss = (1 - share) * (gain * rates)[labels] + share * (gain * rates)[found.decisions]
        return weights * ((labels == found.decisions) * gain[labels] - loss)


class BalancedAccuracy(_HitRate):
    name, title, predicted_share = "balanced_accuracy", "balanced accuracy", 0.0


class F1(_HitRate):
    """Of the positive class, or beyond two classes the mean over those that occur."""

    name, title, macro, predicted_share = "f1", "F1", True, 0.5

    def _counted(self, base: Floats) -> Mask:
        return np.broadcast_to([False, True], base.shape) if base.shape[-1] == 2 else base > 0

    def exposure(self, labels: Integers, found: Predictions, weights: Floats) -> tuple[Mask, float]:
        if found.probabilities.shape[1] > 2:
            return super().exposure(labels, found, weights)
        # Missing a positive row costs (2 - F1) / (actual + predicted positives).
        actual, predicted = weights @ labels, weights @ found.decisions
        cost = (2 - self.score(labels, found, weights)) / ((actual + predicted) or 1)
        return labels == 1, min(float(actual * cost), 1.0)

    def constant(self, labels: Integers, weights: Floats, n_classes: int) -> int:
        return 1 if n_classes == 2 else super().constant(labels, weights, n_classes)


class RocAuc(Scorer):
    """The mean of the one-versus-rest areas of the classes that occur; 0.5 if only one does."""

    name, title, macro, goal = "roc_auc", "ROC AUC", True, "ranking"

    def score(self, labels: Integers, found: Predictions, weights: Floats) -> float:
        areas = []
        for positive, scores in _one_versus_rest(labels, found):
            _, negatives, positives = _by_rank(positive, scores, weights)
            pairs = positives @ (2 * negatives.cumsum() - negatives)
            areas.append(pairs / (2 * negatives.sum() * positives.sum()))
        return float(np.mean(areas)) if areas else 0.5

    def influence(self, labels: Integers, found: Predictions, weights: Floats) -> Floats:
        """DeLong's placements: the share of the other class that a row is ranked above."""
        problems = _one_versus_rest(labels, found)
        influence = np.zeros(len(labels))
        for positive, scores in problems:
            rank, negatives, positives = _by_rank(positive, scores, weights)
            for own, others, sign in ((positive, negatives, 1), (~positive, positives, -1)):
                above = ((others.cumsum() - others / 2) / others.sum())[rank[own]]
                shares = weights[own] / weights[own].sum()
                influence[own] += sign * shares * (above - shares @ above) / len(problems)
        return influence

    def cutoff(self, labels: Integers, scores: Floats, weights: Floats) -> float | None:
        """Youden's: the best sum of sensitivity and specificity."""
        return BALANCED_ACCURACY.cutoff(labels, scores, weights)


ACCURACY, BALANCED_ACCURACY, ROC_AUC = Accuracy(), BalancedAccuracy(), RocAuc()
SCORERS: dict[str, Scorer] = {s.name: s for s in (F1(), ACCURACY, BALANCED_ACCURACY, ROC_AUC)}


def confusion(labels: Integers, found: Predictions, weights: Floats | None = None) -> NDArray[Any]:
    """Count true classes down and predicted classes across."""
    n_classes = found.probabilities.shape[1]
    cells = np.bincount(labels * n_classes + found.decisions, weights, n_classes**2)
    return cells.reshape(n_classes, n_classes)


def brier_losses(labels: Integers, probabilities: Floats) -> Floats:
    """Give each row half its squared distance to the true class: the usual loss for two."""
    own = probabilities[np.arange(len(labels)), labels]
    return ((probabilities**2).sum(axis=1) - 2 * own + 1) / 2


def _one_versus_rest(labels: Integers, found: Predictions) -> list[tuple[Mask, Floats]]:
    n_classes = found.probabilities.shape[1]
    return [
        (positive, found.probabilities[:, k])
        for k in ([1] if n_classes == 2 else range(n_classes))
        if 0 < (positive := labels == k).sum() < len(labels)
    ]


def _by_rank(positive: Mask, scores: Floats, weights: Floats) -> tuple[Integers, Any, Any]:
    """Return each row's dense rank, and the weight of each class at each rank."""
    _, rank = np.unique(scores, return_inverse=True)
    return rank, np.bincount(rank, weights * ~positive), np.bincount(rank, weights * positive)

"""Mixtures of black boxes: one's fits in the folds, or several by their out-of-fold log loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glassgap.evaluation.predictors import Classifier
from glassgap.readable import Cells
from glassgap.readable.cells import Floats, Integers

#: A fold's fit joins the bag only if it saw this share of the refit's rows.
MIN_SHARE = 0.6
MAX_GROWTH = 1.5
GREEDY_STEPS = 20


@dataclass(frozen=True, eq=False)
class Mixture:
    """The weighted mean of its members' probabilities."""

    members: tuple[Classifier, ...]
    weights: tuple[float, ...]

    def probabilities(self, cells: Cells) -> Floats:
        parts = [member.probabilities(cells) for member in self.members]
        return np.average(parts, axis=0, weights=self.weights)


def bagged(refit: Classifier, folds: Sequence[Classifier], shares: Sequence[float]) -> Classifier:
    """Mix a fit to all rows, at half the weight, with the fits that saw these shares of them."""
    kept = [fit for fit, share in zip(folds, shares, strict=False) if share >= MIN_SHARE]
    return Mixture((refit, *kept), (len(kept), *[1] * len(kept))) if kept else refit


def refit_rounds(rounds: Sequence[int | None], shares: Sequence[float]) -> int | None:
    """Choose a refit's boosting rounds from those of fits that saw these shares of its rows.

    More rows bear more rounds, so each fit's number grows with the fourth root of the ratio.
    """
    scaled = [n * min(s**-0.25, MAX_GROWTH) for n, s in zip(rounds, shares, strict=True) if n]
    return round(np.mean(scaled)) if scaled else None


def greedy_weights(probabilities: Sequence[Floats], labels: Integers, weights: Floats) -> Floats:
    """Weigh models by forward selection with replacement on log loss (Caruana et al., 2004)."""
    own = np.array([found[np.arange(len(labels)), labels] for found in probabilities])
    counts = np.zeros(len(own))
    for step in range(1, GREEDY_STEPS + 1):
        mixed = (counts @ own + own) / step
        counts[np.argmax(np.log(mixed + 1e-12) @ weights)] += 1
    return counts / GREEDY_STEPS

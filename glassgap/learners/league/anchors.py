"""Anchors: where they start, which rows they get, and how those rows move them."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.spatial.distance import cdist

from glassgap.learners.league.growing import Problem
from glassgap.learners.league.reduction import shares
from glassgap.readable.cells import Floats, Integers, Mask

Init = Literal["classes", "normal"]
Pull = Literal["contrast", "global", "local", "mixed"]
#: The width of a region's border, as a share of a typical row's margin to its second anchor.
BORDER = 0.1


@dataclass(frozen=True, eq=False)
class Router:
    """Sends a row to the nearest anchor, by Manhattan distance on ``features`` over ``scale``."""

    anchors: Floats
    scale: Floats
    features: Integers

    def distances(self, X: Floats) -> Floats:
        """Return an array of shape (anchors, rows)."""
        used, scale = self.features, self.scale[self.features]
        return cdist(self.anchors[:, used] / scale, X.take(used, axis=1) / scale, "cityblock")

    def assign(self, X: Floats) -> Integers:
        return self.distances(X).argmin(axis=0)


def start(
    init: Init, problem: Problem, count: int, features: Integers, rng: np.random.RandomState
) -> Router:
    """Draw anchors around the mean, or put them at the centres of clusters within each class."""
    X, y, weights = problem.X, problem.y, problem.weights
    centre = np.average(X, axis=0, weights=weights)
    spread = np.sqrt(np.average((X - centre) ** 2, axis=0, weights=weights))
    scale = np.where((np.ptp(X, axis=0) > 0) & (spread > 0), spread, 1.0)
    if init == "normal":
        return Router(rng.normal(centre, spread, (count, len(scale))), scale, features)
    # Rows evenly spaced along the target give every class its share of the anchors.
    order = np.lexsort((rng.random(len(y)), y))
    marks = (np.arange(count) + rng.random()) / count * weights.sum()
    seeds = order[np.searchsorted(weights[order].cumsum()[:-1], marks)]
    kin = (y == y[seeds, None]) | (not problem.n_classes)
    router = Router(X[seeds], scale, features)
    for _ in range(3):
        own = kin & _nearest(np.where(kin, router.distances(X), np.inf))
        router = replace(router, anchors=router.anchors + _towards(own, problem, router.anchors))
    return router


def moves(
    pull: Pull, problem: Problem, anchors: Floats, distances: Floats, losses: Floats
) -> Floats:
    """Return each anchor's move for a step of 1, given its distance to and loss on every row."""
    if pull == "contrast":
        return _towards(_contrast(distances, losses), problem, anchors)
    own = _nearest(distances)
    if problem.n_classes:
        pulls = 1 - losses
    else:
        error = np.average((losses * own).sum(axis=0), weights=problem.weights)
        pulls = np.exp(-losses / max(2 * error, 1e-12 * losses.max(), 1e-300))
    if pull == "local":
        pulls *= own | ~own.any(axis=1, keepdims=True)
    return _towards(pulls, problem, anchors)


def _contrast(distances: Floats, losses: Floats) -> Floats:
    """Let a row on a border attract the experts that serve it better, and repel the others.

    These are the slopes of the league's loss by each distance, were rows assigned by a softmax.
    """
    margins = distances - distances.min(axis=0)
    second = np.partition(margins, min(1, len(margins) - 1), axis=0)[:2].max(axis=0)
    chances = np.exp(-np.minimum(margins / (BORDER * np.median(second) + 1e-12), 50))
    chances /= chances.sum(axis=0)
    return chances * ((chances * losses).sum(axis=0) - losses)


def _nearest(distances: Floats) -> Mask:
    return distances.argmin(axis=0) == np.arange(len(distances))[:, None]


def _towards(pulls: Floats | Mask, problem: Problem, anchors: Floats) -> Floats:
    """Return the weighted mean offset from each anchor to the rows; zero where none pulls."""
    forces = np.sign(1.0 * pulls) * shares(np.abs(pulls * problem.weights))
    return forces @ problem.X - forces.sum(axis=1, keepdims=True) * anchors

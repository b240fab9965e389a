"""Feature importances, by which a league picks the few features that it routes on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

from glassgap.learners.league.growing import Problem
from glassgap.learners.league.teams import Team
from glassgap.readable.cells import Floats, Integers

#: The automatic count is the fewest features that hold this share of the importance.
ENOUGH = 0.6
ROWS_PER_TREE = 400


def target_importances(problem: Problem, rng: np.random.RandomState) -> Floats:
    """Return the importances of shallow extra-trees that predict the target."""
    targets = np.eye(problem.n_classes)[problem.y] if problem.n_classes else problem.y
    return _forest(problem, targets, rng, n_trees=40, depth=3)


def league_importances(
    problem: Problem, regions: Integers, team: Team, rng: np.random.RandomState
) -> Floats:
    """Average what the experts use with what decides the regions, or take whichever exists."""
    sizes = np.bincount(regions, problem.weights, len(team.importances))
    of_experts = shares(sizes @ shares(team.importances))
    of_regions = _forest(problem, np.eye(len(sizes))[regions], rng, n_trees=5, depth=6)
    return shares(of_experts + of_regions)


def automatic_count(importances: Floats) -> int:
    running = np.sort(importances)[::-1].cumsum()
    return int(np.searchsorted(running, ENOUGH * running[-1])) + 1


def strongest(importances: Floats, count: int) -> Integers:
    return np.sort(np.argsort(-importances, kind="stable")[:count])


def shares(amounts: Floats) -> Floats:
    """Scale the last axis to sum to 1, leaving zeros as they are."""
    totals = amounts.sum(axis=-1, keepdims=True)
    return amounts / np.where(totals > 0, totals, 1)


def _forest(
    problem: Problem,
    targets: NDArray[Any],
    rng: np.random.RandomState,
    *,
    n_trees: int,
    depth: int,
) -> Floats:
    # Squared error on class indicators is the Gini criterion, without a classifier's label checks.
    tree = ExtraTreeRegressor(max_depth=depth, max_features="sqrt", random_state=rng)
    size = (n_trees, min(len(targets), ROWS_PER_TREE))
    total = np.zeros(problem.X.shape[1])
    with config_context(skip_parameter_validation=True):
        for drawn in rng.choice(len(targets), size, p=shares(problem.weights)):
            tree.fit(problem.X[drawn].astype(np.float32), targets[drawn], check_input=False)
            total += tree.tree_.compute_feature_importances()
    return shares(total)

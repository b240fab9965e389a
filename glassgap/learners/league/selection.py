"""Choosing a short ordered list from many candidate rules, by what each adds to the others."""

from collections.abc import Iterable
from math import inf

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from glassgap.learners.league.growing import Problem
from glassgap.learners.tree_batch import Bound, Path, covered
from glassgap.readable.cells import Floats

ROUNDS = 4


def by_gain(problem: Problem, paths: Iterable[Path], max_size: int, cost: float) -> list[Path]:
    """Return a list of at most ``max_size`` rules, of which the first that holds answers.

    It lowers the Gini impurity, in rows, plus ``cost`` for each condition. Rules are inserted
    greedily at their best positions. Each later round adds the chosen rules, less one test, to the
    candidates, and tries the best replacement for every rule.
    """
    pool = _Pool(problem, cost)
    pool.add(paths)
    chosen: list[int] = []
    for _ in range(ROUNDS if pool.paths else 0):
        before = chosen
        for rule in before:
            chosen = pool.extended([other for other in chosen if other != rule])
        while len(chosen) < max_size and (longer := pool.extended(chosen)) != chosen:
            chosen = longer
        if chosen == before:
            break
        rules = [pool.paths[rule] for rule in chosen]
        pool.add(path[:i] + path[i + 1 :] for path in rules for i in range(len(path)))
    return [pool.paths[rule] for rule in chosen]


def tightest(path: Path) -> Path:
    """Keep the tightest lower and upper bound of each feature, in a canonical order."""
    bounds = []
    for feature in sorted({bound.feature for bound in path}):
        low = max(bound.low for bound in path if bound.feature == feature)
        high = min(bound.high for bound in path if bound.feature == feature)
        bounds += [Bound(feature, low=low)] if low > -inf else []
        bounds += [Bound(feature, high=high)] if high < inf else []
    return tuple(bounds)


class _Pool:
    """Candidate rules, and the rows that each covers."""

    def __init__(self, problem: Problem, cost: float) -> None:
        self.problem, self.cost = problem, cost
        self.by_column = np.asfortranarray(problem.X)
        self.paths: list[Path] = []
        self.covers: NDArray[np.float32] = np.empty((len(problem.y), 0), dtype=np.float32)
        self.costs: Floats = np.empty(0)

    def add(self, paths: Iterable[Path]) -> None:
        known = {(), *self.paths}
        new = [path for path in dict.fromkeys(map(tightest, paths)) if path not in known]
        covers = np.reshape([covered(path, self.by_column) for path in new], (-1, len(self.covers)))
        self.paths += new
        self.covers = np.ascontiguousarray(np.hstack([self.covers, covers.T]), dtype=np.float32)
        conditions = [len({bound.feature for bound in path}) for path in new]
        self.costs = np.append(self.costs, self.cost * np.array(conditions))

    def extended(self, chosen: list[int]) -> list[int]:
        """Insert the best rule at its best position, if any is worth its conditions."""
        y, weights, n_classes = self.problem.y, self.problem.weights, self.problem.n_classes
        case = np.column_stack([self.covers[:, chosen], np.ones(len(y))]).argmax(axis=1)
        tally = csr_array(
            (weights.astype(np.float32), (case * n_classes + y, np.arange(len(y)))),
            shape=((len(chosen) + 1) * n_classes, len(y)),
        )
        counts = tally.sum(axis=1).reshape(-1, n_classes, 1).astype(float)
        # A new rule takes rows from the case at its position and from all after it, so the sums
        # over cases run backwards.
        taken = (tally @ self.covers).reshape(len(counts), n_classes, -1).astype(float)
        relief = _impurity(counts) - _impurity(counts - taken)
        gains = relief[::-1].cumsum(axis=0) - _impurity(taken[::-1].cumsum(axis=0)) - self.costs
        gains[:, chosen] = -inf
        back, rule = divmod(int(gains.argmax()), len(self.paths))
        if gains[back, rule] <= 1e-5 * counts.sum():
            return chosen
        position = len(chosen) - back
        return [*chosen[:position], rule, *chosen[position:]]


def _impurity(counts: Floats) -> Floats:
    counts = counts.clip(0)
    rows = counts.sum(axis=1)
    return rows - np.square(counts).sum(axis=1) / np.maximum(rows, 1e-300)

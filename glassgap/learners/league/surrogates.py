"""Shallow trees that imitate a league's assignment, and the rules that they give."""

from collections.abc import Iterator

import numpy as np

from glassgap.learners.league.anchors import Router
from glassgap.learners.league.growing import Problem, grow
from glassgap.learners.tree_batch import Path, TreeBatch
from glassgap.readable.cells import Floats, Integers

MIN_LEAF = 5


def assignment_tree(problem: Problem, router: Router, depth: int) -> TreeBatch:
    """Fit one tree that names each row's expert."""
    return _imitate(problem, router, router.assign(problem.X)[None], depth)


def one_versus_rest(problem: Problem, router: Router, depth: int) -> TreeBatch:
    """Fit a tree per expert that says whether a row is that expert's."""
    owned = router.assign(problem.X) == np.arange(len(router.anchors))[:, None]
    return _imitate(problem, router, owned.astype(np.intp), depth)


def most_confident(surrogates: TreeBatch, X: Floats) -> Integers:
    """Name each row's expert by the one-versus-rest tree that is surest of it."""
    leaves = surrogates.apply(X, np.arange(len(surrogates.roots))[:, None])
    return surrogates.value[leaves, 1].argmax(axis=0)


def claims(surrogates: TreeBatch) -> Iterator[tuple[int, Path]]:
    """Yield the expert and the path of every leaf that claims its rows for that expert."""
    for k in range(len(surrogates.roots)):
        for leaf, path in surrogates.leaves(k).items():
            if surrogates.decision[leaf]:
                yield k, path


def _imitate(problem: Problem, router: Router, labels: Integers, depth: int) -> TreeBatch:
    rows = [np.arange(len(problem.y))] * len(labels)
    return grow(
        problem, rows, depth, labels=labels.ravel(), features=router.features, min_leaf=MIN_LEAF
    ).pruned()

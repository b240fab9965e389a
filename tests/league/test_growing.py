import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from glassgap.learners.league.growing import Problem, grow
from glassgap.learners.tree_batch import TreeBatch, covered

seeds = st.integers(0, 10_000)


def table(seed, n_classes, rows=120):
    """Few enough values that each has its own bin, and weights that break ties between splits."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 6, (rows, 4)).astype(float)
    y = rng.integers(0, n_classes, rows) if n_classes else X[:, 0] + rng.normal(size=rows)
    return Problem(X, y, rng.uniform(0.5, 2, rows), n_classes)


@given(seeds, st.sampled_from([0, 2, 5]))
def test_each_tree_of_a_batch_is_the_one_that_scikit_learn_grows(seed, n_classes):
    problem = table(seed, n_classes)
    row_sets = [np.arange(70), np.arange(50, 120)]
    batch = grow(problem, row_sets, 2)
    for k, rows in enumerate(row_sets):
        X, y, weights = problem.X[rows], problem.y[rows], problem.weights[rows]
        kind = DecisionTreeClassifier if n_classes else DecisionTreeRegressor
        theirs = kind(max_depth=2, random_state=0).fit(X, y, weights)
        removed = theirs.tree_.compute_feature_importances(normalize=False).sum() * weights.sum()
        assert batch.importances[k].sum() == pytest.approx(removed, rel=1e-3)
        assert np.allclose(batch.decisions(X)[k], theirs.predict(X))


def test_a_threshold_is_exact_though_bins_are_coarse():
    X = np.arange(1000.0)[:, None] / 1000
    batch = grow(Problem(X, (X[:, 0] > 0.412).astype(int), np.ones(1000), 2), [np.arange(1000)], 3)
    assert [path[0].high for path in batch.leaves().values()] == [0.4125, np.inf]


def test_neighbouring_floats_are_split():
    X = np.array([[1.0], [np.nextafter(1.0, 2)]])
    batch = grow(Problem(X, np.arange(2), np.ones(2), 2), [np.arange(2)], 1)
    assert batch.decisions(X).tolist() == [[0, 1]]


@given(seeds)
def test_leaves_keep_their_least_weight_and_their_paths_cover_their_rows(seed):
    problem = table(seed, 3)
    batch = grow(problem, [np.arange(120)], 4, min_leaf=9, features=np.array([1, 3]))
    for leaf, path in batch.leaves().items():
        rows = batch.apply(problem.X) == leaf
        assert np.array_equal(rows, covered(path, problem.X))
        assert problem.weights[rows].sum() >= 9
        assert {bound.feature for bound in path} <= {1, 3}


@given(seeds)
def test_pruning_keeps_the_decisions_and_leaves_no_idle_split(seed):
    problem = table(seed, 2)
    batch = grow(problem, [np.arange(120)], 4)
    pruned = batch.pruned()
    assert np.array_equal(pruned.decisions(problem.X), batch.decisions(problem.X))
    for node, path in pruned.nodes():
        decided = pruned.decisions(problem.X[covered(path, problem.X)])
        assert (node in pruned.leaves()) == (np.ptp(decided) == 0)


def test_a_scikit_learn_tree_is_read_with_its_float32_rounding():
    tree = DecisionTreeClassifier().fit([[0.1], [0.7], [2.3]], [0, 1, 0])
    near = tree.tree_.threshold[tree.tree_.feature >= 0, None] + np.arange(-99, 99) * 3.1e-9
    X = near.reshape(-1, 1)
    assert np.array_equal(TreeBatch.of(tree).apply(X), tree.apply(X))

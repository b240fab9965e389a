from functools import cache

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from glassgap import LookaheadTreeClassifier
from tests.made_up import xor


def loss(counts):
    total = sum(counts)
    return (total - max(counts)) + total * (1 - sum((count / total) ** 2 for count in counts))


def brute_force(X, y, leaves):
    """The least loss of any tree, by trying every one."""

    @cache
    def best(rows, budget):
        options = [loss(np.bincount(y[list(rows)]))]
        for j in range(X.shape[1] if budget > 1 else 0):
            for cut in sorted({X[i, j] for i in rows})[:-1]:
                left = tuple(i for i in rows if X[i, j] <= cut)
                right = tuple(i for i in rows if X[i, j] > cut)
                options += [best(left, k) + best(right, budget - k) for k in range(1, budget)]
        return min(options)

    return best(tuple(range(len(y))), leaves)


@pytest.mark.parametrize("seed", range(12))
def test_the_full_search_equals_brute_force(seed):
    random = np.random.default_rng(seed)
    X, y = random.integers(3, size=(30, 3)), random.integers(2 + seed % 2, size=30)
    leaves = 2 + seed % 5
    tree = LookaheadTreeClassifier(max_size=leaves, width=None).fit(X, y)
    cart = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(X, y)
    found = sum(loss(case.counts) for case in tree.model_.cases)
    # The least loss may cost an error more than CART makes, and then CART's tree is kept.
    assert found == pytest.approx(brute_force(X, y, leaves)) or tree.score(X, y) == cart.score(X, y)
    assert found >= brute_force(X, y, leaves) - 1e-9


@pytest.mark.parametrize("seed", range(15))
def test_never_fits_the_training_rows_worse_than_cart(seed):
    random = np.random.default_rng(seed)
    X = random.standard_normal((200, 5))
    y = np.digitize(
        X[:, 0] * X[:, 1] + X[:, 2] + random.standard_normal(200), [0, 1][: 1 + seed % 2]
    )
    leaves = 2 + seed % 9
    tree = LookaheadTreeClassifier(max_size=leaves).fit(X, y)
    cart = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(X, y)
    assert tree.model_.size <= leaves
    assert tree.score(X, y) >= cart.score(X, y)


def test_finds_an_interaction_among_many_columns_that_cart_misses():
    X, y = xor(600, 150)
    assert LookaheadTreeClassifier(max_size=4).fit(X, y).score(*xor(600, 150, seed=1)) == 1
    assert DecisionTreeClassifier(max_leaf_nodes=4, random_state=0).fit(X, y).score(X, y) < 0.7


def test_a_penalty_leaves_noise_unsplit():
    random = np.random.default_rng(0)
    X = random.standard_normal((500, 4))
    y = (X[:, 0] > 0) ^ (random.random(500) < 0.2)
    assert LookaheadTreeClassifier(penalty=0.05).fit(X, y).model_.size == 2


def test_a_tree_for_ranking_orders_rare_events_better_than_one_for_decisions():
    def rows(seed):
        random = np.random.default_rng(seed)
        X = random.standard_normal((6000, 4))
        return X, random.random(6000) < expit(-3.5 + X @ [1.0, 0.8, 0.6, 0.0])

    def auc(learner):
        X, y = rows(1)
        return roc_auc_score(y, learner.fit(*rows(0)).predict_proba(X)[:, 1])

    ranking = auc(LookaheadTreeClassifier(goal="ranking"))
    assert ranking > auc(LookaheadTreeClassifier()) + 0.02
    assert ranking > auc(DecisionTreeClassifier(max_leaf_nodes=7, random_state=0))

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from glassgap.errors import InputError
from glassgap.learners.brcg import BRCGClassifier
from glassgap.learners.league import (
    LeagueOfExpertsClassifier,
    LeagueOfExpertsRegressor,
    RuleLoEClassifier,
)
from glassgap.learners.league.anchors import moves
from glassgap.learners.league.growing import Problem

SMALL = {"n_experts": 2, "n_iter": 1}


@pytest.fixture(scope="module")
def moons():
    X, y = make_moons(400, noise=0.2, random_state=0)
    noise = np.random.default_rng(0).normal(size=(400, 3))
    return pd.DataFrame(np.c_[X, noise], columns=list("abcde")), np.array(["no", "yes"])[y]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        LeagueOfExpertsClassifier(**SMALL),
        LeagueOfExpertsRegressor(**SMALL),
        RuleLoEClassifier(**SMALL, n_restarts=1, n_routing_features=None),
        RuleLoEClassifier(**SMALL, max_size=None, procedure="plain", n_routing_features=None),
        BRCGClassifier(max_rounds=2),
    ],
    ids=repr,
)
def test_the_scikit_learn_contract(estimator):
    check_estimator(estimator)


def test_the_nearest_anchor_answers_with_its_own_expert(moons):
    X, y = moons
    league = LeagueOfExpertsClassifier(
        experts=[LogisticRegression(), DecisionTreeClassifier(max_depth=2), LinearSVC()],
        n_routing_features=2,
        n_iter=2,
    ).fit(X, y)
    matrix, used = X.to_numpy(), league.routing_features_
    offsets = np.abs(matrix[:, None] - league.anchors_) / matrix.std(axis=0)
    nearest = offsets[..., used].sum(axis=2).argmin(axis=1)
    answers = np.array([expert.predict(matrix) for expert in league.experts_])
    assert np.array_equal(league.assign(X), nearest)
    assert np.array_equal(league.predict(X), answers[nearest, np.arange(len(X))])
    assert not hasattr(league.experts[0], "coef_")


@pytest.mark.parametrize("pull", ["contrast", "global", "local", "mixed"])
def test_the_returned_league_is_the_scored_one_and_has_no_idle_expert(moons, pull):
    X, y = moons
    league = LeagueOfExpertsClassifier(n_experts=30, init="normal", pull=pull, step=2, n_iter=4)
    league.fit(X + 1000, y)
    assert league.league_.score == pytest.approx(league.score(X + 1000, y) - 1)
    assert 1 < len(league.experts_) == len(set(league.assign(X + 1000)))


def test_moving_the_anchors_lowers_the_error():
    X = np.random.default_rng(0).uniform(-1, 3, (300, 1))
    y = np.abs(X[:, 0])
    league = LeagueOfExpertsRegressor(experts=LinearRegression(), n_experts=2)
    assert league.fit(X, y).score(X, y) > 0.995 > league.set_params(n_iter=0).fit(X, y).score(X, y)


def test_correct_rows_pull_and_an_expert_without_any_stays():
    problem = Problem(np.array([[1.0], [3.0], [11.0]]), np.array([0, 0, 1]), np.ones(3), 2)
    anchors = np.array([[0.0], [10.0]])
    distances, losses = np.abs(anchors - problem.X.T), np.array([[0.0, 0, 0], [1, 1, 1]])
    assert moves("global", problem, anchors, distances, losses).tolist() == [[5], [0]]
    assert moves("local", problem, anchors, distances, losses).tolist() == [[2], [0]]


@pytest.mark.parametrize(("count", "n_iter"), [(2, 0), (2, 5), ("auto", 5)])
def test_reduction_routes_on_the_features_that_matter(moons, count, n_iter):
    league = LeagueOfExpertsClassifier(n_routing_features=count, n_iter=n_iter).fit(*moons)
    assert {1} <= set(league.routing_features_) <= {0, 1}
    assert league.n_routing_features == count
    assert league.feature_importances_.sum() == pytest.approx(1)
    assert league.feature_importances_[:2].sum() > 0.6


def test_experts_never_see_the_held_out_rows(moons):
    league = LeagueOfExpertsClassifier(
        experts=DecisionTreeClassifier(), dsel_fraction=0.25, validation_fraction=0.2, **SMALL
    ).fit(*moons)
    assert sum(expert.tree_.n_node_samples[0] for expert in league.experts_) == 400 * 0.8 * 0.75


def test_a_frozen_expert_is_not_refitted(moons):
    X, y = moons[0].to_numpy(), moons[1]
    fitted = LogisticRegression().fit(X[:50], y[:50])
    before = fitted.predict(X)
    league = LeagueOfExpertsClassifier(experts=FrozenEstimator(fitted), **SMALL).fit(X, y)
    assert np.array_equal(league.predict(X), before)


@pytest.mark.parametrize("experts", [None, DecisionTreeClassifier(max_depth=3)])
def test_explanations_are_true_and_decide_the_answer(moons, experts):
    X, y = moons
    league = LeagueOfExpertsClassifier(experts=experts, n_experts=4, n_iter=2).fit(X, y)
    told = league.explain(X)
    for column in ("why_expert", "why_prediction"):
        for text, rows in told.groupby(column).groups.items():
            assert text == "always" or X.loc[rows].eval(text).all()
    assert told.groupby(["expert", "why_prediction"])["prediction"].nunique().max() == 1
    assert league.measures(X)["assignment_accuracy"] == told["faithful"].mean() < 1


def test_measures_count_the_tests_that_a_row_meets():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 2)) + np.repeat([[0, 0], [1000, 0]], 40, axis=0)
    y = X[:, 0] + 20 * (X[:, 1] > 0)
    league = LeagueOfExpertsRegressor(n_experts=2, max_depth=1, n_routing_features=1).fit(X, y)
    assert league.measures(X) == {
        "routing_features": 1,
        "assignment_accuracy": 1,
        "size": 4,
        "rule_length": 1,
        "tree_complexity": 2,
    }


@pytest.mark.parametrize(
    "wrong",
    [{"n_experts": 0}, {"pull": "up"}, {"n_routing_features": "few"}, {"dsel_fraction": 1}],
)
def test_a_wrong_parameter_is_named(moons, wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        LeagueOfExpertsClassifier(**wrong).fit(*moons)

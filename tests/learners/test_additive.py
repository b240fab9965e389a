from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss

from glassgap import LookaheadTreeClassifier, ScorecardClassifier
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.beam import RuleSearch
from glassgap.learners.additive.logistic import LogisticClassifier
from glassgap.learners.additive.newton import Likelihood
from glassgap.learners.additive.rulefit import RuleFitClassifier
from glassgap.learners.screen import Screen
from glassgap.readable import Cells, LinearTerm, RuleTerm
from tests.made_up import xor


def training_set(X, y):
    return TrainingSet.of(Cells.from_frame(pd.DataFrame(X)), y, tuple(range(y.max() + 1)))


@pytest.mark.parametrize("classes", [2, 4])
def test_newton_steps_reach_scikit_learns_optimum(classes):
    random = np.random.default_rng(classes)
    X, weights = random.standard_normal((300, 4)), random.uniform(0.5, 2, 300)
    y = (X @ random.standard_normal((4, classes)) + random.gumbel(size=(300, classes))).argmax(
        axis=1
    )
    likelihood = Likelihood(y, weights, classes, ridge=2.0)
    fit = likelihood.empty()
    for column in X.T:
        fit = likelihood.with_term(fit, column)
    expected = LogisticRegression(alpha=2, tol=1e-9).fit(X, y, weights)
    np.testing.assert_allclose(fit.coefficients[1:], expected.coef_.T, atol=0.01)


def test_a_gain_counts_only_what_the_terms_already_in_cannot_express():
    random = np.random.default_rng(0)
    a, b = random.standard_normal((2, 3000))
    y = (random.random(3000) < expit(a + 0.2 * b)).astype(int)
    likelihood = Likelihood(y, np.ones(3000), 2, ridge=1e-3)
    fit = likelihood.with_term(likelihood.empty(), a)
    candidates = np.array([b, b + 5 * a, a])
    actual = fit.loss - likelihood.with_term(fit, b).loss
    gains = likelihood.gains(fit, candidates, candidates**2)
    np.testing.assert_allclose(gains, [actual, actual, 0], rtol=0.03, atol=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_the_beam_finds_the_best_rule_of_two_conditions(seed):
    random = np.random.default_rng(seed)
    X, residuals = random.integers(2, size=(80, 4)), random.standard_normal(80)
    residuals -= residuals.mean()
    train = training_set(X, (residuals > 0).astype(int))
    search = RuleSearch(train, depth=2, ridge=1.0, penalty=0)

    def gain(rows):
        return (residuals @ rows) ** 2 / (rows.sum() * (1 - rows.mean()) + 1)

    pairs = product(combinations(range(4), 2), product([0, 1], repeat=2))
    best = max(gain((X[:, list(columns)] == values).all(axis=1)) for columns, values in pairs)
    assert max(map(gain, search.values(search.propose(residuals, np.ones(80))))) >= best - 1e-9


@pytest.mark.parametrize(("ways", "columns"), [(2, 300), (3, 20)])
def test_a_scorecard_finds_a_pure_interaction(ways, columns):
    model = ScorecardClassifier().fit(*xor(800, columns, ways=ways))
    assert model.score(*xor(800, columns, seed=1, ways=ways)) == 1


def test_screening_seldom_finds_anything_in_noise():
    found = 0
    for seed in range(100):
        random = np.random.default_rng(seed)
        found += (
            Screen.of(
                training_set(random.random((400, 12)), random.integers(2, size=400))
            ).n_relevant
            > 0
        )
    assert found <= 25  # Three kinds of finding, each allowed a false alarm in twenty.


def test_a_scorecard_recovers_a_category_set_and_a_linear_term_in_whole_points():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": random.standard_normal(4000), "town": random.choice(list("abcdefgh"), 4000)}
    )
    y = random.random(4000) < expit(1.5 * frame["x"] + 2.5 * frame["town"].isin(list("beg")) - 1)
    rule, line = ScorecardClassifier(penalty=6).fit(frame, y).model_.terms
    assert isinstance(rule, RuleTerm) and isinstance(line, LinearTerm)
    assert rule.conditions[0].levels == set("beg")
    assert rule.points[0].is_integer()
    assert abs(rule.points[0]) / line.points[0] == pytest.approx(2.5 / 1.5, rel=0.15)


@pytest.mark.parametrize("learner", [ScorecardClassifier(), LookaheadTreeClassifier(penalty=0.01)])
def test_probabilities_are_risks_when_positives_are_rare(learner):
    random = np.random.default_rng(0)
    X = random.standard_normal((24_000, 5))
    y = random.random(24_000) < expit(-3.9 + 1.2 * X[:, 0] + 1.5 * (X[:, 1] > 1))
    risk, truth = learner.fit(X[:4000], y[:4000]).predict_proba(X[4000:])[:, 1], y[4000:]
    assert 0.04 < truth.mean() < 0.06
    assert risk.mean() == pytest.approx(truth.mean(), abs=0.008)
    assert brier_score_loss(truth, risk) < 0.95 * truth.var()
    bands = pd.DataFrame({"risk": risk, "truth": truth}).groupby(
        np.digitize(risk, [0.03, 0.1, 0.3])
    )
    assert ((bands["risk"].sum() - bands["truth"].sum()).abs().sum()) / len(risk) < 0.015


def test_logistic_selection_finds_columns_that_matter_only_as_a_difference():
    random = np.random.default_rng(0)
    X = random.standard_normal((500, 1)) * 20 + random.standard_normal((500, 12))
    model = LogisticClassifier(max_size=2, C=1e6).fit(X, X[:, 3] > X[:, 8])
    assert {column.name for column in model.model_.columns} == {"x3", "x8"}


def test_rulefit_keeps_mirrored_rules_whose_hashes_collide(monkeypatch):
    X, y = xor(400, 4)
    expected = str(RuleFitClassifier().fit(X, y))
    monkeypatch.setattr("rulefit.rulefit.Rule.__hash__", lambda rule: len(rule.conditions))
    assert str(RuleFitClassifier().fit(X, y)) == expected

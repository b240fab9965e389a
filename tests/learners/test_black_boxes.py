import warnings

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy.special import expit
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from glassgap.encoding.scaling import INPUTS, Scaler
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.boosted_trees import BoostedTrees
from glassgap.learners.boosting import BoostingClassifier
from glassgap.learners.forest import ForestClassifier
from glassgap.learners.network import NetworkClassifier
from glassgap.learners.spline import SplineClassifier
from glassgap.learners.svm import KernelSVC
from glassgap.learners.trepan import TrepanClassifier
from glassgap.readable import Cells

BLACK_BOXES = [
    BoostingClassifier(n_rounds=30),
    ForestClassifier(max_trees=8),
    KernelSVC(),
    NetworkClassifier(hidden=16, max_steps=60),
    SplineClassifier(),
]
each = pytest.mark.parametrize("estimator", BLACK_BOXES, ids=lambda e: type(e).__name__)


def data(classes=2, noise=0.1):
    X, y = make_classification(
        900, 8, n_informative=5, n_classes=classes, flip_y=noise, random_state=0
    )
    return X[:400], y[:400], X[400:]


@each
def test_follows_scikit_learn_conventions(estimator):
    differs = {"check_sample_weight_equivalence_on_dense_data": "weights are scaled to mean 1"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = check_estimator(estimator, on_fail=None, expected_failed_checks=differs)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@each
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_weights_count_whatever_their_scale(estimator):
    X = np.random.default_rng(0).normal(size=(400, 2))
    heavy = np.arange(400) < 160
    y = (X[:, 0] > 0) == heavy
    weights = np.where(heavy, 32.0, 1.0)
    small, large = (clone(estimator).fit(X, y, weights * scale) for scale in (2**-20, 2**20))
    assert small.score(X, X[:, 0] > 0) > 0.85
    np.testing.assert_array_equal(small.predict_proba(X), large.predict_proba(X))


def test_the_booster_is_lightgbm_stopped_where_its_loss_is_least():
    X, y = make_classification(900, 8, n_informative=5, flip_y=0.2, random_state=0)
    path = BoostingClassifier().start(X[:400], y[:400])
    chosen = path.best_rounds(X[400:], y[400:], np.ones(500))
    losses = {
        rounds: log_loss(
            y[400:],
            BoostingClassifier(n_rounds=rounds).fit(X[:400], y[:400]).predict_proba(X[400:]),
        )
        for rounds in range(10, 120, 10)
    }
    assert 10 < chosen == min(losses, key=losses.get)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("least_rows", [5, 1000], ids=["trees", "no split"])
def test_flat_trees_answer_as_lightgbm_does(classes, least_rows):
    X, y, fresh = data(classes)
    random = np.random.default_rng(0)
    X[:, :4][random.random((400, 4)) < 0.2] = np.nan
    rows = np.vstack([X, np.where(random.random(fresh.shape) < 0.1, np.nan, fresh), 0 * X])
    stock = LGBMClassifier(n_estimators=20, min_child_samples=least_rows, n_jobs=1, verbose=-1)
    trees = BoostedTrees.parse(stock.fit(X, y).booster_.model_to_string())
    expected = stock.booster_.predict(rows, raw_score=True, num_threads=1)
    np.testing.assert_array_equal(trees.margins(rows), expected.reshape(len(rows), -1))


def test_random_thresholds_can_set_a_columns_top_value_apart():
    X = np.random.default_rng(0).integers(3, size=(300, 2))
    y = X[:, 0] == 2
    assert BoostingClassifier(extra_trees=True).fit(X, y).score(X, y) == 1


def test_the_spline_model_recovers_curves_and_a_product_among_columns_of_noise():
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, size=(6000, 30))
    truth = expit(2 * np.cos(3 * X[:, 27]) + X[:, 28] + X[:, 29] + 2 * X[:, 28] * X[:, 29])
    y = random.random(6000) < truth
    fitted = SplineClassifier().fit(X[:3000], y[:3000])
    assert np.abs(fitted.predict_proba(X[3000:])[:, 1] - truth[3000:]).mean() < 0.04


@pytest.mark.parametrize("columns", [40, 600])
def test_the_spline_model_finds_nothing_in_noise(columns):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(2400, columns)), random.random(2400) < 0.5
    fitted = SplineClassifier().fit(X[:400], y[:400])
    assert log_loss(y[400:], fitted.predict_proba(X[400:])) < np.log(2) + 0.03


@pytest.mark.parametrize("classes", [2, 3])
def test_the_svm_agrees_with_libsvms_own_kernel(classes):
    X, y, fresh = data(classes)
    ours = KernelSVC(C=3, gamma=0.1, relative=False).fit(X, y)
    stock = SVC(C=3, gamma=0.1, break_ties=True).fit(X, y)
    assert (ours.predict(fresh) == stock.predict(fresh)).mean() > 0.995


def test_the_forest_stops_within_its_tolerance_of_a_large_one():
    X, y, fresh = data()
    ours = ForestClassifier(tolerance=0.002).fit(X, y)
    large = RandomForestClassifier(500, random_state=1).fit(X, y)
    assert ((ours.predict_proba(fresh) - large.predict_proba(fresh))[:, 1] ** 2).mean() < 0.003
    easy = ForestClassifier(tolerance=0.002).fit(X[:, :1], X[:, 0] > 0)
    assert len(easy.trees_) < len(ours.trees_) < 200


@pytest.mark.parametrize("inputs", INPUTS)
def test_every_scaling_is_finite_with_constant_columns_and_far_out_rows(inputs):
    random = np.random.default_rng(0)
    matrix = np.c_[random.random(50), np.ones(50), random.integers(3, size=50)]
    scaled = Scaler.fit(inputs, matrix).transform(np.vstack([matrix, [1e200, -5, 7]]))
    assert np.isfinite(scaled.astype(np.float32)).all()
    assert len(np.unique(scaled[:50].round(9), axis=0)) == 50


def test_trepan_asks_its_teacher_about_fresh_rows_inside_each_node():
    random = np.random.default_rng(0)
    cells = Cells.from_frame(pd.DataFrame(random.random((60, 2)), columns=["a", "b"]))
    asked = []

    def teacher(rows):
        asked.append(rows.values)
        return ((rows["a"] > 0.6) & (rows["b"] > 0.4)).astype(int)

    plain = TrainingSet.of(cells, teacher(cells), (0, 1))
    asked.clear()
    train = TrainingSet(cells, plain.labels, plain.weights, (0, 1), plain.encoder, teacher)
    tree = TrepanClassifier(n_queries=200).learn(train)
    assert tree.size == 3
    assert [len(rows) for rows in asked] == [200, 200]
    assert asked[0][:, 0].min() < 0.6 < asked[1][:, 0].min()

import pickle

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from glassgap.encoding.design_matrix import DesignMatrix
from glassgap.encoding.target_encoding import TargetEncoder
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.boosting import BoostingClassifier
from glassgap.learners.spline import SplineClassifier
from glassgap.readable import Cells, Column
from glassgap.study.black_box import FittedBlackBox


def fit(estimator, frame, labels, weights=None, classes=(0, 1), inputs="raw", columns="all"):
    train = TrainingSet.of(Cells.from_frame(frame), np.asarray(labels, np.intp), classes, weights)
    return FittedBlackBox.fit(clone(estimator), train, inputs=inputs, columns=columns)


def postcodes(rows=4000, levels=400):
    random = np.random.default_rng(0)
    code, x = random.integers(levels, size=rows), random.normal(size=rows)
    log_odds = random.normal(0, 3, levels)[code] + x
    return pd.DataFrame({"zip": 10_000 + code, "x": x}), random.logistic(size=rows) < log_odds


@pytest.mark.parametrize("written_as", [str, int])
@pytest.mark.parametrize(
    ("estimator", "preparation"),
    [
        (BoostingClassifier(n_rounds=40), {}),
        (BoostingClassifier(n_rounds=40), {"columns": "screened"}),
        (LGBMClassifier(n_estimators=30, n_jobs=1, verbose=-1), {}),
        (SplineClassifier(), {"inputs": "standard"}),
        (LogisticRegression(), {"inputs": "standard"}),
    ],
)
def test_hundreds_of_rare_levels_are_all_seen(estimator, preparation, written_as):
    frame, y = postcodes()
    frame = frame.astype({"zip": written_as})
    model = fit(estimator, frame[:3000], y[:3000], **preparation)
    answers = model.probabilities(Cells.from_frame(frame[3000:]))[:, 1]
    assert roc_auc_score(y[3000:], frame.x[3000:]) < 0.68
    assert roc_auc_score(y[3000:], answers) > 0.85


@pytest.mark.parametrize("levels", [5, 300, 2000])
def test_target_rates_do_not_give_away_a_rows_own_label(levels):
    random = np.random.default_rng(levels)
    codes, y = random.integers(levels, size=2000), random.integers(2, size=2000)
    rates = TargetEncoder(y, np.ones(2000)).rates(codes, levels)[1]
    assert abs(roc_auc_score(y, rates[:, 0]) - 0.5) < 0.05


def test_amounts_are_seldom_taken_for_codes():
    random = np.random.default_rng(0)
    found = 0
    for _ in range(100):
        age = random.integers(60, size=1500)
        y = (random.logistic(size=1500) < (age - 40) / 10).astype(np.intp)
        found += TargetEncoder(y, random.lognormal(0, 0.5, 1500)).are_codes(age, 60)
    assert found <= 2


def test_blanks_codes_and_unseen_levels_each_get_their_own_value():
    columns = [Column("n", special=((-9.0, ""),)), Column("c", "category")]
    frame = pd.DataFrame({"n": [1, 3, np.nan, -9], "c": ["a", "b", "b", None]})
    train = TrainingSet.of(Cells.from_frame(frame, columns), np.array([0, 1, 0, 1]), (0, 1))
    fresh = Cells.from_frame(frame.assign(c=["0", "a", "b", None]), columns)
    flags = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [0, 0, 1]]
    for keep_blanks, fill in ((True, np.nan), (False, 2)):
        design, _ = DesignMatrix.fit(train, for_trees=True, keep_blanks=keep_blanks)
        numbers = [[1, 0, 0], [3, 0, 0], [fill, 0, 1], [fill, 1, 0]]
        np.testing.assert_array_equal(design.transform(fresh), np.hstack([numbers, flags]))


@pytest.mark.parametrize("extra_trees", [False, True])
def test_a_view_does_not_depend_on_what_was_asked_before(extra_trees):
    frame, y = postcodes(1500, 20)
    cells, estimator = Cells.from_frame(frame), BoostingClassifier(extra_trees=extra_trees)

    def view(first):
        model = fit(estimator, frame[:900], y[:900])
        first(model)
        stopped = model.stopped(cells.take(slice(900, 1200)), y[900:1200], np.ones(300))
        return stopped.rounds, pickle.loads(pickle.dumps(stopped)).probabilities(cells).tobytes()

    assert (
        view(lambda model: None)
        == view(lambda model: model.at(300))
        == view(lambda model: model.stopped(cells.take(slice(1200, None)), ~y[1200:], np.ones(300)))
    )


@pytest.mark.parametrize("estimator", [BoostingClassifier(), SplineClassifier()])
@pytest.mark.parametrize("present", [(0, 2), (1, 2, 3), (2,)])
def test_a_class_that_training_lacks_gets_no_probability(estimator, present):
    frame = pd.DataFrame({"x": np.arange(200.0)})
    y, cells = np.arange(200) // 50, Cells.from_frame(frame)
    kept = np.isin(y, present)
    model = fit(estimator, frame[kept], y[kept], classes=(0, 1, 2, 3))
    answers = model.stopped(cells, y, np.ones(200)).probabilities(cells)
    np.testing.assert_allclose(answers[:, present].sum(axis=1), 1)
    assert (answers.argmax(axis=1) == y)[kept].mean() > 0.95


def test_without_a_usable_column_the_answer_is_the_weighted_rate():
    frame = pd.DataFrame({"n": [np.nan] * 4, "c": ["a"] * 4})
    model = fit(BoostingClassifier(), frame, [0, 0, 0, 1], np.array([1.0, 1, 1, 7]))
    np.testing.assert_allclose(model.probabilities(Cells.from_frame(frame)), [[0.3, 0.7]] * 4)


def test_an_estimator_that_takes_no_weights_gets_a_weighted_resample():
    frame, y = pd.DataFrame({"x": np.random.default_rng(0).random(600)}), np.arange(600) % 2
    model = fit(KNeighborsClassifier(200), frame, y, 1 + 3.0 * y)
    assert model.probabilities(Cells.from_frame(frame))[:, 1].mean() == pytest.approx(0.8, abs=0.03)

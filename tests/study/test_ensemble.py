import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from glassgap.readable import Cells
from glassgap.study.ensemble import greedy_weights
from glassgap.study.platt import PlattScaling
from glassgap.study.training import FINAL
from tests.support import contest, write_recipe


def both(positive):
    return np.column_stack([1 - positive, positive])


def risks(rows=4000, seed=0):
    random = np.random.default_rng(seed)
    log_odds = random.normal(-1, 1.5, rows)
    return log_odds, (random.logistic(size=rows) < log_odds).astype(np.intp)


def test_greedy_weights_come_close_to_the_best_mixture():
    log_odds, labels = risks()
    noise = np.random.default_rng(1).normal(size=(3, 4000))
    members = [both(expit(z)) for z in (log_odds + noise[0], log_odds + 1.5 * noise[1], -log_odds)]
    weights = greedy_weights(members, labels, np.ones(4000))
    best = min(log_loss(labels, w * members[0] + (1 - w) * members[1]) for w in np.r_[0:1:41j])
    assert weights[0] > weights[1] > weights[2] == 0
    assert log_loss(labels, np.average(members, 0, weights)) < best + 1e-3


def test_platt_scaling_restores_risks():
    log_odds, labels = risks()
    distorted = both(expit(0.4 * log_odds + 1))
    scaling = PlattScaling.fit(distorted, labels, np.ones(4000))
    assert np.abs(scaling(distorted)[:, 1] - expit(log_odds)).mean() < 0.015


def test_calibrated_probabilities_are_seldom_rescaled():
    draws = (risks(300, seed) for seed in range(100))
    rescaled = [PlattScaling.fit(both(expit(z)), y, np.ones(300)) is not None for z, y in draws]
    assert sum(rescaled) <= 5


@pytest.mark.parametrize("calibrate", [True, False])
def test_a_balanced_svm_answers_in_risks_unless_the_recipe_says_not(tmp_path, calibrate):
    log_odds, labels = risks(800)
    frame = pd.DataFrame({"x": log_odds, "default": labels})
    entry = {"model": "svm", "role": "black_box", "trials": 1, "fixed": {"balanced": True}}
    recipe = write_recipe(tmp_path, [entry], judged_on="holdout", calibrate_black_boxes=calibrate)
    [predictors] = contest(frame, recipe).selector.fitted("svm").predictors()
    for fold in (0, FINAL):
        answers = predictors[fold].model.probabilities(Cells.from_frame(frame[["x"]]))
        assert (abs(answers[:, 1].mean() - labels.mean()) < 0.03) == calibrate

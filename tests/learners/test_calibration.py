import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.base import clone

from glassgap.learners.calibration import calibrate, fit_slope
from glassgap.readable import Cells, Partition
from tests.learners.every import READABLE, each
from tests.made_up import loans


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("signal", [-0.5, 0.5, 100])
def test_the_slope_is_the_optimum_of_the_softened_likelihood(n_classes, signal):
    random = np.random.default_rng(0)
    totals = random.integers(10, size=(200, n_classes)).astype(float)
    totals[:, 0] *= n_classes > 2
    labels = (signal * (totals - totals.mean(axis=0)) + random.gumbel(size=totals.shape)).argmax(1)
    weights = random.uniform(0.5, 1.5, 200)
    doubt = (1 / (np.bincount(labels, weights) + 2))[labels, None]
    targets = np.where(np.eye(n_classes)[labels], 1 - doubt, doubt / (n_classes - 1))

    def loss(theta):
        scores = np.r_[0, theta[1:]] + theta[0] * totals
        return -weights @ (targets * log_softmax(scores, axis=1)).sum(axis=1)

    slope, _ = fit_slope(totals[:, 1:] if n_classes == 2 else totals, labels, weights)
    assert slope == pytest.approx(minimize(loss, np.zeros(n_classes)).x[0], rel=1e-3)


def test_equal_totals_give_the_base_rate():
    labels = (np.arange(333) % 3 == 0).astype(int)
    slope, (intercept,) = fit_slope(np.full((333, 1), 0.1), labels, np.ones(333))
    assert intercept + 0.1 * slope == pytest.approx(np.log(0.5), abs=0.01)


@each(READABLE)
def test_calibration_gives_the_new_labels_rate_and_never_turns_points_round(learner):
    frame = loans(400)
    labels = (frame.pop("default") == "bad").to_numpy().astype(np.intp)
    model = clone(learner).fit(frame, labels).model_
    cells = Cells.from_frame(frame, model.columns)
    for other in (labels * (np.arange(400) % 2), 1 - labels):
        fitted = calibrate(model, cells, other, np.ones(400))
        assert fitted.probabilities(cells)[:, 1].mean() == pytest.approx(other.mean(), abs=0.01)
        if not isinstance(model, Partition):
            assert fitted.slope * model.slope > 0
            np.testing.assert_array_equal(fitted.totals(cells), model.totals(cells))

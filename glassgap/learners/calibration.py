"""Calibration: keep a model's structure, and estimate its probabilities on other labels."""

from dataclasses import replace

import numpy as np
from scipy.optimize import minimize

from glassgap.learners.monotone import monotone_tree
from glassgap.readable import Cells, Model, PointsTable, Scorecard, Tree
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.decimals import significant
from glassgap.readable.logit import softmax

#: The least log-odds per mean deviation of the total. Points never run backwards or count for
#: nothing, even on labels that they do not predict.
MIN_SLOPE = 1e-3


def calibrate(model: Model, cells: Cells, labels: Integers, weights: Floats) -> Model:
    """Return the model with its probabilities estimated on these rows.

    Trees and rule lists are recounted. A scorecard or a points table keeps its points and gets a
    new intercept and a new slope, of the same sign. A tree loses the leaves that would break a
    stated direction on these labels.

    Parameters
    ----------
    model : Model
    cells : Cells
    labels : ndarray of shape (rows,)
        Positions in ``model.classes``.
    weights : ndarray of shape (rows,)
        With a mean of about one.
    """
    if isinstance(model, Tree):
        return monotone_tree(
            model.counted(cells, labels, weights), lambda tree: tree.counted(cells, labels, weights)
        )
    if isinstance(model, Scorecard | PointsTable):
        model = _rescaled(model, cells, labels, weights)
    return model.counted(cells, labels, weights)


def _rescaled(
    model: Scorecard | PointsTable, cells: Cells, labels: Integers, weights: Floats
) -> Model:
    sign = -1 if model.slope < 0 else 1
    totals = sign * model.totals(cells)
    slope, intercept = fit_slope(totals, labels, weights, positive=True)
    rounded = significant(slope, 3)
    intercept += (slope - rounded) * np.average(totals, axis=0, weights=weights)
    return replace(
        model, slope=sign * rounded, intercept=tuple((intercept.round(3) + 0.0).tolist())
    )


def fit_slope(
    totals: Floats, labels: Integers, weights: Floats, *, positive: bool = False
) -> tuple[float, Floats]:
    """Fit ``intercepts + slope * totals`` by maximum likelihood, if wanted with a positive slope.

    ``totals`` has one column for two classes, and otherwise one for each. The labels are softened
    by one row's worth a class, as in Platt scaling, so that the slope stays finite when the totals
    separate the classes.
    """
    outputs = totals.shape[1]
    n_classes = max(outputs, 2)
    doubt = (1 / (np.bincount(labels, weights, n_classes) + 2))[labels, None]
    targets = np.where(np.arange(n_classes) == labels[:, None], 1 - doubt, doubt / (n_classes - 1))
    shares = weights / weights.sum()
    # Equal totals must centre to exactly zero, or their rounding error is taken for the spread.
    centre = totals[0] + shares @ (totals - totals[0])
    spread = float(np.abs(totals - centre).mean()) or 1.0
    x = (totals - centre) / spread

    def loss(theta: Floats) -> tuple[float, Floats]:
        p = softmax(theta[1:] + theta[0] * x)
        residuals = (p - targets)[:, -outputs:]
        gradient = np.r_[shares @ (residuals * x).sum(axis=1), shares @ residuals]
        return -(shares @ (targets * np.log(p + 1e-300))).sum(), gradient

    base = np.log(shares @ targets)
    start = np.r_[float(positive), base if outputs > 1 else base[1] - base[0]]
    bounds = [(MIN_SLOPE if positive else None, None), *[(None, None)] * outputs]
    options = {"ftol": 1e-12, "gtol": 1e-7}
    theta = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    slope = float(theta[0]) / spread
    return slope, theta[1:] - slope * centre

"""Whether probabilities come true as often as they say."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from glassgap.evaluation.means import Sampling, effective_rows
from glassgap.evaluation.predictors import Predictions
from glassgap.learners.additive.newton import Likelihood
from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.readable.reference import MIN_ROWS
from glassgap.records import Estimate

_MOST_BINS = 10
_ROWS_PER_BIN = 20
#: A pure leaf says 0 or 1, whose log-odds are infinite.
_SUREST = 1e-4


def forecasts_and_events(labels: Integers, found: Predictions) -> tuple[Floats, Mask]:
    """Pair the probability of the positive class, or else the predicted one, with the outcome."""
    shown = 1 if found.probabilities.shape[1] == 2 else found.decisions
    return found.probabilities[np.arange(len(labels)), shown], labels == shown


def calibration_bins(
    forecasts: Floats, events: Mask, weights: Floats
) -> list[tuple[float, float, int]]:
    """Give each of a few distinct forecasts, such as a tree's, a bin; else bin by quantile.

    A bin of fewer than ten rows joins its neighbour, so that none describes a person.
    """
    if len(forecasts) < MIN_ROWS:
        return []
    _, rank, rows = np.unique(forecasts, return_inverse=True, return_counts=True)
    if len(rows) > _MOST_BINS:
        wanted = np.clip(len(forecasts) // _ROWS_PER_BIN, 2, _MOST_BINS)
        middle = (rows.cumsum() - rows / 2) / len(forecasts)
        rank = (middle * wanted).astype(np.intp)[rank]
    bins, taken = [], 0
    for last, below in enumerate(np.bincount(rank).cumsum().tolist()):
        if below - taken >= MIN_ROWS and len(forecasts) - below >= MIN_ROWS:
            bins.append(last)
            taken = below
    reached = np.searchsorted(bins, rank)
    return [
        (
            float(np.average(forecasts[part], weights=weights[part])),
            float(np.average(events[part], weights=weights[part])),
            round(effective_rows(weights[part])),
        )
        for part in (reached == position for position in range(len(bins) + 1))
    ]


def calibration_line(forecasts: Floats, events: Mask, sampling: Sampling) -> dict[str, Estimate]:
    """Estimate the calibration intercept and slope, as Van Calster et al. (2016) define them.

    The slope is that of a logistic regression of the outcome on the forecast's log-odds, and the
    intercept is fitted with the slope held at 1. Whichever has no finite estimate is left out.
    """
    if events.all() or not events.any():
        return {}
    log_odds, shares = logit(forecasts.clip(_SUREST, 1 - _SUREST)), sampling.shares
    # Fitting to the distinct log-odds, to three decimals, is as exact and fast on any table.
    steps = np.rint(log_odds * 1000).astype(np.intp)
    mass = np.bincount((steps - steps.min()) * 2 + events, shares)
    cell = np.flatnonzero(mass)
    x, y, mass = (cell // 2 + steps.min()) / 1000, cell % 2, mass[cell]

    shift = brentq(lambda shift: mass @ (expit(x + shift) - y), -50, 50)
    fitted = expit(log_odds + shift)
    influence = shares * (events - fitted) / (shares @ (fitted * (1 - fitted)))
    found = {"calibration_intercept": sampling.around(shift, influence)}

    if x[y == 1].min() < x[y == 0].max() and x[y == 0].min() < x[y == 1].max():
        intercept, slope = _regress(x, y, mass.astype(float) * len(events))
        fitted = expit(intercept + slope * log_odds)
        curvature = shares * fitted * (1 - fitted)
        centred = log_odds - np.average(log_odds, weights=curvature)
        influence = shares * (events - fitted) * centred / (curvature @ centred**2)
        found["calibration_slope"] = sampling.around(slope, influence)
    return found


def _regress(x: Floats, y: Integers, weights: Floats) -> Floats:
    likelihood = Likelihood(y, weights, n_classes=2, ridge=1e-9)
    design, coefficients = np.vstack([np.ones(len(x)), x]), np.array([[0.0], [1.0]])
    for _ in range(4):  # The solver stops early, as a search wants; a reported figure may not.
        coefficients = likelihood.fit(design, coefficients).coefficients
    return coefficients[:, 0]

"""Logistic probabilities and Newton's method, for two classes (one score) or more (one each)."""

from __future__ import annotations

import numpy as np

from .cells import Floats, Integers

#: Beyond about this, exp overflows.
MOST_LOG_ODDS = 700


def softmax(scores: Floats) -> Floats:
    """Turn scores of shape (rows, 1) or (rows, classes) into (rows, classes) probabilities."""
    if scores.shape[1] == 1:
        positive = 1 / (1 + np.exp(-np.clip(scores, -MOST_LOG_ODDS, MOST_LOG_ODDS)))
        return np.hstack([1 - positive, positive])
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def row_losses(scores: Floats, labels: Integers) -> Floats:
    """Return each row's negative log-likelihood."""
    if scores.shape[1] == 1:
        against = scores[:, 0] * (1 - 2 * labels)
        return np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))
    shifted = scores - scores.max(axis=1, keepdims=True)
    return np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(labels)), labels]


def fit_slope(totals: Floats, labels: Integers, weights: Floats) -> tuple[float, Floats]:
    """Fit ``intercepts + slope * totals`` to the labels by maximum likelihood.

    The labels are softened by one row's worth a class, as in Platt scaling, so that the slope
    stays finite when the totals separate the classes.
    """
    outputs = totals.shape[1]
    n_classes = max(outputs, 2)
    doubt = (1 / (np.bincount(labels, weights, n_classes) + 2))[labels, None]
    targets = np.where(np.arange(n_classes) == labels[:, None], 1 - doubt, doubt / (n_classes - 1))
    # Equal totals must centre to exactly zero, or their rounding error is taken for the spread.
    centre = totals[0] + np.average(totals - totals[0], axis=0, weights=weights)
    spread = float(np.abs(totals - centre).mean()) or 1.0
    x = (totals - centre) / spread

    def evaluate(theta: Floats) -> tuple[float, Floats]:
        p = softmax(theta[1:] + theta[0] * x)
        return -weights @ (targets * np.log(p + 1e-300)).sum(axis=1), p[:, -outputs:]

    theta = np.zeros(outputs + 1)
    loss, p = evaluate(theta)
    for _ in range(50):
        residual = weights[:, None] * (p - targets[:, -outputs:])
        weighted = weights[:, None] * p
        deviation = x - (p * x).sum(axis=1, keepdims=True)
        hessian = np.empty((outputs + 1, outputs + 1))
        hessian[0, 0] = (weighted * x * deviation).sum()
        hessian[0, 1:] = hessian[1:, 0] = (weighted * deviation).sum(axis=0)
        hessian[1:, 1:] = np.diag(weighted.sum(axis=0)) - weighted.T @ p
        gradient = np.r_[(residual * x).sum(), residual.sum(axis=0)]
        step = np.linalg.solve(hessian + 1e-8 * np.eye(outputs + 1), gradient)
        if step @ gradient < 1e-6:
            break
        while (trial := evaluate(theta - step))[0] > loss:
            step /= 2
        theta, (loss, p) = theta - step, trial
    slope = float(theta[0]) / spread
    return slope, theta[1:] - slope * centre

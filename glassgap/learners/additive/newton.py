"""A ridge logistic model on a handful of terms, and what one more term would add to it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glassgap.readable.cells import Floats, Integers
from glassgap.readable.logit import row_losses, softmax

#: Keeps the intercepts finite and unique when classes are absent or more than two.
INTERCEPT_RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Fit:
    """Weights of shape (1 + terms, outputs) on ``design``, of shape (1 + terms, rows)."""

    design: Floats
    coefficients: Floats
    scores: Floats
    loss: float


class Likelihood:
    """The penalised negative log-likelihood of the training labels."""

    def __init__(self, labels: Integers, weights: Floats, n_classes: int, ridge: float) -> None:
        self.labels, self.weights, self.ridge = labels, weights, ridge
        self.outputs = 1 if n_classes == 2 else n_classes
        self.targets = np.eye(n_classes)[labels][:, -self.outputs :]

    def empty(self) -> Fit:
        return self.fit(np.ones((1, len(self.labels))), np.zeros((1, self.outputs)))

    def with_term(self, fit: Fit, values: Floats) -> Fit:
        start = np.vstack([fit.coefficients, np.zeros(self.outputs)])
        return self.fit(np.vstack([fit.design, values]), start)

    def without_term(self, fit: Fit, position: int) -> Fit:
        row = position + 1
        start = np.delete(fit.coefficients, row, axis=0)
        start[0] += fit.coefficients[row] * np.average(fit.design[row], weights=self.weights)
        return self.fit(np.delete(fit.design, row, axis=0), start)

    def fit(self, design: Floats, start: Floats) -> Fit:
        """Take damped Newton steps from ``start`` until the loss has settled."""
        ridges = np.full((len(design), 1), self.ridge)
        ridges[0] = INTERCEPT_RIDGE

        def at(coefficients: Floats) -> Fit:
            scores = design.T @ coefficients
            loss = self.weights @ row_losses(scores, self.labels)
            return Fit(design, coefficients, scores, loss + (ridges * coefficients**2).sum() / 2)

        fit = at(start)
        if fit.loss > self.weights.sum() * np.log(max(self.outputs, 2)):
            fit = at(np.zeros_like(start))  # Dropping one of two cancelling terms can end far off.
        for _ in range(30):
            p = softmax(fit.scores)[:, -self.outputs :]
            gradient = design @ (self.weights[:, None] * (p - self.targets))
            gradient = (gradient + ridges * fit.coefficients).T.ravel()
            hessian = self._hessian(design, p)
            hessian.flat[:: len(hessian) + 1] += np.tile(ridges[:, 0], self.outputs)
            direction = _solve(hessian, gradient)
            promised = direction @ gradient / 2
            step = direction.reshape(self.outputs, -1).T
            for _ in range(30):
                if (trial := at(fit.coefficients - step)).loss <= fit.loss:
                    fit = trial
                    break
                step = step / 2
            if promised < 0.05 + 1e-3 * fit.loss:
                break
        return fit

    def derivatives(self, fit: Fit) -> tuple[Floats, Floats]:
        """Return each row's residual and curvature, both of shape (outputs, rows)."""
        p = softmax(fit.scores)[:, -self.outputs :]
        residuals = np.ascontiguousarray((self.targets - p).T * self.weights)
        return residuals, np.ascontiguousarray((p * (1 - p) + 1e-12).T * self.weights)

    def gains(self, fit: Fit, candidates: Floats, squares: Floats) -> Floats:
        """Estimate the loss that each candidate row saves once the terms already in are refitted.

        Only the part of a candidate that those terms cannot express counts, so the projection on
        them comes off its curvature.
        """
        residuals, curvatures = self.derivatives(fit)
        weighted = curvatures[:, None, :] * fit.design
        overlap = (weighted.reshape(-1, weighted.shape[-1]) @ candidates.T).reshape(
            self.outputs, len(fit.design), -1
        )
        ridges = np.diag([INTERCEPT_RIDGE, *[self.ridge] * (len(fit.design) - 1)])
        projection = _solve(weighted @ fit.design.T + ridges, overlap)
        own = curvatures @ squares.T - (overlap * projection).sum(axis=1)
        # The fit stops just short of its optimum; what is left of its gradient is not a gain.
        leftover = residuals @ fit.design.T - fit.coefficients.T @ ridges
        slopes = residuals @ candidates.T - (leftover[:, :, None] * projection).sum(axis=1)
        return (slopes**2 / (np.maximum(own, 0) + self.ridge)).sum(axis=0) / 2

    def _hessian(self, design: Floats, p: Floats) -> Floats:
        if self.outputs == 1:
            return (design * (self.weights * p[:, 0] * (1 - p[:, 0]))) @ design.T
        size = len(design)
        spread = (p.T[:, None, :] * design).reshape(self.outputs * size, -1)
        weighted = spread * self.weights
        hessian = -weighted @ spread.T
        own = weighted @ design.T
        for start in range(0, len(hessian), size):
            hessian[start : start + size, start : start + size] += own[start : start + size]
        return hessian


def _solve(curvature: Floats, right: Floats) -> Floats:
    """Solve with a trace of extra ridge, since a tiny one can vanish in rounding."""
    steadied = curvature * (1 + 1e-13 * np.eye(curvature.shape[-1]))
    return np.asarray(np.linalg.solve(steadied, right), dtype=float)

"""A ridge logistic model on a handful of terms, and what one more term would add to it."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dgesv

from glassgap.readable.cells import Floats, Integers
from glassgap.readable.logit import softmax

#: Keeps the intercepts finite and unique when classes are absent or more than two.
INTERCEPT_RIDGE = 1e-6


@dataclass(frozen=True, eq=False)
class Fit:
    """Weights of shape (1 + terms, outputs) on ``design``, of shape (1 + terms, rows).

    ``probabilities`` has shape (outputs, rows). With two classes the one output is the second.
    """

    design: Floats
    coefficients: Floats
    probabilities: Floats
    loss: float


def row_losses(scores: Floats, labels: Integers) -> Floats:
    """Return each row's negative log-likelihood, from scores of shape (rows, outputs)."""
    return -np.log(softmax(scores)[np.arange(len(labels)), labels] + 1e-300)


class Likelihood:
    """The penalised negative log-likelihood of the training labels."""

    def __init__(self, labels: Integers, weights: Floats, n_classes: int, ridge: float) -> None:
        self.labels, self.weights, self.ridge = labels, weights, float(ridge)
        self.outputs = 1 if n_classes == 2 else n_classes
        self.targets = np.ascontiguousarray(np.eye(n_classes)[-self.outputs :, labels])
        self._weighted_targets = self.targets * weights
        self._total = weights.sum()

    def empty(self) -> Fit:
        return self.fit(np.ones((1, len(self.labels))), np.zeros((1, self.outputs)))

    def with_term(self, fit: Fit, values: Floats) -> Fit:
        start = np.vstack([fit.coefficients, np.zeros(self.outputs)])
        return self.fit(np.vstack([fit.design, values]), start)

    def without_term(self, fit: Fit, position: int) -> Fit:
        row = position + 1
        start = np.delete(fit.coefficients, row, axis=0)
        start[0] += fit.coefficients[row] * (fit.design[row] @ self.weights) / self._total
        return self.fit(np.delete(fit.design, row, axis=0), start)

    def fit(self, design: Floats, start: Floats) -> Fit:
        """Take damped Newton steps from ``start`` until the loss has settled."""
        ridges = np.full((len(design), 1), self.ridge)
        ridges[0] = INTERCEPT_RIDGE
        fit = self._at(design, start, ridges)
        if fit.loss > self._total * np.log(max(self.outputs, 2)):
            # Dropping one of two cancelling terms can end far off.
            fit = self._at(design, np.zeros_like(start), ridges)
        diagonal = np.concatenate([ridges[:, 0]] * self.outputs)
        for _ in range(30):
            gradient = (fit.probabilities * self.weights - self._weighted_targets) @ design.T
            gradient = (gradient + (ridges * fit.coefficients).T).ravel()
            direction = _solve(self._hessian(design, fit.probabilities), diagonal, gradient)
            promised = direction @ gradient / 2
            step = direction.reshape(self.outputs, -1).T
            for _ in range(30):
                if (trial := self._at(design, fit.coefficients - step, ridges)).loss <= fit.loss:
                    fit = trial
                    break
                step = step / 2
            if promised < 0.05 + 1e-3 * fit.loss:
                break
        return fit

    def derivatives(self, fit: Fit) -> tuple[Floats, Floats]:
        """Return each row's residual and curvature, both of shape (outputs, rows)."""
        p = fit.probabilities
        return self._weighted_targets - p * self.weights, (p * (1 - p) + 1e-12) * self.weights

    def gains(
        self, fit: Fit, candidates: Floats, squares: Floats, signs: Floats | float = 0
    ) -> Floats:
        """Estimate the loss that each candidate row saves once the terms already in are refitted.

        Only the part of a candidate that those terms cannot express counts, so the projection on
        them comes off its curvature. One whose weight would go against its sign saves minus
        infinity; a sign of zero allows both.
        """
        ridges = np.full(len(fit.design), self.ridge)
        ridges[0] = INTERCEPT_RIDGE
        gains = np.zeros(len(candidates))
        for residuals, curvatures, weights in zip(
            *self.derivatives(fit), fit.coefficients.T, strict=True
        ):
            weighted = curvatures * fit.design
            overlap = weighted @ candidates.T
            projection = _solve(weighted @ fit.design.T, ridges, overlap)
            own = squares @ curvatures - (overlap * projection).sum(axis=0)
            # The fit stops just short of its optimum; what is left of its gradient is not a gain.
            leftover = fit.design @ residuals - weights * ridges
            slopes = candidates @ residuals - leftover @ projection
            gains += slopes**2 / (np.maximum(own, 0) + self.ridge) / 2
            gains[signs * slopes < 0] = -np.inf
        return gains

    def _at(self, design: Floats, coefficients: Floats, ridges: Floats) -> Fit:
        """Evaluate the model, with one exponential for both its loss and its probabilities."""
        scores = coefficients.T @ design
        top = np.maximum(scores[0], 0) if self.outputs == 1 else scores.max(axis=0)
        odds = np.exp(scores - top)
        sums = odds[0] + np.exp(-top) if self.outputs == 1 else odds.sum(axis=0)
        loss = self.weights @ (top + np.log(sums)) - np.vdot(self._weighted_targets, scores)
        penalty = np.vdot(ridges * coefficients, coefficients) / 2
        return Fit(design, coefficients, odds / sums, float(max(loss, 0) + penalty))

    def _hessian(self, design: Floats, p: Floats) -> Floats:
        if self.outputs == 1:
            root = design * np.sqrt(self.weights * p[0] * (1 - p[0]))
            return root @ root.T
        size, root = len(design), np.sqrt(self.weights)
        spread = ((p * root)[:, None, :] * design).reshape(self.outputs * size, -1)
        hessian = -(spread @ spread.T)
        own = spread @ (design * root).T
        for start in range(0, len(hessian), size):
            hessian[start : start + size, start : start + size] += own[start : start + size]
        return hessian


def _solve(curvature: Floats, ridges: Floats, right: Floats) -> Floats:
    """Solve with the ridges on the diagonal and a trace more, since tiny ones vanish in rounding.

    The systems are so small that NumPy's checks would take longer than LAPACK does.
    """
    curvature.flat[:: len(curvature) + 1] = (curvature.diagonal() + ridges) * (1 + 1e-13)
    return dgesv(curvature, right)[2]

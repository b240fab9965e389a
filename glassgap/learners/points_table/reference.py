"""The reference model: a smooth additive fit, which the points table then approximates.

Variables and bins that are chosen to match a smooth fit follow the signal, where those chosen on
the labels would also follow their noise (projection: Piironen, Paasiniemi and Vehtari, 2020).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit, logit, ndtri

from glassgap.learners.points_table.design import Design
from glassgap.learners.points_table.variables import Prebinned, Variable, stabilised
from glassgap.readable.cells import Floats

#: Prior variances, in squared log-odds: of a trend per standard deviation, of a random walk about
#: that trend, of one level, and of a blank or code.
TREND, WALK, LEVEL, APART = 0.3, 0.1, 0.07, 1.0
#: How many degrees of freedom the prior scale of a variable counts for beside its own data.
SCALE_PRIOR = 1.0
#: Neighbouring slots whose rates differ by this many standard errors show a jump.
JUMP_Z = 4.5
MAX_STEPS, SCREENING_STEPS = 12, 2
#: The scales are re-estimated once, after this Newton step, when the fit has roughly settled.
RESCALING_STEP = 2


@dataclass(frozen=True, eq=False)
class Reference:
    """A fit of each class against the rest; of two classes, only of the second.

    Attributes
    ----------
    coefficients : ndarray of shape (outputs, design.width)
    scores : ndarray of shape (outputs, rows)
        Log-odds.
    grams : ndarray of shape (outputs, design.width, design.width)
        The curvature of the loss.
    """

    variables: tuple[Variable, ...]
    design: Design
    weights: Floats
    coefficients: Floats
    scores: Floats
    grams: Floats

    @cached_property
    def probabilities(self) -> Floats:
        """An array of shape (outputs, rows)."""
        p = expit(self.scores).clip(1e-6, 1 - 1e-6)
        return p / p.sum(axis=0) if len(p) > 1 else p

    @cached_property
    def explained(self) -> float:
        """The log loss that the model expects to save, against the class shares."""
        p = self.probabilities
        p = p if len(p) > 1 else np.vstack([1 - p, p])
        shares = p @ self.weights / self.weights.sum()
        return float((p * np.log(p / shares[:, None])).sum(axis=0) @ self.weights)


def fit_reference(
    prebinned: Prebinned, targets: Floats, candidates: int, smoothing: float
) -> Reference:
    """Fit targets of shape (outputs, rows), on about ``candidates`` variables at most.

    Of more variables than that, a third at a time join, by what they add to those already in.
    """
    variables, weights = prebinned.variables, prebinned.weights
    precisions = {v: smoothing * _precision(v) for v in variables}
    if len(variables) <= candidates:
        return _fit(variables, precisions, targets, weights, MAX_STEPS)
    chosen = [v for v in variables if v.column.required]
    for _ in range(3):
        p = expit(_fit(chosen, precisions, targets, weights, SCREENING_STEPS).scores)
        residuals, curvatures = weights * (targets - p), weights * p * (1 - p)
        others = [v for v in variables if v not in chosen]
        others.sort(key=lambda v: -_evidence(v, precisions[v], residuals, curvatures))
        chosen += others[: -(-candidates // 3)]
    return _fit(chosen, precisions, targets, weights, MAX_STEPS)


def _precision(variable: Variable) -> Floats:
    """Return the inverse of the prior covariance of a variable's slots, about their average."""
    size, ordinary = len(variable.rows), variable.ordinary
    covariance = np.diag(np.where(variable.neutral, 0, APART))
    if variable.is_nominal:
        covariance[np.diag_indices(ordinary)] = LEVEL
        covariance[ordinary, ordinary] *= LEVEL / APART
    else:
        shares = variable.weights[:ordinary] + 1e-3
        shares /= shares.sum()
        place = ndtri(shares.cumsum() - shares / 2)
        # The walk may take a long step at a jump, which is thus not smoothed into a staircase.
        distance = WALK * place
        distance[1:] += _jumps(variable.counts[:, :ordinary]).cumsum()
        centring = np.eye(ordinary) - shares
        shape = TREND * np.outer(place, place) + np.minimum.outer(distance, distance)
        covariance[:ordinary, :ordinary] = centring @ shape @ centring.T
    return np.linalg.inv(covariance + 1e-5 * np.eye(size))


def _jumps(counts: Floats) -> Floats:
    """Return the squared log-odds between neighbouring slots, where they are far beyond noise."""
    rows = counts.sum(axis=0) + 0.5
    rates = (counts + 0.25) / rows
    clear = np.diff(stabilised(rates)) ** 2 > JUMP_Z**2 * (1 / rows[1:] + 1 / rows[:-1])
    return (clear * np.diff(logit(rates)) ** 2).max(axis=0)


def _evidence(
    variable: Variable, precision: Floats, residuals: Floats, curvatures: Floats
) -> float:
    """Approximate the log Bayes factor for adding a variable."""
    total, size = 0.0, len(precision)
    for residual, curvature in zip(residuals, curvatures, strict=True):
        gradient = np.bincount(variable.slots, residual, size)
        hessian = precision + np.diag(np.bincount(variable.slots, curvature, size))
        total += float(gradient @ np.linalg.solve(hessian, gradient))
        total -= np.linalg.slogdet(hessian)[1] - np.linalg.slogdet(precision)[1]
    return total / 2


def _fit(
    variables: Sequence[Variable],
    precisions: dict[Variable, Floats],
    targets: Floats,
    weights: Floats,
    max_steps: int,
) -> Reference:
    design = Design(variables, len(weights))
    prior = np.zeros((design.width, design.width))
    prior[0, 0] = 1e-3
    for variable, span in zip(variables, design.spans, strict=True):
        prior[span, span] = precisions[variable]
    fits = [_newton(design, prior, target, weights, max_steps) for target in targets]
    return Reference(tuple(variables), design, weights, *map(np.array, zip(*fits, strict=True)))


def _newton(
    design: Design, prior: Floats, target: Floats, weights: Floats, max_steps: int
) -> tuple[Floats, Floats, Floats]:
    """Take Newton steps, and on the way re-estimate each variable's prior scale (MacKay)."""
    coefficients = np.zeros(design.width)
    coefficients[0] = logit((weights @ target + 0.5) / (weights.sum() + 1))
    scores = np.full(len(weights), coefficients[0])
    sizes, starts = np.diff(design.starts), design.starts[:-1]
    scales = np.ones(len(sizes))
    for step in range(max_steps):
        p = expit(scores)
        gram = design.gram(weights * (p * (1 - p) + 1e-6), rough=step <= RESCALING_STEP)
        penalty = prior / np.repeat(scales, sizes)
        gradient = design.sums(weights * (target - p)) - penalty @ coefficients
        factor, _ = lapack.dpotrf((gram + penalty).T, lower=True, overwrite_a=True)
        change, _ = lapack.dpotrs(factor, gradient, lower=True)
        moved = design.scores(change)
        # Far from the optimum, a full step can overshoot for the rows of a rare slot.
        length = min(1.0, 4 / (np.abs(moved).max() + 1e-12))
        coefficients, scores = coefficients + length * change, scores + length * moved
        if step > RESCALING_STEP and change @ gradient < 1 + 1e-3 * weights @ (p * (1 - p)):
            break
        if step == RESCALING_STEP:
            # Only the lower triangle of the posterior covariance is computed.
            lower, _ = lapack.dpotri(factor, lower=True, overwrite_c=True)
            lower *= penalty
            freedom = sizes - np.add.reduceat(2 * lower.sum(axis=0) - lower.diagonal(), starts)
            squares = np.add.reduceat(coefficients * (prior @ coefficients), starts)
            scales[1:] = ((squares + SCALE_PRIOR) / (freedom + SCALE_PRIOR))[1:]
    return coefficients, scores, gram

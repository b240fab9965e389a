"""A smooth logistic model that estimates its own penalties, and so needs no search."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glassgap.encoding.splines import Kind, Smooth
from glassgap.learners.additive.newton import Fit, Likelihood
from glassgap.learners.matrix import MatrixClassifier
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.logit import softmax

#: The prior variance of a coefficient of each kind, before any data are seen.
VARIANCES = np.array([0.1, 0.05, 0.01, 0.0025])
#: The degrees of freedom that those count for, against the data.
PRIOR_FREEDOM = 0.2
UPDATES = 4
#: By how much a group's Wald statistic must exceed its size for it to count as strong.
EVIDENCE = 12.0


class SplineClassifier(MatrixClassifier):
    """An additive logistic model with smooth terms and a few pairwise interactions.

    Each column's trend and curvature have ridge penalties of their own. They maximise the marginal
    likelihood, by the updates of MacKay (1992, "Bayesian interpolation"), and are shrunk towards
    a value that all columns share. Beyond two classes, each is fitted against the rest.

    Parameters
    ----------
    n_curves : int, default=5
        Terms for the curvature of a column.
    max_curved : int, default=20
        The most columns that may curve. The others have only a trend.
    max_columns : int, default=150
        Of a wider matrix, only the columns most associated with the class are used.
    n_interacting : int, default=8
        The strongest columns, whose products in pairs are added.
    pooling : float, default=8.0
        The degrees of freedom that the shared penalty counts for in each column's own.

    Examples
    --------
    >>> X = [[x] for x in range(100)]
    >>> y = [30 < x < 70 for (x,) in X]
    >>> SplineClassifier().fit(X, y).predict([[10], [50], [90]]).tolist()
    [False, True, False]
    """

    def __init__(
        self,
        *,
        n_curves: int = 5,
        max_curved: int = 20,
        max_columns: int = 150,
        n_interacting: int = 8,
        pooling: float = 8.0,
    ) -> None:
        self.n_curves = n_curves
        self.max_curved = max_curved
        self.max_columns = max_columns
        self.n_interacting = n_interacting
        self.pooling = pooling

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        matrix, labels, given = self._training(X, y, sample_weight, np.float64)
        weights = np.ones(len(labels)) if given is None else given
        smooths = list(Smooth.fit(matrix))
        events = [1] if len(self.classes_) <= 2 else range(len(self.classes_))
        outcomes = np.array([labels == k for k in events], dtype=np.intp)
        self.basis_ = self._choose_basis(matrix, smooths, outcomes, weights)
        terms = self.basis_.terms(matrix)
        self.basis_ = replace(self.basis_, means=terms.mean(axis=1, keepdims=True))
        terms -= self.basis_.means
        self.models_ = [self._fit_one(terms, outcome, weights) for outcome in outcomes]
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        matrix = self._rows(X, np.float64)
        terms = self.basis_.terms(matrix)
        scores = [w[0] + w[1:] @ _with_pairs(terms, factors) for factors, w in self.models_]
        if len(scores) == 1:
            return softmax(scores[0][:, None])[:, : len(self.classes_)]
        return softmax(-np.logaddexp(0, -np.column_stack(scores)))

    def _choose_basis(
        self, matrix: Floats, smooths: list[Smooth], outcomes: Integers, weights: Floats
    ) -> _Basis:
        """Spend the terms on the columns that say most by themselves, in a line or a curve."""
        residuals = weights * (outcomes - np.average(outcomes, 1, weights, keepdims=True))
        residuals /= np.sqrt((residuals**2).sum(axis=1, keepdims=True)) + 1e-12
        scores = np.zeros(len(smooths))
        clear = 2 * np.log(len(smooths) * len(outcomes)) + EVIDENCE / 2
        if len(smooths) > min(self.max_curved, self.max_columns):
            for j, smooth in enumerate(smooths):
                terms = smooth.terms(matrix[:, j], 2)
                each = ((residuals @ terms.T) ** 2 / (terms.var(axis=1) + 1e-12)).max(axis=0)
                # The best of many terms of noise would pass for signal in the fit.
                scores[j] = each.max() if each.max() > clear else each[0]
        order = np.argsort(-scores, kind="stable")[: self.max_columns]
        if len(smooths) > 2 * self.max_columns:
            order = order[: max(np.count_nonzero(scores > clear), 1)]
        curved = [j for j in order if len(smooths[j].values) > 2][: self.max_curved]
        return _Basis(tuple((j, smooths[j], self.n_curves * (j in curved)) for j in order))

    def _fit_one(self, terms: Floats, labels: Integers, weights: Floats) -> tuple[Integers, Floats]:
        """Return the terms that interact, and the coefficients, with the intercept first."""
        likelihood = Likelihood(labels, weights, 2, 1.0)
        columns, kinds = self.basis_.layout()
        groups = np.unique(columns * len(Kind) + kinds, return_inverse=True)[1]
        additive = _Ridge(likelihood, terms, groups, kinds, self.pooling)
        coefficients, variances = additive.solve(np.zeros(len(terms) + 1), VARIANCES[kinds])

        effects = (columns == np.arange(columns[-1] + 1)[:, None]) * coefficients[1:] @ terms
        strongest = np.argsort(-effects.std(axis=1), kind="stable")[: self.n_interacting]
        factors = np.searchsorted(columns, strongest)
        if not (n_pairs := len(factors) * (len(factors) - 1) // 2):
            return factors, coefficients
        groups = np.append(groups, groups.max() + 1 + np.arange(n_pairs))
        kinds = np.append(kinds, np.full(n_pairs, Kind.PAIR))
        full = _Ridge(likelihood, _with_pairs(terms, factors), groups, kinds, self.pooling)
        variances = np.append(variances, np.full(n_pairs, VARIANCES[Kind.PAIR]))
        return factors, full.solve(np.pad(coefficients, (0, n_pairs)), variances)[0]


@dataclass(frozen=True, eq=False)
class _Basis:
    """The columns in use, each with its smooth and its number of curves."""

    columns: tuple[tuple[int, Smooth, int], ...]
    means: Floats | float = 0.0

    def terms(self, matrix: Floats) -> Floats:
        return np.vstack([s.terms(matrix[:, j], n) for j, s, n in self.columns]) - self.means

    def layout(self) -> tuple[Integers, Integers]:
        """Return each term's position in ``columns``, and its kind."""
        kinds = [smooth.kinds(n) for _, smooth, n in self.columns]
        return np.repeat(np.arange(len(kinds)), list(map(len, kinds))), np.concatenate(kinds)


class _Ridge:
    """Logistic regression in which each group of terms has a prior variance of its own."""

    def __init__(
        self,
        likelihood: Likelihood,
        terms: Floats,
        groups: Integers,
        kinds: Integers,
        pooling: float,
    ) -> None:
        self.likelihood, self.groups, self.kinds, self.pooling = likelihood, groups, kinds, pooling
        self.design = np.vstack([np.ones(terms.shape[1]), terms])

    def solve(self, start: Floats, variances: Floats) -> tuple[Floats, Floats]:
        """Fit, estimate the variances on the likelihood's quadratic approximation, and refit."""
        fit, coefficients = self._fit(start, variances)
        residuals, curvatures = self.likelihood.derivatives(fit)
        root = self.design * np.sqrt(curvatures[0])
        information = root @ root.T
        score = information @ coefficients + self.design @ residuals[0]
        for update in range(UPDATES):
            covariance = np.linalg.inv(information + np.diag(np.append(1e-6, 1 / variances)))
            mean = (covariance @ score)[1:]
            if not update:
                # Strong groups are pooled apart, or they would loosen the penalty on the noise.
                peers = 2 * self.kinds + self._strong(mean, covariance[1:, 1:])
            squares = mean**2
            freedom = np.maximum(1 - np.diag(covariance)[1:] / variances, 0)
            shared = _pooled(peers, squares, freedom, VARIANCES[self.kinds], PRIOR_FREEDOM)
            variances = _pooled(self.groups, squares, freedom, shared, self.pooling).clip(1e-6, 1e4)
        return self._fit(coefficients, variances)[1], variances

    def _strong(self, mean: Floats, covariance: Floats) -> NDArray[np.bool_]:
        within = covariance * (self.groups[:, None] == self.groups)
        wald = np.bincount(self.groups, mean * np.linalg.solve(within, mean))
        return (wald > np.bincount(self.groups) + EVIDENCE)[self.groups]

    def _fit(self, start: Floats, variances: Floats) -> tuple[Fit, Floats]:
        # Scaling a term by its prior's deviation turns the solver's unit ridge into that prior.
        scale = np.append(1, np.sqrt(variances))[:, None]
        fit = self.likelihood.fit(self.design * scale, start[:, None] / scale)
        return fit, (fit.coefficients * scale)[:, 0]


def _pooled(by: Integers, squares: Floats, freedom: Floats, prior: Floats, weight: float) -> Floats:
    """Give each term its group's sum of squares per degree of freedom, shrunk towards a prior."""
    return (np.bincount(by, squares)[by] + weight * prior) / (np.bincount(by, freedom)[by] + weight)


def _with_pairs(terms: Floats, factors: Integers) -> Floats:
    first, second = np.triu_indices(len(factors), 1)
    return np.vstack([terms, terms[factors[first]] * terms[factors[second]]])

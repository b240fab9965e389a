"""A logistic model of a few rules and linear terms."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from glassgap.encoding.bins import Bins, refine_threshold
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.beam import Box, RuleSearch
from glassgap.learners.additive.points import as_scorecard
from glassgap.learners.additive.stepwise import Selection, Stepwise
from glassgap.learners.base import ReadableClassifier, has_signal
from glassgap.learners.screen import Screen
from glassgap.readable import Model, RuleTerm, Term
from glassgap.readable.cells import Floats, Mask
from glassgap.readable.conditions import merge
from glassgap.readable.logit import row_losses


class ScorecardClassifier(ReadableClassifier):
    """A scorecard of at most ``max_size`` terms, each a rule or a linear term.

    Terms are added one at a time, each scored after projecting out those already in, and then
    replaced in turn while that helps. Rules come from a beam search on binned columns, and their
    thresholds are finally refined on the raw values.

    Parameters
    ----------
    max_size : int, default=7
        The most terms, the intercept apart.
    max_conditions : int, default=3
        The most conditions in a rule.
    penalty : float, default=1.5
        The log-likelihood that a typical condition has to earn. Larger means a simpler model.
    ridge : float, default=1.0
        The L2 penalty on the weights, with linear terms standardised.

    Attributes
    ----------
    model_ : glassgap.readable.Scorecard

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    >>> ScorecardClassifier(max_size=3).fit(X, y).model_.size
    3
    """

    max_size: int

    def __init__(
        self,
        *,
        max_size: int = 7,
        max_conditions: int = 3,
        penalty: float = 1.5,
        ridge: float = 1.0,
    ) -> None:
        self.max_size = max_size
        self.max_conditions = max_conditions
        self.penalty = penalty
        self.ridge = ridge

    def _learn(self, train: TrainingSet) -> Model:
        return self._path(train, [self.max_size])[0]

    def learn_sizes(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        """Search once at ``max_size``, then drop or add terms for the other sizes."""
        if not has_signal(train):
            return super().learn_sizes(train, sizes)
        return self._path(train.distinct, sizes)

    def _path(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        if self.max_conditions < 1 or self.penalty < 0 or self.ridge <= 0:
            raise ValueError(
                "Expected max_conditions >= 1, penalty >= 0 and ridge > 0; got "
                f"{self.max_conditions}, {self.penalty} and {self.ridge}."
            )
        rules = RuleSearch(
            Bins.of(train), Screen.of(train), self.max_conditions, float(self.ridge), self.penalty
        )
        search = Stepwise(train, self.ridge, self.penalty, rules)
        path = {self.max_size: search.select(self.max_size)}
        for size in range(self.max_size - 1, min(sizes) - 1, -1):
            path[size] = search.shrink(path[size + 1], size)
        for size in range(self.max_size + 1, max(sizes) + 1):
            path[size] = search.grow(path[size - 1], size)
        return [_finish(train, rules.bins, search, path[size]) for size in sizes]


def _finish(train: TrainingSet, bins: Bins, search: Stepwise, chosen: Selection) -> Model:
    """Refine each rule's thresholds with the weights held, then refit the weights."""
    design, coefficients = chosen.fit.design.copy(), chosen.fit.coefficients
    terms: list[Term | int] = []
    for row, key in enumerate(chosen.terms, start=1):
        if isinstance(key, int):
            terms.append(key)
            continue
        design[row] = 0
        without = design.T @ coefficients
        with_rule = row_losses(without + coefficients[row], train.labels)
        saving = train.weights * (row_losses(without, train.labels) - with_rule)
        term = _refined(train, bins, key, saving)
        design[row] = term.values(train.cells)
        terms.append(term)
    return as_scorecard(train, terms, search.likelihood.fit(design, coefficients).coefficients)


def _refined(train: TrainingSet, bins: Bins, box: Box, saving: Floats) -> RuleTerm:
    """Restate a box on the raw columns; ``saving`` is what each row gains by being inside."""
    features = [int(bins.features[j]) for j, _, _ in box]
    values = train.ordered[:, features]
    bounds = np.array([bins.edges[j][[first, last + 1]] for j, first, last in box])

    def inside(limits: Floats) -> Mask:
        return np.logical_and.reduce((values > limits[:, 0]) & (values <= limits[:, 1]), axis=1)

    for side, end in np.argwhere(np.isfinite(bounds)):
        opened = bounds.copy()
        opened[side, end] = np.inf if end else -np.inf
        rows = inside(opened)
        gain = saving[rows] if end else -saving[rows]
        edges = bins.edges[box[side][0]]
        bounds[side, end] = refine_threshold(values[rows, side], gain, edges, bounds[side, end])
    ordered = train.encoder.ordered
    return RuleTerm(
        merge(ordered[j].condition(*ends) for j, ends in zip(features, bounds, strict=True))
    )

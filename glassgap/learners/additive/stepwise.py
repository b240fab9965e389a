"""Choose a few terms for a logistic model: add the best, then try to replace each in turn."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.beam import Box, RuleSearch
from glassgap.learners.additive.newton import Fit, Likelihood
from glassgap.learners.additive.points import standardised
from glassgap.learners.screen import dense_features
from glassgap.readable.cells import Floats

MAX_LINEAR_FEATURES = 128
SWEEPS = 2

#: A rule, or the position of a feature in ``TrainingSet.dense``.
Key = Box | int


@dataclass(frozen=True, eq=False)
class Selection:
    """Terms with their prices, and the model fitted on them."""

    terms: dict[Key, float]
    fit: Fit

    @property
    def cost(self) -> float:
        return self.fit.loss + sum(self.terms.values())


class Stepwise:
    """Minimises the loss plus the terms' prices. Without ``rules``, only linear terms compete."""

    def __init__(
        self, train: TrainingSet, ridge: float, penalty: float, rules: RuleSearch | None
    ) -> None:
        self.likelihood = Likelihood(train.labels, train.weights, len(train.classes), ridge)
        self.rules = rules
        features = dense_features(train, MAX_LINEAR_FEATURES)
        if rules:  # A flag is a rule of one condition already.
            features = features[[train.encoder.dense[j].rest is None for j in features]]
        self.features = features.tolist()
        self.linear = standardised(train)[0][features]
        self.squares = self.linear**2
        self.price = penalty * (1 + np.log(len(train.encoder.dense))) / 4

    def select(self, size: int) -> Selection:
        chosen = self.grow(Selection({}, self.likelihood.empty()), size)
        # A step costs much more beyond two classes, and a second sweep seldom changes a term.
        for _ in range(SWEEPS if self.likelihood.outputs == 1 else 1):
            before = chosen.cost
            for key in list(chosen.terms):
                smaller = self._without(chosen, key)
                options = [chosen, smaller, self._extended(smaller, taken=key) or chosen]
                chosen = min(options, key=lambda option: option.cost)
            chosen = self.grow(chosen, size) if chosen.cost < before else chosen
            if before - chosen.cost < 0.5 + 0.005 * before:
                break
        return chosen

    def grow(self, chosen: Selection, size: int) -> Selection:
        """Add terms while they pay. One that does not is given the chance to with the next."""
        trial: Selection | None = chosen
        while trial and len(trial.terms) < min(size, len(chosen.terms) + 2):
            trial = self._extended(trial)
            if trial and trial.cost < chosen.cost:
                chosen = trial
        return chosen

    def shrink(self, chosen: Selection, size: int) -> Selection:
        """Drop the terms that are missed least."""
        while len(chosen.terms) > size:
            chosen = min((self._without(chosen, key) for key in chosen.terms), key=lambda s: s.cost)
        return chosen

    def _without(self, chosen: Selection, key: Key) -> Selection:
        terms = {other: price for other, price in chosen.terms.items() if other != key}
        return Selection(
            terms, self.likelihood.without_term(chosen.fit, list(chosen.terms).index(key))
        )

    def _extended(self, chosen: Selection, taken: Key | None = None) -> Selection | None:
        """Add the best term that is neither in nor ``taken``."""
        likelihood, fit = self.likelihood, chosen.fit
        options: list[tuple[float, Key, float, Floats]] = []

        def offer(keys: list, prices: list[float], values: Floats, squares: Floats) -> None:
            net = likelihood.gains(fit, values, squares) - prices
            fresh = (i for i in np.argsort(-net, kind="stable") if keys[i] not in chosen.terms)
            best = [i for i, _ in zip(fresh, range(2), strict=False) if keys[i] != taken]
            options.extend((net[i], keys[i], prices[i], values[i]) for i in best)

        if self.features:
            offer(self.features, [self.price] * len(self.features), self.linear, self.squares)
        if self.rules and (boxes := self._boxes(self.rules, fit)):
            values = self.rules.values(boxes)
            offer(boxes, list(map(self.rules.price, boxes)), values, values)
        # The estimates are quadratic, so the front runners are refitted to be sure of them.
        options.sort(key=lambda option: -option[0])
        refitted = (
            Selection({**chosen.terms, key: price}, likelihood.with_term(fit, values))
            for net, key, price, values in options[: 3 if likelihood.outputs == 1 else 1]
            if net >= options[0][0] - 0.3 * abs(options[0][0])
        )
        return min(refitted, key=lambda option: option.cost, default=None)

    def _boxes(self, rules: RuleSearch, fit: Fit) -> list[Box]:
        residuals, curvatures = self.likelihood.derivatives(fit)
        worst = np.argsort(-np.abs(residuals).sum(axis=1), kind="stable")[:2]
        return list(
            dict.fromkeys(box for k in worst for box in rules.propose(residuals[k], curvatures[k]))
        )

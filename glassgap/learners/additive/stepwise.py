"""Choose a few terms for a logistic model: add the best, then try to replace each in turn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.beam import Box, RuleSearch
from glassgap.learners.additive.newton import Fit, Likelihood
from glassgap.learners.additive.rounding import as_scorecard, standardised
from glassgap.learners.screen import dense_features
from glassgap.readable import RuleTerm, Scorecard
from glassgap.readable.cells import Floats

MAX_LINEAR_FEATURES = 128
SWEEPS = 2

#: A rule on bins, a finished rule, or the position of a feature in ``TrainingSet.dense``.
Key = Box | RuleTerm | int


@dataclass(frozen=True, eq=False)
class Selection:
    """Terms with their prices and the signs that their weights need, and the model on them."""

    terms: dict[Key, tuple[float, float]]
    fit: Fit

    @cached_property
    def wrong_signs(self) -> list[Key]:
        """The terms whose weights go against a stated direction."""
        weights = zip(self.terms.items(), self.fit.coefficients[1:, 0].tolist(), strict=True)
        return [key for (key, (_, sign)), weight in weights if sign * weight < 0]

    @property
    def cost(self) -> float:
        return self.fit.loss + sum(price for price, _ in self.terms.values())


class Stepwise:
    """Minimises the loss plus the terms' prices. Without ``rules``, only linear terms compete.

    Every selection that it returns keeps to the stated directions.
    """

    def __init__(
        self, train: TrainingSet, ridge: float, penalty: float, rules: RuleSearch | None
    ) -> None:
        self.train, self.rules = train, rules
        self.likelihood = Likelihood(train.labels, train.weights, len(train.classes), ridge)
        dense = train.encoder.dense
        features = dense_features(train, MAX_LINEAR_FEATURES).tolist()
        # A flag is a rule of one condition already.
        self.features = [j for j in features if dense[j].is_linear or not rules]
        self.signs = np.array([dense[j].direction for j in self.features], dtype=float)
        self.signs *= len(train.classes) == 2
        self.linear = train.shared(
            (standardised, not rules), lambda: standardised(train, self.features)[0]
        )
        self.squares = self.linear**2
        self.price = penalty * (1 + np.log(len(dense))) / 4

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

    def path(self, anchor: int, sizes: Sequence[int]) -> dict[int, Selection]:
        """Select at one size, and reach the others by dropping or adding a term at a time."""
        path = {anchor: self.select(anchor)}
        for size in range(anchor - 1, min(sizes) - 1, -1):
            path[size] = self.shrink(path[size + 1], size)
        for size in range(anchor + 1, max(sizes) + 1):
            path[size] = self.grow(path[size - 1], size)
        return path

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

    def with_valid_signs(self, chosen: Selection) -> Selection:
        """Drop terms until no weight goes against a stated direction."""
        return self._without(chosen, chosen.wrong_signs[0]) if chosen.wrong_signs else chosen

    def scorecard(self, chosen: Selection, size: int) -> Scorecard:
        """Round finished rules and features to a scorecard that still fits when made legible."""
        while True:
            terms = [key for key in chosen.terms if not isinstance(key, tuple)]
            card = as_scorecard(self.train, terms, chosen.fit.coefficients)
            if card.size <= size:
                return card
            chosen = self.shrink(chosen, len(chosen.terms) - 1)

    def _without(self, chosen: Selection, key: Key) -> Selection:
        terms = {other: value for other, value in chosen.terms.items() if other != key}
        fit = self.likelihood.without_term(chosen.fit, list(chosen.terms).index(key))
        return self.with_valid_signs(Selection(terms, fit))

    def _extended(self, chosen: Selection, taken: Key | None = None) -> Selection | None:
        """Add the best term that is neither in nor ``taken``."""
        likelihood, fit = self.likelihood, chosen.fit
        options: list[tuple[float, Key, tuple[float, float], Floats]] = []

        def offer(
            keys: list, prices: Floats, signs: Floats, values: Floats, squares: Floats
        ) -> None:
            net = likelihood.gains(fit, values, squares, signs) - prices
            order = np.argsort(-net, kind="stable").tolist()
            fresh = (i for i in order if net[i] > -np.inf and keys[i] not in chosen.terms)
            best = [i for i in islice(fresh, 2) if keys[i] != taken]
            options.extend((net[i], keys[i], (prices[i], signs[i]), values[i]) for i in best)

        if self.features:
            prices = np.full(len(self.features), self.price)
            offer(self.features, prices, self.signs, self.linear, self.squares)
        if self.rules and (boxes := self._boxes(self.rules, fit)):
            values = self.rules.values(boxes)
            prices = np.array([self.rules.price(box) for box in boxes])
            offer(boxes, prices, np.array([self.rules.sign(box) for box in boxes]), values, values)
        # The estimates are quadratic, so the front runners are refitted to be sure of them.
        options.sort(key=lambda option: -option[0])
        refitted = (
            Selection({**chosen.terms, key: price_and_sign}, likelihood.with_term(fit, values))
            for net, key, price_and_sign, values in options[: 3 if likelihood.outputs == 1 else 1]
            if net >= options[0][0] - 0.3 * abs(options[0][0])
        )
        valid = (option for option in refitted if not option.wrong_signs)
        return min(valid, key=lambda option: option.cost, default=None)

    def _boxes(self, rules: RuleSearch, fit: Fit) -> list[Box]:
        residuals, curvatures = self.likelihood.derivatives(fit)
        worst = np.argsort(-np.abs(residuals).sum(axis=1), kind="stable")[:2]
        return list(
            dict.fromkeys(box for k in worst for box in rules.propose(residuals[k], curvatures[k]))
        )

"""RIPPER (Cohen 1995), from wittgenstein."""

import random
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import wittgenstein

from glassgap.encoding.bins import Bins, Side, refined_rule
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.base import ReadableClassifier, counted
from glassgap.learners.grove import grove
from glassgap.learners.screen import Screen
from glassgap.learners.tree_batch import TreeBatch
from glassgap.readable import Condition, Model, Rule, RuleList
from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.readable.conditions import all_hold, merge

MAX_BINNED_FEATURES = 24

#: A column offered to RIPPER: a feature of ``TrainingSet.ordered`` and the edges of its bins.
Offer = tuple[int, Floats]


class _Ripper(wittgenstein.RIPPER):
    def recalibrate_proba(self, *args: Any, **kwargs: Any) -> None:
        """Skip wittgenstein's slow rates; a rule list counts its own."""


class RipperClassifier(ReadableClassifier):
    """An ordered list of at most ``max_size`` RIPPER rules.

    Beyond two classes, rules are learnt for one class after another, with the limit shared out
    among them.

    Parameters
    ----------
    max_size : int or None, default=7
        The most rules, the default one apart.
    conditions : {"thresholds", "bins"}, default="thresholds"
        wittgenstein only tests for equality. "bins" offers it deciles, as it would make itself;
        "thresholds" offers both sides of the cuts that a small forest found most useful.
    rules_for : {"rarer", "commoner"}, default="rarer"
        The class that gets the rules; the other is the default.
    n_thresholds : int, default=24
        How many cuts are offered. Those that a rule uses are then refined on the raw values.
    k : int, default=1
        Optimisation passes.
    prune_size : float, default=0.33
        The share of rows that prune a rule rather than grow it.
    max_rows : int, default=1500
        Rows are drawn, by weight, down to this many. Rates are still counted on all of them.
    random_state : int, default=0

    Examples
    --------
    >>> X = [[x] for x in range(200)]
    >>> RipperClassifier().fit(X, [x < 73 for x, in X]).predict([[72], [73]]).tolist()
    [True, False]
    """

    def __init__(
        self,
        *,
        max_size: int | None = 7,
        conditions: str = "thresholds",
        rules_for: str = "rarer",
        n_thresholds: int = 24,
        k: int = 1,
        prune_size: float = 0.33,
        max_rows: int = 1500,
        random_state: int | None = 0,
    ) -> None:
        self.max_size = max_size
        self.conditions = conditions
        self.rules_for = rules_for
        self.n_thresholds = n_thresholds
        self.k = k
        self.prune_size = prune_size
        self.max_rows = max_rows
        self.random_state = random_state

    def _learn(self, train: TrainingSet) -> Model:
        if self.conditions not in ("thresholds", "bins") or self.rules_for not in (
            "rarer",
            "commoner",
        ):
            raise ValueError(
                'conditions is "thresholds" or "bins", and rules_for is "rarer" or "commoner"; '
                f"got {self.conditions!r} and {self.rules_for!r}."
            )
        offers = self._thresholds(train) if self.conditions == "thresholds" else _deciles(train)
        rows = _draw(train.weights, self.max_rows)
        table = np.empty((len(rows), len(offers)), dtype=np.intp)
        for column, (j, edges) in zip(table.T, offers, strict=True):
            column[:] = np.searchsorted(edges, train.feature(j)[rows]) - 1
        labels = train.labels[rows]
        counts = np.bincount(labels)
        order = [k for k in np.argsort(counts, kind="stable") if counts[k]]
        *targets, _ = order if self.rules_for == "rarer" else order[::-1]
        if self.max_size is not None:  # With more classes than rules, the largest classes get them.
            served = sorted(targets, key=lambda k: -counts[k])[: self.max_size]
            targets = [k for k in targets if k in served]
        rules: list[Rule] = []
        unanswered = train.weights.copy()
        for done, target in enumerate(targets):
            limit = self.max_size and -(-(self.max_size - len(rules)) // (len(targets) - done))
            for tests in self._cover(table, labels == target, limit):
                offered = [(offers[i], b) for i, b in tests]
                saving = np.where(train.labels == target, unanswered, -unanswered)
                rules.append(Rule(self._restated(train, offered, saving)))
                unanswered[all_hold(rules[-1].conditions, train.cells)] = 0
            table, labels = table[labels != target], labels[labels != target]
        return counted(RuleList(rules=tuple(rules), classes=train.classes), train)

    def _restated(
        self, train: TrainingSet, tests: list[tuple[Offer, int]], saving: Floats
    ) -> tuple[Condition, ...]:
        """Put a rule on the raw columns. Deciles stay as they are, and thresholds are refined."""
        if self.conditions == "bins":
            return merge(train.encoder.ordered[j].condition(*e[b : b + 2]) for (j, e), b in tests)
        edges = Bins.of(train).edges
        return refined_rule(
            train, [Side(j, e[b], e[b + 1], edges[j]) for (j, e), b in tests], saving
        )

    def _learn_sizes(self, train: TrainingSet, sizes: Sequence[int]) -> list[Model]:
        """Fit once at ``max_size`` and once at the largest size, and cut those lists short."""
        if len(train.classes) > 2 or self.max_size is None:  # Classes share the limit out.
            return super()._learn_sizes(train, sizes)
        within, beyond = super()._learn_sizes(train, [self.max_size, max(sizes)])
        models = [within if size <= self.max_size else beyond for size in sizes]
        return [
            counted(replace(model, rules=model.rules[:size]), train)
            if isinstance(model, RuleList)
            else model
            for model, size in zip(models, sizes, strict=True)
        ]

    def _cover(
        self, table: Integers, wanted: Mask, limit: int | None
    ) -> list[list[tuple[int, int]]]:
        """Return wittgenstein's rules for one class, each as (column, bin) tests."""
        varying = np.flatnonzero(np.ptp(table, axis=0))
        if not len(varying) or limit == 0:
            return []
        # wittgenstein copies the frame for every condition. One block with numbered columns, the
        # class among them, is by far the quickest to copy.
        frame = pd.DataFrame(np.column_stack([table[:, varying], wanted]))
        ripper = _Ripper(
            k=self.k,
            prune_size=self.prune_size,
            max_rules=limit,
            n_discretize_bins=None,
            random_state=self.random_state,
        )
        state = random.getstate()  # wittgenstein reseeds the global generator.
        try:
            # No rules is a result here, and wittgenstein's warning of it bypasses filters.
            with warnings.catch_warnings(record=True):
                ripper.fit(frame, class_feat=len(varying), pos_class=1)
        finally:
            random.setstate(state)
        rules = [
            [(int(varying[c.feature]), int(c.val)) for c in rule.conds]
            for rule in ripper.ruleset_.rules
        ]
        return [tests for tests in rules if tests][:limit]

    def _thresholds(self, train: TrainingSet) -> list[Offer]:
        """Rank the bins' edges by the impurity that a small forest removed near them."""
        bins = Bins.of(train)
        merit: Counter[tuple[int, int]] = Counter()
        for tree in map(TreeBatch.of, grove(train, 12, 10, self.random_state)):
            for node in np.flatnonzero(tree.gain):
                j = int(tree.feature[node])
                cut = train.ranks.threshold(j, tree.threshold[node])
                merit[j, int(np.abs(bins.edges[j] - cut).argmin())] += tree.gain[node]
        best = merit.most_common(self.n_thresholds)
        return [(j, bins.edges[j][[0, edge, -1]]) for (j, edge), _ in best]


def _deciles(train: TrainingSet) -> list[Offer]:
    bins = Bins.of(train, 10)
    return [(j, bins.edges[j]) for j in Screen.of(train).best(MAX_BINNED_FEATURES).tolist()]


def _draw(weights: Floats, limit: int) -> Integers:
    """Turn weights into repeated rows by systematic sampling; whole weights come out exact."""
    count = min(limit, max(len(weights), round(weights.sum())))
    return np.searchsorted(weights.cumsum(), (np.arange(count) + 0.5) * weights.sum() / count)

"""RuleFit (Friedman and Popescu 2008), held to a few terms."""

from __future__ import annotations

from math import inf

import numpy as np
from rulefit.rulefit import RuleEnsemble
from sklearn.linear_model import lars_path_gram

from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.logistic import fit_weights
from glassgap.learners.additive.points import as_scorecard, standardised
from glassgap.learners.base import ReadableClassifier, constant
from glassgap.learners.grove import grove
from glassgap.learners.screen import dense_features
from glassgap.readable import Model, RuleTerm, Term
from glassgap.readable.cells import Floats
from glassgap.readable.conditions import merge

#: Friedman and Popescu's scale for linear terms: the standard deviation of a typical rule.
LINEAR_SCALE = 0.4
MAX_LINEAR_FEATURES = 64


class RuleFitClassifier(ReadableClassifier):
    """The rulefit package's rules from a small forest, with linear terms, chosen by the lasso.

    The package cannot limit its number of terms. So its candidates go along a least-squares lasso
    path until more than ``max_size`` are in, and the last set that fits is refitted as an L2
    logistic model.

    Parameters
    ----------
    max_size : int, default=7
    n_trees : int, default=24
    tree_size : int, default=4
        Leaves of each tree; a rule has fewer conditions than this.
    C : float, default=1.0
        The inverse of the refit's L2 penalty.
    random_state : int, default=0
    """

    max_size: int

    def __init__(
        self,
        *,
        max_size: int = 7,
        n_trees: int = 24,
        tree_size: int = 4,
        C: float = 1.0,
        random_state: int | None = 0,
    ) -> None:
        self.max_size = max_size
        self.n_trees = n_trees
        self.tree_size = tree_size
        self.C = C
        self.random_state = random_state

    def _learn(self, train: TrainingSet) -> Model:
        key = (type(self), self.n_trees, self.tree_size, self.random_state)
        terms, values, gram = train.shared(key, lambda: self._candidates(train))
        chosen = _lasso_support(values, gram, train, self.max_size)
        if not chosen:
            return constant(train)
        scales = np.array([LINEAR_SCALE if isinstance(terms[j], int) else 1.0 for j in chosen])
        weights = fit_weights(values[chosen].T / scales, train, self.C)
        return as_scorecard(train, [terms[j] for j in chosen], weights)

    def _candidates(self, train: TrainingSet) -> tuple[list[Term | int], Floats, Floats]:
        ranks, ordered = train.ranks, train.encoder.ordered
        trees = grove(train, self.n_trees, self.tree_size, self.random_state)
        rules = RuleEnsemble([[tree] for tree in trees if tree.get_n_leaves() > 1]).rules
        # The package keeps rules in sets, whose order changes from process to process.
        listed = {
            tuple(sorted((c.feature_index, c.operator, c.threshold) for c in rule.conditions)): rule
            for rule in rules
        }
        found: dict[bytes, tuple[Term | int, Floats]] = {}
        for tests in sorted(listed, key=lambda tests: (len(tests), tests)):
            covered = listed[tests].transform(ranks.matrix).astype(bool)
            # A rule and its complement are the same term.
            if (key := (covered ^ covered[0]).tobytes()) not in found:
                cuts = ((j, operator, ranks.threshold(j, rank)) for j, operator, rank in tests)
                conditions = merge(
                    ordered[j].condition(*((-inf, cut) if operator == "<=" else (cut, inf)))
                    for j, operator, cut in cuts
                )
                found[key] = RuleTerm(conditions), covered.astype(float)
        features = dense_features(train, MAX_LINEAR_FEATURES).tolist()
        linear = [j for j in features if train.encoder.dense[j].rest is None]
        terms = [*(term for term, _ in found.values()), *linear]
        rows = [
            *(row for _, row in found.values()),
            *standardised(train)[0][linear] * LINEAR_SCALE,
        ]
        values = np.array(rows).reshape(len(terms), len(train))
        shares = train.weights / train.weights.sum()
        centred = (values - (values @ shares)[:, None]) * np.sqrt(shares)
        return terms, values, centred @ centred.T


def _lasso_support(values: Floats, gram: Floats, train: TrainingSet, size: int) -> list[int]:
    """Follow each class's lasso path, and keep the largest support within the limit."""
    if not len(values):
        return []
    shares = train.weights / train.weights.sum()
    steps = []
    for k in np.unique(train.labels)[int(len(train.classes) == 2) :]:
        target = train.labels == k
        correlations = values @ (shares * (target - shares @ target))
        alphas, _, path = lars_path_gram(
            correlations, gram, n_samples=1, method="lasso", max_iter=2 * size + 2
        )
        steps += [
            (-alpha, k, np.flatnonzero(path[:, i]).tolist()) for i, alpha in enumerate(alphas)
        ]
    active: dict[int, list[int]] = {}
    best: set[int] = set()
    for _, k, support in sorted(steps):
        active[k] = support
        if len(union := set().union(*active.values())) > size:
            break
        best = union
    return sorted(best)

"""RuleFit (Friedman and Popescu 2008), held to a few terms."""

import warnings
from math import inf
from unittest.mock import patch

import numpy as np
from rulefit.rulefit import Rule, RuleEnsemble
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lars_path_gram

from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.newton import Likelihood
from glassgap.learners.additive.rounding import as_scorecard, standardised
from glassgap.learners.base import ReadableClassifier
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
        The most terms, the intercept apart.
    n_trees : int, default=24
        Of the forest that the rules come from.
    tree_size : int, default=4
        Leaves of each tree; a rule has fewer conditions than this.
    C : float, default=1.0
        The inverse of the refit's L2 penalty.
    random_state : int, default=0

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> RuleFitClassifier(max_size=3).fit(*load_breast_cancer(return_X_y=True)).model_.size
    3
    """

    max_size: int
    label_share = 0.5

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
        key = (type(self), self.n_trees, self.tree_size, self.random_state, self.max_size)
        terms, design = train.shared(key, lambda: self._chosen(train))
        likelihood = Likelihood(train.labels, train.weights, len(train.classes), 1 / self.C)
        fit = likelihood.fit(design, np.zeros((len(design), likelihood.outputs)))
        # Overlapping lines are rewritten as exclusive ones, which can take more of them.
        while (card := as_scorecard(train, terms, fit.coefficients)).size > self.max_size:
            fits = [likelihood.without_term(fit, position) for position in range(len(terms))]
            weakest = int(np.argmin([option.loss for option in fits]))
            fit, terms = fits[weakest], terms[:weakest] + terms[weakest + 1 :]
        return card

    def _chosen(self, train: TrainingSet) -> tuple[list[Term | int], Floats]:
        """Return the lasso's terms, and their values after a row of ones."""
        terms, values, gram = self._candidates(train)
        chosen = _lasso_support(values, gram, train, self.max_size)
        rows = (values[j] / (LINEAR_SCALE if isinstance(terms[j], int) else 1) for j in chosen)
        return [terms[j] for j in chosen], np.array([np.ones(len(train)), *rows])

    def _candidates(self, train: TrainingSet) -> tuple[list[Term | int], Floats, Floats]:
        ranks, ordered = train.ranks, train.encoder.ordered
        trees = grove(train, self.n_trees, self.tree_size, self.random_state)
        # The package takes two rules for one if their hashes are equal. Mirrored rules often have
        # equal hashes, and which of them do depends on the process.
        with patch.object(Rule, "__eq__", lambda rule, other: rule.conditions == other.conditions):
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
        linear = [j for j in features if train.encoder.dense[j].is_linear]
        terms = [*(term for term, _ in found.values()), *linear]
        rows = [
            *(row for _, row in found.values()),
            *standardised(train, linear)[0] * LINEAR_SCALE,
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
        # Rules from one tree add up to each other, and LARS warns each time that it drops one.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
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

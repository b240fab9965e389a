"""RuleLoE: a league of trees, restated as rules."""

from collections.abc import Iterator
from functools import partial
from typing import Literal, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.base import ReadableClassifier, constant, counted
from glassgap.learners.league.anchors import Init, Pull
from glassgap.learners.league.growing import Problem, grow
from glassgap.learners.league.rule_set import RuleSet, ranked
from glassgap.learners.league.selection import by_gain
from glassgap.learners.league.surrogates import claims, one_versus_rest
from glassgap.learners.league.training import League, Plan, RoutingCount, Trainer, require
from glassgap.learners.tree_batch import Path, TreeBatch, covered
from glassgap.readable import Column, Condition, Model, Rule, RuleList
from glassgap.readable.conditions import merge

Procedure = Literal["improved", "plain"]
#: Each procedure's start, pull, step and iterations.
_SETTINGS: dict[Procedure, tuple[Init, Pull, float, int]] = {
    "improved": ("classes", "contrast", 1.0, 3),
    "plain": ("normal", "global", 2.0, 20),
}


class RuleLoEClassifier(ReadableClassifier):
    """Rules that join the path to an expert with a path in that expert.

    After Vogel et al. (2024), doi:10.3390/make6020038. Our trees test only thresholds, and an
    interval arises when two are merged.

    Parameters
    ----------
    max_size : int or None, default=10
        With a limit, the model is an ordinary rule list with a default rule. With None it is the
        paper's rule set, in which the closest rule answers a row that none covers. That
        is no plain rule list, so saving or exporting it raises ``ModelError``.
    procedure : {"improved", "plain"}, default="improved"
        "plain" is the authors' procedure: one league, moved by their pulls; a limit keeps its
        widest rules. "improved" restarts with our pulls, and refits the experts to the regions of
        the surrogates; a limit picks rules from all restarts by their gain.
    n_experts : int, default=3
    max_depth : int, default=3
        Of the experts.
    surrogate_depth : int, default=3
        Of the one-versus-rest trees that lead to them.
    n_routing_features : int, "auto" or None, default="auto"
    n_iter : int or None, default=None
        None is 20 when plain, and 3 for each restart when improved.
    n_restarts : int, default=6
        Only when improved.
    validation_fraction : float, default=0.0
        Rows that only score a league's states. Rules are always measured on all rows.
    condition_cost : float, default=2.0
        The fall in Gini impurity, in rows, that a condition must earn when picking by gain.
    random_state : int, default=0

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> RuleLoEClassifier(max_size=2).fit(*load_iris(return_X_y=True)).model_.size
    2
    """

    def __init__(
        self,
        *,
        max_size: int | None = 10,
        procedure: Procedure = "improved",
        n_experts: int = 3,
        max_depth: int = 3,
        surrogate_depth: int = 3,
        n_routing_features: RoutingCount = "auto",
        n_iter: int | None = None,
        n_restarts: int = 6,
        validation_fraction: float = 0.0,
        condition_cost: float = 2.0,
        random_state: int | None = 0,
    ) -> None:
        self.max_size = max_size
        self.procedure = procedure
        self.n_experts = n_experts
        self.max_depth = max_depth
        self.surrogate_depth = surrogate_depth
        self.n_routing_features = n_routing_features
        self.n_iter = n_iter
        self.n_restarts = n_restarts
        self.validation_fraction = validation_fraction
        self.condition_cost = condition_cost
        self.random_state = random_state

    @property
    def ends_readable(self) -> bool:
        return self.max_size is not None

    def explain(self, X: ArrayLike) -> pd.DataFrame:
        """Return each row's ``prediction``, its ``reason``, and whether it is ``partial``."""
        cells, model = self._cells(X), self.model_
        columns = {
            "prediction": self.predict(X),
            "reason": model.reasons(cells),
            "partial": ~model.match(cells)[1] if isinstance(model, RuleSet) else False,
        }
        return pd.DataFrame(columns, index=X.index if isinstance(X, pd.DataFrame) else None)

    def measures(self, X: ArrayLike) -> dict[str, float]:
        """Measure the paper's rule set on these rows; an ordinary rule list gives nothing.

        Returns
        -------
        dict
            ``size``, ``rule_length``, ``coverage`` (rows that some rule covers in full),
            ``agreement`` with the league, ``assignment_accuracy`` and ``routing_features``.
        """
        check_is_fitted(self)
        model = self.model_
        return model.measures(self._cells(X)) if isinstance(model, RuleSet) else {}

    def _needed_columns(self) -> tuple[Column, ...]:
        # A rule set is measured against its league, which reads every column.
        return self.model_.columns if self.ends_readable else self.columns_

    def _learn(self, train: TrainingSet) -> Model:
        require("procedure", self.procedure, get_args(Procedure))
        for name, least in (("max_depth", 0), ("surrogate_depth", 0), ("n_restarts", 1)):
            require(name, getattr(self, name), least)
        X, classes = np.ascontiguousarray(train.ordered), train.classes
        problem = Problem(X, train.labels, train.weights, len(classes))
        trainer, plain = self._trainer(problem), self.procedure == "plain"

        def conditions(path: Path) -> tuple[Condition, ...]:
            return merge(train.encoder.ordered[j].condition(low, high) for j, low, high in path)

        if self.max_size is not None and not plain:
            paths = self._candidates(problem, trainer)
            chosen = by_gain(problem, paths, self.max_size, self.condition_cost)
            rules = [Rule(conditions(path)) for path in chosen]
            return counted(RuleList(rules=tuple(rules), classes=classes), train)
        league = trainer.best(1 if plain else self.n_restarts)
        surrogates = one_versus_rest(problem, league.router, self.surrogate_depth)
        joined = [
            (conditions(way + path), int(expert.decision[leaf]))
            for way, expert in self._pairs(problem, league, surrogates)
            for leaf, path in expert.pruned().leaves().items()
        ]
        rules = ranked(joined, train)
        if self.max_size is not None:
            widest = sorted(rules, key=lambda rule: -sum(rule.counts))[: self.max_size]
            kept = tuple(rule for rule in rules if rule in widest)
            return counted(RuleList(rules=kept, classes=classes), train)
        (everyone,) = constant(train).cases
        return RuleSet(
            rules=tuple(rules),
            default=everyone.counts,
            default_rows=everyone.rows,
            classes=classes,
            league=league,
            surrogates=surrogates,
            features=train.encoder.ordered,
        )

    def _trainer(self, problem: Problem) -> Trainer:
        init, pull, step, n_iter = _SETTINGS[self.procedure]
        plan = Plan(
            self.n_experts,
            n_iter if self.n_iter is None else self.n_iter,
            step,
            init,
            pull,
            self.n_routing_features,
            validation_fraction=self.validation_fraction,
        )
        recruit = partial(grow, problem, depth=self.max_depth)
        return Trainer(problem, plan, recruit, check_random_state(self.random_state))

    def _candidates(self, problem: Problem, trainer: Trainer) -> Iterator[Path]:
        """Yield the paths to all nodes, not only leaves, of every restart's experts."""
        for _ in range(self.n_restarts):
            league = trainer.best(1)
            surrogates = one_versus_rest(problem, league.router, self.surrogate_depth)
            for way, expert in self._pairs(problem, league, surrogates):
                yield from (way + path for _, path in expert.nodes())

    def _pairs(
        self, problem: Problem, league: League, surrogates: TreeBatch
    ) -> list[tuple[Path, TreeBatch]]:
        """Pair each surrogate path that leads to an expert with the tree that takes over there."""
        ways = list(claims(surrogates))
        if self.procedure == "plain":
            return [(way, league.team.members[k]) for k, way in ways]
        # Rows that no surrogate claims are left to an expert for the whole space.
        paths = list(dict.fromkeys([*(way for _, way in ways), ()]))
        row_sets = [np.flatnonzero(covered(path, problem.X)) for path in paths]
        return list(zip(paths, grow(problem, row_sets, self.max_depth).members, strict=True))

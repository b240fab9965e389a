"""The League of Experts as scikit-learn estimators."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone, is_classifier
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from glassgap.learners.inputs import class_labels
from glassgap.learners.league.anchors import Init, Pull
from glassgap.learners.league.growing import Problem, grow
from glassgap.learners.league.reduction import league_importances
from glassgap.learners.league.surrogates import assignment_tree
from glassgap.learners.league.teams import Estimators, Team
from glassgap.learners.league.training import Plan, RoutingCount, Trainer, require
from glassgap.learners.tree_batch import Path, TreeBatch
from glassgap.readable import Column, Interval
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.conditions import conjunction, merge


class _LeagueOfExperts(BaseEstimator):
    def __init__(
        self,
        *,
        experts: Any = None,
        n_experts: int = 10,
        max_depth: int = 4,
        min_samples_leaf: int = 5,
        n_routing_features: RoutingCount = None,
        init: Init = "classes",
        pull: Pull = "contrast",
        step: float = 1.0,
        n_iter: int = 20,
        n_restarts: int = 1,
        dsel_fraction: float = 0.0,
        validation_fraction: float = 0.0,
        surrogate_depth: int = 4,
        random_state: int | None = 0,
    ) -> None:
        self.experts = experts
        self.n_experts = n_experts
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.n_routing_features = n_routing_features
        self.init = init
        self.pull = pull
        self.step = step
        self.n_iter = n_iter
        self.n_restarts = n_restarts
        self.dsel_fraction = dsel_fraction
        self.validation_fraction = validation_fraction
        self.surrogate_depth = surrogate_depth
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Train the anchors and the experts on a finite matrix."""
        for name, least in (("max_depth", 0), ("surrogate_depth", 0), ("n_restarts", 1)):
            require(name, getattr(self, name), least)
        matrix, target = validate_data(self, X, y, dtype=float, order="C")
        weights, classes = np.ones(len(matrix)), None
        if is_classifier(self):
            classes, labels = class_labels(target)
            self.classes_ = classes
            problem = Problem(matrix, labels, weights, len(classes))
        else:
            problem = Problem(matrix, target.astype(float), weights)
        rng = check_random_state(self.random_state)
        plan = Plan(
            len(self.experts) if isinstance(self.experts, list | tuple) else self.n_experts,
            self.n_iter,
            self.step,
            self.init,
            self.pull,
            self.n_routing_features,
            self.dsel_fraction,
            self.validation_fraction,
        )
        trainer = Trainer(problem, plan, self._recruiter(problem, classes, rng), rng)
        self.league_ = trainer.best(self.n_restarts)
        router, team, dsel = self.league_.router, self.league_.team, trainer.pulling
        self.anchors_, self.routing_features_ = router.anchors, router.features
        self.experts_ = team.members
        self.feature_importances_ = league_importances(dsel, router.assign(dsel.X), team, rng)
        self.surrogate_ = assignment_tree(problem, router, self.surrogate_depth)
        return self

    def assign(self, X: ArrayLike) -> Integers:
        """Return the position in ``experts_`` of the expert that answers each row."""
        return self._routed(X)[1]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the answer of each row's expert."""
        outputs = self._outputs(X)
        return self.classes_[outputs.argmax(axis=1)] if is_classifier(self) else outputs[:, 0]

    def explain(self, X: ArrayLike) -> pd.DataFrame:
        """Say for each row why it went to its expert, and why that expert answered as it did.

        Returns
        -------
        DataFrame
            ``prediction``; ``expert``; ``why_expert``, the row's path in the surrogate;
            ``faithful``, false where that path leads to another expert; and ``why_prediction``,
            its path in the expert, missing if that is not a tree.
        """
        matrix, regions = self._routed(X)
        reasons = np.full(len(matrix), None)
        for k, tree in enumerate(self._trees()):
            if tree is not None:
                reasons[regions == k] = self._paths(tree, matrix[regions == k])
        columns = {
            "prediction": self.predict(X),
            "expert": regions,
            "why_expert": self._paths(self.surrogate_, matrix),
            "faithful": self.surrogate_.decisions(matrix)[0] == regions,
            "why_prediction": reasons,
        }
        return pd.DataFrame(columns, index=X.index if isinstance(X, pd.DataFrame) else None)

    def measures(self, X: ArrayLike) -> dict[str, float]:
        """Measure how well the league can be explained on these rows.

        Returns
        -------
        dict
            ``routing_features``, and ``assignment_accuracy``: the share of rows whose expert the
            surrogate names. If all experts are trees, also ``size`` (their leaves),
            ``rule_length`` (the mean depth of those) and ``tree_complexity`` (the mean number of
            tests that a row meets in the surrogate and then in its expert).
        """
        matrix, regions = self._routed(X)
        measures = {
            "routing_features": float(len(self.routing_features_)),
            "assignment_accuracy": float(np.mean(self.surrogate_.decisions(matrix) == regions)),
        }
        trees = [tree for tree in self._trees() if tree is not None]
        if len(trees) == len(self.experts_):
            depths = [len(path) for tree in trees for path in tree.leaves().values()]
            tests = self.surrogate_.path_lengths(matrix).sum() + sum(
                tree.path_lengths(matrix[regions == k]).sum() for k, tree in enumerate(trees)
            )
            measures["size"], measures["rule_length"] = float(len(depths)), float(np.mean(depths))
            measures["tree_complexity"] = float(tests / len(matrix))
        return measures

    def _recruiter(
        self, problem: Problem, classes: NDArray[Any] | None, rng: np.random.RandomState
    ) -> Callable[[Sequence[Integers]], Team]:
        if self.experts is None:
            return partial(grow, problem, depth=self.max_depth, min_leaf=self.min_samples_leaf)
        listed = isinstance(self.experts, list | tuple)
        experts = [clone(e) for e in (self.experts if listed else [self.experts] * self.n_experts)]
        for expert in experts:
            for name, value in expert.get_params().items():
                if name.split("__")[-1] == "random_state" and value is None:
                    expert.set_params(**{name: rng.randint(2**31 - 1)})
        return partial(Estimators.fit, experts, classes, problem)

    def _routed(self, X: ArrayLike) -> tuple[Floats, Integers]:
        check_is_fitted(self)
        matrix = validate_data(self, X, reset=False, dtype=float, order="C")
        return matrix, self.league_.router.assign(matrix)

    def _outputs(self, X: ArrayLike) -> Floats:
        matrix, regions = self._routed(X)
        return self.league_.team.outputs(matrix, regions)

    def _trees(self) -> list[TreeBatch | None]:
        read = (TreeBatch.of(e) if hasattr(e, "tree_") else e for e in self.experts_)
        return [tree if isinstance(tree, TreeBatch) else None for tree in read]

    def _paths(self, tree: TreeBatch, matrix: Floats) -> list[str]:
        names = getattr(self, "feature_names_in_", [f"x{j}" for j in range(matrix.shape[1])])

        def wording(path: Path) -> str:
            tests = (Interval(Column(names[j]), low=low, high=high) for j, low, high in path)
            return conjunction(merge(tests)) or "always"

        texts = {leaf: wording(path) for leaf, path in tree.leaves().items()}
        return [texts[leaf] for leaf in tree.apply(matrix).tolist()]


class LeagueOfExpertsClassifier(ClassifierMixin, _LeagueOfExperts):
    """Small experts, of which the one with the nearest anchor answers a row.

    After Vogel et al. (2024), doi:10.3390/make6020038. The authors' procedure is
    ``init="normal", pull="global", step=2, min_samples_leaf=1``; the defaults are ours.

    Parameters
    ----------
    experts : estimator, list of estimators or None, default=None
        One to copy ``n_experts`` times, or one per anchor. None is the built-in tree, which is
        much faster. An expert inside ``FrozenEstimator`` is never refitted.
    n_experts : int, default=10
        Those that end with no training rows are dropped.
    max_depth : int, default=4
        Of the built-in tree.
    min_samples_leaf : int, default=5
        Of the built-in tree.
    n_routing_features : int, "auto" or None, default=None
        How many features the distance and the surrogate use; None is all. Experts see them all.
    init : {"classes", "normal"}, default="classes"
        Anchors start at clusters within each class, or are drawn around the mean.
    pull : {"contrast", "global", "local", "mixed"}, default="contrast"
        What moves an anchor: border rows, towards those that its expert serves better than its
        neighbours and away from the others; all rows that its expert gets right; those of its own
        region; or "global" for half of the iterations and then "local".
    step : float, default=1.0
        The first step; it falls linearly over the iterations.
    n_iter : int, default=20
    n_restarts : int, default=1
        Runs from different starts. The best state of any run is kept.
    dsel_fraction : float, default=0.0
        Rows that move the anchors and train no expert. With 0, the training rows do both.
    validation_fraction : float, default=0.0
        Rows that only score states, which then go by the mean of training and validation score.
    surrogate_depth : int, default=4
        Of the tree that explains the assignment.
    random_state : int, default=0

    Attributes
    ----------
    anchors_ : ndarray of shape (experts, features)
    experts_ : list
    routing_features_ : ndarray
        Column positions.
    feature_importances_ : ndarray of shape (features,)

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> league = LeagueOfExpertsClassifier(n_experts=3, max_depth=2).fit(X, y)
    >>> list(league.explain(X))
    ['prediction', 'expert', 'why_expert', 'faithful', 'why_prediction']
    """

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Return the probabilities of each row's expert; zero for classes that it never saw."""
        return self._outputs(X)


class LeagueOfExpertsRegressor(RegressorMixin, _LeagueOfExperts):
    """The League of Experts for a numeric target, scored by squared error.

    The parameters and attributes are those of :class:`LeagueOfExpertsClassifier`. Under the
    authors' pulls a row counts by ``exp(-error² / 2 mse)``, and ``init="classes"`` clusters from
    rows spread over the target's range.
    """

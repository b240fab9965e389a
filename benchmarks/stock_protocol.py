"""The protocol of Goethals et al. (2022) on stock libraries, without this project's departures.

The paper gives ranges and not grids, so the grids are our reading. The forest stops at 250 trees,
for cost. The paper does not say how seven coefficients are kept: here they are the seven largest.
Trepan and RuleFit are ours, since the paper's packages are no longer maintained.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
import wittgenstein
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from glassgap.learners.additive.rulefit import RuleFitClassifier
from glassgap.learners.trepan import TrepanClassifier
from glassgap.readable.cells import Floats, Integers
from glassgap.settings import Metric

SIZE = 7
METRICS: tuple[Metric, ...] = ("accuracy", "f1")
Grids = dict[str, tuple[BaseEstimator, Any]]


class Ripper(ClassifierMixin, BaseEstimator):
    """wittgenstein's RIPPER with its defaults, which learns rules for the positive class."""

    def fit(self, X: Floats, y: Integers) -> Self:
        self.classes_ = np.unique(y)
        self.rules_ = wittgenstein.RIPPER(max_rules=SIZE, random_state=0)
        self.rules_.recalibrate_proba = lambda *_, **__: None  # Slow, and no part of predict.
        self.rules_.fit(pd.DataFrame(X).rename(columns=str), y, pos_class=1)
        return self

    def predict(self, X: Floats) -> Integers:
        return np.array(self.rules_.predict(pd.DataFrame(X).rename(columns=str)), dtype=int)


def _logistic(columns: int) -> tuple[BaseEstimator, Any]:
    model = LogisticRegression(solver="liblinear", random_state=0)
    largest = SelectFromModel(clone(model), threshold=-np.inf, max_features=min(SIZE, columns))
    grid = [{"keep__estimator__alpha": [a], "fit__alpha": [a]} for a in np.logspace(4, -3, 8)]
    return Pipeline([("keep", largest), ("fit", model)]), grid


BLACK_BOXES: Grids = {
    "random_forest": (
        RandomForestClassifier(random_state=0),
        {"n_estimators": [10, 50, 250], "max_features": ["sqrt", None]},
    ),
    "svm": (SVC(), {"C": np.logspace(-1, 3, 5), "gamma": np.logspace(-4, 0, 5)}),
    "mlp": (MLPClassifier(random_state=0), {"hidden_layer_sizes": [10, 100, 1000]}),
}
_TREE = {"criterion": ["gini", "entropy"], "min_samples_leaf": [2, 4]}
WHITE_BOXES: Grids = {
    "tree": (
        DecisionTreeClassifier(random_state=0),
        _TREE | {"max_leaf_nodes": range(2, SIZE + 1)},
    ),
    "ripper": (Ripper(), {}),
}
SURROGATES_ONLY: Grids = {
    "trepan": (TrepanClassifier(), {"max_size": [2, 4, SIZE], "min_samples_leaf": [2, 4]}),
    "rulefit": (RuleFitClassifier(), {}),
}


def stock_runs(
    features: Floats,
    labels: Integers,
    train: Integers,
    test: Integers,
    *,
    black_boxes: Grids = BLACK_BOXES,
) -> dict[str, list[dict[str, Any]]]:
    """Return a row per model, as ``StudyResults.runs`` has them, by the metric that tuned it.

    Surrogates are fitted only with all the black boxes, since the best of them is their teacher.
    """
    # GridSearchCV cuts its folds in row order, which train_test_split would have shuffled.
    train = np.random.default_rng(0).permutation(train)
    scaled = MinMaxScaler().fit(features[train]).transform(features)
    white_boxes = {**WHITE_BOXES, "logistic": _logistic(features.shape[1])}
    runs: dict[str, list[dict[str, Any]]] = {metric: [] for metric in METRICS}

    def rows(role: str, grids: Grids, taught: Integers) -> Iterator[tuple[str, dict[str, Any]]]:
        for name, (estimator, grid) in grids.items():
            for metric, score, model in _tuned(estimator, grid, scaled[train], taught):
                found = model.predict(scaled[test])
                tested = {
                    "test_accuracy": accuracy_score(labels[test], found),
                    "test_f1": f1_score(labels[test], found),
                }
                entry = f"{name}_{role}" if role == "surrogate" else name
                row = {"entry": entry, "model": name, "role": role, "cv_score": score, **tested}
                yield metric, row | {"status": "FINISHED", "fitted": model}

    for role, grids in (("black_box", black_boxes), ("white_box", white_boxes)):
        for metric, row in rows(role, grids, labels[train]):
            runs[metric].append(row)
    taught: dict[bytes, list[tuple[str, dict[str, Any]]]] = {}
    for metric, own in runs.items():
        if black_boxes == BLACK_BOXES:
            answers = _best(own, "black_box")["fitted"].predict(scaled[train])
            if (key := answers.tobytes()) not in taught:  # Both metrics may choose one teacher.
                taught[key] = [*rows("surrogate", white_boxes | SURROGATES_ONLY, answers)]
            own += [row for tuned_for, row in taught[key] if tuned_for == metric]
        for row in own:
            row["best"] = row is _best(own, row["role"])
            del row["fitted"]
    return runs


def _tuned(
    estimator: BaseEstimator, grid: Any, X: Floats, y: Integers
) -> Iterator[tuple[str, float, BaseEstimator]]:
    """Search the grid once, and refit the best setting of each metric."""
    if np.bincount(y, minlength=2).min() < 2:  # A teacher that never predicts one of the classes.
        estimator, grid = DummyClassifier(), {}
    found = GridSearchCV(estimator, grid, scoring=METRICS, refit=False).fit(X, y).cv_results_
    fits: dict[int, BaseEstimator] = {}
    for metric in METRICS:
        best = int(found[f"rank_test_{metric}"].argmin())
        if best not in fits:
            fits[best] = clone(estimator).set_params(**found["params"][best]).fit(X, y)
        yield metric, float(np.nan_to_num(found[f"mean_test_{metric}"][best])), fits[best]


def _best(runs: list[dict[str, Any]], role: str) -> dict[str, Any]:
    return max((row for row in runs if row["role"] == role), key=lambda row: row["cv_score"])

"""Any scikit-learn classifier, fitted so that it answers for raw rows as a readable model does."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from glassgap.encoding.design_matrix import DesignMatrix
from glassgap.encoding.scaling import Inputs, Scaler
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.boosting import BoostingClassifier, BoostingPath
from glassgap.learners.screen import Screen
from glassgap.readable import Cells
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.logit import softmax
from glassgap.study.platt import PlattScaling

#: Cells of the matrix that are held at once while predicting.
BLOCK_CELLS = 2_000_000
#: A matrix of at most this many cells is kept for the next trial.
KEPT_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class Preprocessor:
    """Raw rows to an estimator's matrix: encoded, cut down to the columns ``keep``, and scaled."""

    design: DesignMatrix
    keep: Integers | slice
    scaler: Scaler | None

    @classmethod
    def fit(
        cls, train: TrainingSet, inputs: Inputs | None, columns: str, keep_blanks: bool
    ) -> tuple[Preprocessor, Floats]:
        """Return the preprocessor and the training matrix. With no ``inputs`` it is unscaled."""
        for_trees = inputs in ("raw", None)
        design, matrix = train.shared(
            (DesignMatrix, for_trees, keep_blanks),
            lambda: DesignMatrix.fit(train, for_trees=for_trees, keep_blanks=keep_blanks),
        )
        keep = _screened(train, design) if columns == "screened" else slice(None)
        matrix = matrix[:, keep]
        if inputs is None or not matrix.size:
            return cls(design, keep, None), matrix
        key = (Scaler, inputs, keep_blanks, matrix.shape[1])
        scaler = train.shared(key, lambda: Scaler.fit(inputs, matrix))
        if matrix.size > KEPT_CELLS:
            return cls(design, keep, scaler), scaler.transform(matrix)
        # A copy, because an estimator may write to its input.
        scaled = train.shared((key, "matrix"), lambda: scaler.transform(matrix)).copy(order="K")
        return cls(design, keep, scaler), scaled

    def transform(self, cells: Cells) -> Floats:
        matrix = self.design.transform(cells)[:, self.keep]
        return self.scaler.transform(matrix) if self.scaler else matrix


@dataclass(frozen=True, eq=False)
class FittedBlackBox:
    """An estimator with its preprocessing.

    A booster is fitted lazily: ``stopped`` and ``at`` give views with a fixed number of rounds,
    which hold no training rows and can be pickled. Any other estimator is its own view.

    Attributes
    ----------
    rounds : int or None
        The boosting rounds of a view; None for anything else.
    calibration : PlattScaling or None
        What the estimator's probabilities pass through.
    """

    preprocessor: Preprocessor
    estimator: BaseEstimator | BoostingPath
    n_classes: int
    rounds: int | None = None
    calibration: PlattScaling | None = None

    @classmethod
    def fit(
        cls, estimator: BaseEstimator, train: TrainingSet, *, inputs: Inputs, columns: str
    ) -> FittedBlackBox:
        """Fit to the encoded and scaled rows; "screened" keeps the columns that clearly matter."""
        boosts = isinstance(estimator, BoostingClassifier)
        keep_blanks = boosts or (inputs == "raw" and get_tags(estimator).input_tags.allow_nan)
        scaling = None if boosts and inputs == "raw" else inputs
        preprocessor, matrix = Preprocessor.fit(
            train, scaling, columns, keep_blanks and inputs == "raw"
        )
        labels, weights = train.labels, train.weights / train.weights.mean()
        if not (np.ptp(labels) and matrix.size):
            estimator = DummyClassifier()
        weighted = {"sample_weight": weights} if np.ptp(weights) else {}
        if isinstance(estimator, BoostingClassifier):
            return cls(
                preprocessor, estimator.start(matrix, labels, **weighted), len(train.classes)
            )
        if weighted and not has_fit_parameter(estimator, "sample_weight"):
            rows = _resample(labels, weights)
            matrix, labels, weighted = matrix[rows], labels[rows], {}
        estimator.fit(matrix, labels, **weighted)
        return cls(preprocessor, estimator, len(train.classes))

    def stopped(self, cells: Cells, labels: Integers, weights: Floats) -> FittedBlackBox:
        """Return the view whose number of rounds does best on these validation rows."""
        if not isinstance(self.estimator, BoostingPath):
            return self
        matrix = self.preprocessor.transform(cells)
        return self.at(self.estimator.best_rounds(matrix, labels, weights))

    def at(self, rounds: int | None) -> FittedBlackBox:
        """Return the view after this many rounds; None is the estimator's own ``n_rounds``."""
        if not isinstance(self.estimator, BoostingPath):
            return self
        rounds = rounds or self.estimator.estimator.n_rounds
        return replace(self, estimator=self.estimator.at(rounds), rounds=rounds)

    def probabilities(self, cells: Cells) -> Floats:
        """Return an array of shape (rows, classes). A class that training lacked gets 0."""
        estimator: BaseEstimator = self.at(None).estimator
        probabilities = np.zeros((len(cells), self.n_classes))
        step = BLOCK_CELLS // max(len(self.preprocessor.design.sources), 1)
        for block in (slice(start, start + step) for start in range(0, len(cells), step)):
            matrix = self.preprocessor.transform(cells.take(block))
            probabilities[block, estimator.classes_] = _predict(estimator, matrix)
        return self.calibration(probabilities) if self.calibration else probabilities

    def measures(self, cells: Cells) -> dict[str, float]:
        """Collect what the estimator reports about itself on these rows, if anything."""
        report = getattr(self.estimator, "measures", None)
        return report(self.preprocessor.transform(cells)) if report else {}


def _predict(estimator: BaseEstimator, matrix: Floats) -> Floats:
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(matrix)
    if hasattr(estimator, "decision_function"):
        return softmax(estimator.decision_function(matrix).reshape(len(matrix), -1))
    return estimator.predict(matrix)[:, None] == estimator.classes_


def _screened(train: TrainingSet, design: DesignMatrix) -> Integers | slice:
    distinct = train.distinct
    if not distinct.encoder.ordered or not (screen := Screen.of(distinct)).n_relevant:
        return slice(None)
    names = {distinct.encoder.ordered[j].column.name for j in screen.best(screen.n_relevant)}
    # The screen sees only a column's common levels, so it cannot rule out one with many.
    names |= design.target_encoded
    return np.flatnonzero([source in names for source in design.sources])


def _resample(labels: Integers, weights: Floats) -> Integers:
    """Draw rows in proportion to their weights, systematically, and keep every class."""
    order = np.random.default_rng(0).permutation(len(weights))
    rows = order[np.searchsorted(weights[order].cumsum()[:-1], np.arange(len(weights)) + 0.5)]
    classes, first = np.unique(labels, return_index=True)
    return np.append(rows, first[~np.isin(classes, labels[rows])])

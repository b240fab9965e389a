"""Any scikit-learn classifier, fitted so that it answers for raw rows as a readable model does."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator

from glassgap.encoding.encoder import Feature, encode
from glassgap.encoding.scaling import Inputs, Scaler
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.screen import Screen, dense_features
from glassgap.readable import Cells
from glassgap.readable.cells import Floats
from glassgap.readable.logit import softmax

BLOCK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class FittedBlackBox:
    features: tuple[Feature, ...]
    scaler: Scaler
    estimator: BaseEstimator
    n_classes: int

    @classmethod
    def fit(
        cls, estimator: BaseEstimator, sample: TrainingSet, *, inputs: Inputs, columns: str
    ) -> FittedBlackBox:
        """Fit to the scaled dense matrix; "screened" keeps the columns that clearly matter."""
        keep = np.arange(len(sample.encoder.dense))
        if columns == "screened" and (count := Screen.of(sample.distinct).n_relevant):
            keep = dense_features(sample.distinct, count)
        matrix = sample.dense[:, keep]
        scaler = sample.shared((Scaler, inputs, len(keep)), lambda: Scaler.fit(inputs, matrix))
        estimator.fit(scaler.transform(matrix), sample.labels)
        features = tuple(sample.encoder.dense[j] for j in keep)
        return cls(features, scaler, estimator, len(sample.classes))

    def probabilities(self, cells: Cells) -> Floats:
        probabilities = np.zeros((len(cells), self.n_classes))
        step = BLOCK_CELLS // len(self.features)
        for block in (slice(start, start + step) for start in range(0, len(cells), step)):
            probabilities[block, self.estimator.classes_] = self._answer(cells.take(block))
        return probabilities

    def measures(self, cells: Cells) -> dict[str, float]:
        """Collect what the estimator reports about itself on these rows, if anything."""
        report = getattr(self.estimator, "measures", None)
        return report(self._matrix(cells)) if report else {}

    def _answer(self, cells: Cells) -> Floats:
        estimator, matrix = self.estimator, self._matrix(cells)
        if hasattr(estimator, "predict_proba"):
            return estimator.predict_proba(matrix)
        if hasattr(estimator, "decision_function"):
            return softmax(estimator.decision_function(matrix).reshape(len(matrix), -1))
        return estimator.predict(matrix)[:, None] == estimator.classes_

    def _matrix(self, cells: Cells) -> Floats:
        return self.scaler.transform(encode(self.features, cells))

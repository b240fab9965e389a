"""Whatever answers for rows: a readable model, a fitted black box or a column of scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from glassgap.readable import Cells, Model
from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.readable.model import decide
from glassgap.tables.rows import Rows


@dataclass(frozen=True, eq=False)
class Predictions:
    """Class probabilities, of shape (rows, classes), and the classes decided on."""

    probabilities: Floats
    decisions: Integers

    @classmethod
    def at(cls, probabilities: Floats, cutoff: float | None) -> Predictions:
        """Decide by a cut-off or, without one, for the likeliest class."""
        return cls(probabilities, decide(probabilities, cutoff))

    @classmethod
    def join(cls, parts: Sequence[Predictions]) -> Predictions:
        return cls(
            np.vstack([part.probabilities for part in parts]),
            np.concatenate([part.decisions for part in parts]),
        )

    def take(self, rows: Integers | Mask) -> Predictions:
        return Predictions(self.probabilities[rows], self.decisions[rows])


class Predictor(Protocol):
    def predictions(self, rows: Rows) -> Predictions:
        """Answer for these rows, without looking at their labels."""


class Classifier(Protocol):
    """A readable model or a fitted black box."""

    def probabilities(self, cells: Cells) -> Floats: ...


@dataclass(frozen=True, eq=False)
class ModelPredictor:
    """A fitted model with its cut-off. It also answers for made-up rows."""

    model: Classifier
    cutoff: float | None

    @classmethod
    def of(cls, model: Model) -> ModelPredictor:
        """Answer exactly as a readable model does when it is served."""
        return cls(model, model.cutoff)

    def predictions(self, rows: Rows) -> Predictions:
        return Predictions.at(self.model.probabilities(rows.cells), self.cutoff)


@dataclass(frozen=True, eq=False)
class KnownPredictions:
    """Predictions that were made already, for the rows at the sorted ``positions``."""

    positions: Integers
    known: Predictions

    @classmethod
    def of(cls, parts: Sequence[tuple[Rows, Predictions]]) -> KnownPredictions:
        """Gather the predictions for each outer fold's rows, each by that fold's own model."""
        positions = np.concatenate([rows.positions for rows, _ in parts])
        order = np.argsort(positions)
        return cls(positions[order], Predictions.join([found for _, found in parts]).take(order))

    def predictions(self, rows: Rows) -> Predictions:
        return self.known.take(np.searchsorted(self.positions, rows.positions))

"""What every readable model can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cells import Cells, Column, Floats, Integers
from .conditions import printable
from .decimals import spell

Label = str | bool | int | float
ON_BLANKS = 'A blank meets a test only where it says "or missing" or "is missing".'


def decide(probabilities: Floats, cutoff: float | None = None) -> Integers:
    """Pick the likeliest class or, given a cut-off, the second class wherever it is above that."""
    if probabilities.shape[1] != 2:
        return probabilities.argmax(axis=1)
    return (probabilities[:, 1] > (0.5 if cutoff is None else cutoff)).astype(np.intp)


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """A small model as plain data, in the user's own column names, units and labels.

    Attributes
    ----------
    classes : tuple
        The labels. Of two, the second is the positive class.
    cutoff : float
        With two classes, the positive one is predicted where its probability is above this.
    """

    classes: tuple[Label, ...]
    target: str = "target"
    cutoff: float = 0.5

    @property
    @abstractmethod
    def size(self) -> int:
        """Leaves, rules apart from the default one, or terms apart from the intercept."""

    @property
    def n_conditions(self) -> int:
        """The tests printed; an interval or a linear term counts once."""
        return len(list(self._tested()))

    @property
    def columns(self) -> tuple[Column, ...]:
        """The raw columns that the model reads."""
        return tuple(dict.fromkeys(self._tested()))

    @abstractmethod
    def probabilities(self, cells: Cells) -> Floats:
        """Return an array of shape (rows, classes)."""

    @abstractmethod
    def reasons(self, cells: Cells) -> NDArray[Any]:
        """Say for each row which part of the model answered it."""

    @abstractmethod
    def calibrated(self, cells: Cells, labels: Integers, weights: Floats) -> Self:
        """Keep the structure, and estimate its probabilities on these rows."""

    @abstractmethod
    def _tested(self) -> Iterable[Column]:
        """Yield the column of every printed test."""

    @abstractmethod
    def _lines(self) -> Iterable[str]:
        """Yield the body of the printed model."""

    def answer(self, counts: tuple[float, ...]) -> tuple[int, int]:
        """Find the class that rows with these counts get, and the one whose rate is shown."""
        chosen = int(decide(np.array([counts]) / sum(counts), self.cutoff)[0])
        return chosen, 1 if len(counts) == 2 else chosen

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Score raw rows; columns are found by name and others are ignored.

        Returns
        -------
        DataFrame
            ``prediction`` in the user's labels; ``probability`` of the positive class or, beyond
            two classes, of the predicted one; and ``reason``.
        """
        cells = Cells.from_frame(frame, self.columns)
        probabilities = self.probabilities(cells)
        chosen = decide(probabilities, self.cutoff)
        shown = 1 if len(self.classes) == 2 else chosen
        answers = {
            "prediction": pd.Series(self.classes).array.take(chosen),
            "probability": probabilities[np.arange(len(cells)), shown],
            "reason": self.reasons(cells),
        }
        return pd.DataFrame(answers, index=frame.index)

    @property
    def decision_rule(self) -> str:
        """One sentence on how a probability becomes a prediction."""
        target = printable(self.target)
        if len(self.classes) != 2:
            return f"Predict the likeliest {target}."
        negative, positive = map(printable, self.classes)
        return (
            f"Predict {target} = {positive} (the positive class) when its probability is above "
            f"the cut-off {spell(self.cutoff)}, else {negative}."
        )

    def __str__(self) -> str:
        blanks = [ON_BLANKS] if self.n_conditions else []
        return "\n".join([*self._lines(), "", self.decision_rule, *blanks])

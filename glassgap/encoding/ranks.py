"""Features as ranks, for scikit-learn's trees."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from glassgap.encoding.features import Feature, midpoint
from glassgap.readable import Cells
from glassgap.readable.cells import Floats


class Ranks:
    """Features as dense ranks. scikit-learn's trees work in float32, which blurs close numbers."""

    def __init__(self, features: Sequence[Feature], cells: Cells) -> None:
        self._features, self._cells = features, cells
        self.matrix: NDArray[np.float32] = np.empty((len(cells), len(features)), np.float32, "F")
        for j, feature in enumerate(features):
            self.matrix[:, j] = np.unique(feature.values(cells), return_inverse=True)[1]

    def values(self, feature: int) -> Floats:
        """Return the value that has each rank."""
        ranks = self.matrix[:, feature].astype(np.intp)
        values = np.empty(ranks.max() + 1)
        values[ranks] = self._features[feature].values(self._cells)
        return values

    def threshold(self, feature: int, rank: float) -> float:
        """Return the threshold on the values that splits them as ``ranks <= rank`` does."""
        below, above = self.values(feature)[int(rank) : int(rank) + 2]
        return float(midpoint(below, above))

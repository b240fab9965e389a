"""Ways to put a matrix on one scale, for models that measure distances or take steps."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from sklearn import config_context
from sklearn.base import TransformerMixin
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, QuantileTransformer, RobustScaler, StandardScaler

from glassgap.readable.cells import Floats

Inputs = Literal["raw", "minmax", "standard", "rank", "levels", "whiten"]
INPUTS: tuple[Inputs, ...] = get_args(Inputs)

#: Under "levels", a column with at most this many values becomes one flag for each.
FEW_VALUES = 10
QUANTILES = 33
#: Quantiles are estimated on at most this many rows.
QUANTILE_ROWS = 20_000
#: Keeps a far-out value finite in single precision, and its square too.
LIMIT = 1e15


@dataclass(frozen=True, eq=False)
class Scaler:
    """One of scikit-learn's scalers, fitted to training rows.

    ``raw`` only centres and keeps values in range, since scikit-learn's trees work in single
    precision. ``minmax`` maps to [0, 1], as the paper does. ``standard`` gives unit variance, and
    ``whiten`` also removes correlations. ``rank`` replaces values by their quantiles, which tames
    skewed columns. ``levels`` is ``rank`` with flags for columns of few values, which are often
    categories written as numbers.

    Attributes
    ----------
    stretch : ndarray or float
        What the scaler's output is multiplied by, after ``shift`` is subtracted.
    flags : tuple of (column, values)
        The columns that become flags.
    """

    scaler: TransformerMixin
    shift: Floats | float = 0.0
    stretch: Floats | float = 1.0
    flags: tuple[tuple[int, Floats], ...] = ()

    @classmethod
    def fit(cls, inputs: Inputs, matrix: Floats) -> Scaler:
        sample = matrix[:: -(-len(matrix) // QUANTILE_ROWS)]
        if inputs == "raw":
            return cls(RobustScaler(quantile_range=(1, 99)).fit(sample))
        if inputs == "minmax":
            return cls(MinMaxScaler().fit(matrix))
        if inputs == "standard":
            return cls(StandardScaler().fit(matrix))
        if inputs == "whiten":
            pipeline = make_pipeline(StandardScaler(), PCA(svd_solver="covariance_eigh"))
            variances = pipeline.fit(matrix)[-1].explained_variance_
            # PCA's own whitening would blow up the rounding errors of collinear columns.
            real = variances >= 1e-10 * variances[0]
            return cls(pipeline, stretch=real / np.sqrt(np.where(real, variances, 1)))
        ranks = QuantileTransformer(n_quantiles=min(QUANTILES, len(sample)), subsample=None)
        shift = ranks.fit_transform(sample).mean(axis=0)
        values = [np.unique(column) for column in sample.T]
        # Either way, an evenly spread column gets about unit variance.
        stretch = np.array([3.0 if len(distinct) > 2 else 2.0 for distinct in values])
        flags = [(j, few) for j, few in enumerate(values) if 2 < len(few) <= FEW_VALUES]
        return cls(ranks, shift, stretch, tuple(flags) if inputs == "levels" else ())

    def transform(self, matrix: Floats) -> Floats:
        with config_context(assume_finite=True):
            scaled = self.scaler.transform(matrix)
        scaled -= self.shift
        scaled *= self.stretch
        np.clip(scaled, -LIMIT, LIMIT, out=scaled)
        if not self.flags:
            return scaled
        flags = [1.5 * (matrix[:, [j]] == values) for j, values in self.flags]
        return np.hstack([np.delete(scaled, [j for j, _ in self.flags], axis=1), *flags])

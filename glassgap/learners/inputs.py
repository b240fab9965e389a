"""The checks that estimators make of their labels and weights."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from glassgap.errors import InputError
from glassgap.readable.cells import Floats, Integers

#: Numbers with more values than this are amounts, however many rows have each.
MAX_NUMBERED_CLASSES = 50
#: So are numbers with more values than this, if most of the values have only a row or two.
FEW_CLASSES = 10


def is_frame(X: object) -> bool:
    """Tell a DataFrame of any library from an array."""
    return hasattr(X, "columns") and not isinstance(X, np.ndarray)


def class_labels(y: ArrayLike | None) -> tuple[NDArray[Any], Integers]:
    """Return the sorted classes and each row's position among them; refuse a continuous target."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    target = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
    if target.dtype.kind in "iuf":
        _, rows = np.unique(target, return_counts=True)
        if len(rows) > MAX_NUMBERED_CLASSES or (len(rows) > FEW_CLASSES and np.median(rows) <= 2):
            raise InputError(
                f"The target looks continuous: it has {len(rows):,} different numbers in "
                f"{len(target):,} rows. Cut it into classes first, or pass the classes as text."
            )
    check_classification_targets(target)
    return np.unique(target, return_inverse=True)


def row_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    """Return weights in units of a row, whatever scale they were given on.

    Whole multiples of the smallest weight become those multiples, which keeps scikit-learn's
    convention that a whole weight repeats its row. Other weights get a mean of one.
    """
    if sample_weight is None:
        return np.ones(n_rows)
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}; it needs {n_rows} numbers.")
    if weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight must not be negative, and not every weight may be zero.")
    weights = weights / weights.max()
    positive = weights[weights > 0]
    if positive.min() > 1e-6:  # A large enough number is whole but for rounding.
        multiples = weights / positive.min()
        if np.abs(multiples - multiples.round()).max() < 1e-8:
            return multiples.round()
    # Single precision drops the last bits, which differ from one scale to another.
    return (weights / positive.mean()).astype(np.float32).astype(float)

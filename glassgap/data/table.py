"""A table that is ready for a study, wherever it came from."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from glassgap.readable import Column, Label
from glassgap.readable.cells import Floats, Integers
from glassgap.records import Account


@dataclass(frozen=True, eq=False)
class Table:
    """The usable rows and columns of a dataset, in file order.

    Attributes
    ----------
    features : DataFrame
        The columns that models may use: float64 for numbers, ``str`` for categories.
    columns : tuple of Column
        Their kinds and special codes.
    labels : ndarray
        Each row's position in ``classes``.
    classes : tuple
        The labels in the order that stratifies the holdout. PMLB's are sorted, as scikit-learn
        would sort them. A user's go commonest first (then by first appearance), so that renaming
        the classes changes no result.
    positive : int or None
        The position of the positive class; None beyond two classes.
    groups, times : ndarray or None
        Each row's group, numbered by first appearance, and a number that orders it in time.
    family : str
        The source that this table shares with its near-duplicates; its own name if it has none.
    """

    name: str
    target: str
    features: pd.DataFrame
    columns: tuple[Column, ...]
    labels: Integers
    classes: tuple[Label, ...]
    positive: int | None
    account: Account
    family: str
    groups: Integers | None = None
    times: Floats | None = None

    @cached_property
    def digest(self) -> str:
        """A hash of everything here that a result can depend on."""
        header = (self.target, self.columns, self.classes, self.positive)
        digest = hashlib.sha256(repr(header).encode())
        rows = pd.util.hash_pandas_object(self.features, index=False).to_numpy()
        for array in (rows, self.labels, self.groups, self.times):
            digest.update(b"-" if array is None else np.ascontiguousarray(array).tobytes())
        return digest.hexdigest()[:16]

"""A table that is ready for a study, wherever it came from."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from glassgap.readable import Cells, Column, Label
from glassgap.readable.cells import Floats, Integers
from glassgap.records import DataProfile
from glassgap.tables.rows import Rows

#: A level with fewer rows might single somebody out, so it is named nowhere.
MIN_LEVEL_ROWS = 10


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
    grouped_by : {"groups", "copies"}
        Whether ``groups`` is the user's, or only keeps copies of a row together.
    weights : ndarray or None
        Above zero, in the user's own scale.
    segments : mapping
        Each row's level of every ``--segment`` column.
    scores : ndarray of shape (rows,), or None
        The ``--champion`` column, as it was written.
    raw : DataFrame or None
        Every column of these rows, used or not, for a ``--champion`` model to score.
    resolved : mapping
        The reading options that were set, as plain data in one canonical form, for the study's id.
    origin : str
        The file that was read, resolved; empty for any other source.
    published : bool
        Whether this is a PMLB set, and so a benchmark rather than a decision.
    """

    name: str
    target: str
    features: pd.DataFrame
    columns: tuple[Column, ...]
    labels: Integers
    classes: tuple[Label, ...]
    positive: int | None
    profile: DataProfile
    family: str
    groups: Integers | None = None
    times: Floats | None = None
    grouped_by: Literal["groups", "copies"] = "groups"
    weights: Floats | None = None
    segments: Mapping[str, pd.Categorical] = field(default_factory=dict)
    scores: Floats | None = None
    raw: pd.DataFrame | None = None
    resolved: Mapping[str, Any] = field(default_factory=dict)
    origin: str = ""
    published: bool = False

    @property
    def model_classes(self) -> tuple[Label, ...]:
        """The labels as models hold them: of two, the second is the positive class."""
        return self.classes[::-1] if self.positive == 0 else self.classes

    def rows(self) -> Rows:
        """Return all rows, labelled by position in :attr:`model_classes`."""
        labels = 1 - self.labels if self.positive == 0 else self.labels
        return Rows(
            as_cells(self.features, self.columns),
            labels,
            np.ones(len(labels)) if self.weights is None else self.weights,
            np.arange(len(labels)),
            self.groups,
            self.times,
            self.segments,
        )

    @cached_property
    def digest(self) -> str:
        """A hash of everything here that a result can depend on, however the table was saved."""
        columns = [replace(column, schema=None) for column in self.columns]
        header = (self.target, columns, self.classes, self.positive, self.grouped_by)
        segments = pd.DataFrame(dict(sorted(self.segments.items())))
        digest = hashlib.sha256(repr((*header, list(segments))).encode())
        frames = [frame for frame in (self.features, segments) if frame.size]
        hashes = [pd.util.hash_pandas_object(frame, index=False).to_numpy() for frame in frames]
        for array in (*hashes, self.labels, self.groups, self.times, self.weights, self.scores):
            digest.update(b"-" if array is None else np.ascontiguousarray(array).tobytes())
        return digest.hexdigest()[:16]


def as_cells(features: pd.DataFrame, columns: tuple[Column, ...]) -> Cells:
    """Lay out columns that have been read already, without applying their schemas again."""
    values, levels = np.empty((len(features), len(columns)), order="F"), {}
    for j, column in enumerate(columns):
        if column.kind == "number":
            values[:, j] = features[column.name]
        else:
            positions, names = pd.factorize(features[column.name].array, sort=True)
            values[:, j], levels[column.name] = (
                np.where(positions < 0, np.nan, positions),
                tuple(names),
            )
    return Cells(columns, values, levels)

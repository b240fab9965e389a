"""The choices that a user makes for a study. Light to import, for the command line's sake."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, get_args

Metric = Literal["f1", "accuracy", "balanced_accuracy", "roc_auc"]
METRICS: tuple[Metric, ...] = get_args(Metric)


@dataclass(frozen=True)
class TableOptions:
    """How to read a user's table.

    Attributes
    ----------
    drop, keep : tuple of str
        Columns, as typed: an item is a column's exact name, or several joined by commas.
    special : tuple of str
        Codes, as typed: comma-separated ``[COLUMN:]CODE[=NAME]``, such as ``-9=no record``.
    """

    target: str | None = None
    positive: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    group: str | None = None
    time: str | None = None
    special: tuple[str, ...] = ()

"""The choices that a reader makes about how a study is analysed. Light to import."""

from dataclasses import dataclass
from typing import Literal

from glassgap.settings import Metric


@dataclass(frozen=True)
class View:
    """One way to read a study.

    Parameters
    ----------
    metric : str, optional
        The test score to report; by default, the one that the study was tuned for.
    winners : {"validation", "test"}
        What chooses each role's best model. ``"test"`` is the paper's way, and is optimistic.
    families_once : bool
        Whether to keep only the first dataset, by name, of each family of duplicates.

    Examples
    --------
    >>> View(metric="accuracy", winners="test").families_once
    False
    """

    metric: Metric | None = None
    winners: Literal["validation", "test"] = "validation"
    families_once: bool = False

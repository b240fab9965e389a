"""What a predictor's answers show beyond its scores: on all rows, by segment, and over time."""

from dataclasses import dataclass, field

from glassgap.records.estimate import Estimate


@dataclass(frozen=True)
class OperatingPoint:
    """What flagging the rows above a cut-off does. ``precision`` is None if none is flagged.

    ``net_benefit`` is Vickers and Elkin's: true less false positives per row, the false ones
    weighted by the odds of the cut-off.
    """

    cutoff: float
    sensitivity: float
    specificity: float
    precision: float | None
    flagged: float
    net_benefit: float


@dataclass(frozen=True)
class ClassScores:
    """One class against the rest. A figure that these rows cannot give is None.

    Attributes
    ----------
    share, predicted : float
        The share of the rows that are in the class, and that are predicted to be.
    roc : list of float
        The true positive rate at false positive rates evenly spaced from 0 to 1.
    """

    share: float
    predicted: float
    recall: float | None
    precision: float | None
    roc_auc: float | None
    roc: list[float]


@dataclass(frozen=True)
class Diagnostics:
    """A predictor on labelled rows. Findings stored by 0.1.0 have only the first two fields.

    Attributes
    ----------
    confusion : list of list of int
        Weighted rows, true classes down and predicted across.
    calibration : list of (mean probability, observed rate, effective rows)
        Of the positive class or, beyond two classes, of the predicted one.
    estimates : dict
        Every metric, ``gini``, ``brier`` and, where the rows allow, ``ks``, ``calibration_slope``
        and ``calibration_intercept``.
    classes : list of ClassScores
        In the order of the model's classes.
    cutoffs : list of OperatingPoint
        For two classes, at round cut-offs that suit the event rate.
    """

    confusion: list[list[int]]
    calibration: list[tuple[float, float, int]]
    estimates: dict[str, Estimate] = field(default_factory=dict)
    classes: list[ClassScores] = field(default_factory=list)
    cutoffs: list[OperatingPoint] = field(default_factory=list)


@dataclass(frozen=True)
class SegmentScores:
    """One predictor in one segment.

    Attributes
    ----------
    forecast : float
        The mean probability of the positive class or, beyond two classes, of the predicted one.
    observed : Estimate or None
        How often that class was the true one; None without labels.
    scores : dict
        Every metric; empty unless the segment has labels of at least two classes.
    flagged, ratio : Estimate or None
        For two classes, the share predicted positive, and that over the largest segment's.
    """

    forecast: float
    observed: Estimate | None = None
    scores: dict[str, Estimate] = field(default_factory=dict)
    flagged: Estimate | None = None
    ratio: Estimate | None = None


@dataclass(frozen=True)
class Segment:
    """The rows that share a level of a ``--segment`` column.

    Attributes
    ----------
    level : str or None
        Empty for the blanks, and None if the segment holds only levels too small to name.
    pooled : bool
        Whether it holds such levels.
    gaps : dict
        By metric, the black box's score less the recommended model's.
    """

    level: str | None
    pooled: bool
    rows: int
    predictors: dict[str, SegmentScores]
    gaps: dict[str, Estimate] = field(default_factory=dict)


@dataclass(frozen=True)
class Drift:
    """How the rows of a table fall into the bins of a variable, or of the score.

    Attributes
    ----------
    bins : list of (label, training share, share now)
    psi : float
        The population stability index.
    p_value : float
        That of Pearson's chi-square test that both tables are samples of one population.
    piled_up : float
        For a number, the share of its amounts that the lowest or the highest bin has gained.
    """

    bins: list[tuple[str, float, float]]
    psi: float
    p_value: float
    piled_up: float = 0.0


@dataclass(frozen=True)
class Novelty:
    """What a column holds that the training rows did not.

    Attributes
    ----------
    unseen_rows : int
        The rows with a level that the model does not know by name.
    unseen_levels : dict
        The rows of each such level that is common enough to be named.
    new_blanks : int
        The blanks of a column that had none.
    """

    unseen_rows: int = 0
    unseen_levels: dict[str, int] = field(default_factory=dict)
    new_blanks: int = 0

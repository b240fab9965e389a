"""Scores, calibration and the share flagged in each segment of the rows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
lazy from statsmodels.stats.proportion import confint_proportions_2indep

from glassgap.evaluation.calibration import forecasts_and_events
from glassgap.evaluation.intervals import CROSS_FIT_VARIANCE, paired, score_interval
from glassgap.evaluation.means import Sampling, wilson
from glassgap.evaluation.predictors import Predictions
from glassgap.evaluation.scorers import SCORERS
from glassgap.readable.cells import Integers
from glassgap.records import Estimate
from glassgap.records.diagnostics import Segment, SegmentScores
from glassgap.tables.rows import Rows

#: A segment with fewer rows is pooled with others, and is not named.
MIN_SEGMENT_ROWS = 30
MOST_SEGMENTS = 20


def segment_scores(
    rows: Rows,
    found: Mapping[str, Predictions],
    *,
    cross_fitted: bool = False,
    labelled: bool = True,
) -> dict[str, list[Segment]]:
    """Describe some predictors in each level of every segment column, largest level first.

    Folds are pooled, since a segment may have only a few events in each.

    Parameters
    ----------
    found : mapping
        Each predictor's answers. ``black_box`` and ``recommended`` also give each segment a gap.
    cross_fitted : bool
        Whether intervals must allow for refitting.
    labelled : bool
        If not, ``rows.labels`` is ignored, and only the answers are described.
    """
    bare = replace(rows.without_cells(), segments={}, scores=None)
    described = {}
    for column, levels in rows.segments.items():
        segments: list[Segment] = []
        largest: dict[str, tuple[float, float]] = {}
        for level, pooled, members in partition(levels):
            part = bare.take(members)
            answers = {name: each.take(members) for name, each in found.items()}
            sampling, predictors = Sampling(part, cross_fitted), {}
            for name, each in answers.items():
                scores = _scores(part, each, sampling, cross_fitted, labelled)
                if each.probabilities.shape[1] == 2:
                    flagged = sampling.share(each.decisions == 1)
                    ratio = _ratio(flagged, largest[name]) if segments else None
                    largest.setdefault(name, flagged)
                    scores = replace(scores, flagged=wilson(*flagged), ratio=ratio)
                predictors[name] = scores
            gaps = _gaps(part, answers, cross_fitted) if labelled else {}
            segments.append(Segment(level, pooled, len(members), predictors, gaps))
        described[column] = segments
    return described


def partition(levels: pd.Categorical) -> list[tuple[str | None, bool, Integers]]:
    """List each segment's name, whether it holds levels too small to name, and its rows.

    The small levels form one nameless segment. If even that is too small, they join the smallest
    named one, since rows that were left out could be worked out from the others.
    """
    codes, names = levels.codes.astype(np.intp) + 1, ["", *map(str, levels.categories)]
    counts = np.bincount(codes, minlength=len(names))
    large = np.flatnonzero(counts >= MIN_SEGMENT_ROWS)
    named = sorted(large, key=lambda k: (-counts[k], names[k]))[:MOST_SEGMENTS]
    parts: list[tuple[str | None, bool, Integers]]
    parts = [(names[k], False, np.flatnonzero(codes == k)) for k in named]
    rest = np.flatnonzero(~np.isin(codes, named))
    if parts and len(rest) >= MIN_SEGMENT_ROWS:
        parts.append((None, True, rest))
    elif parts and len(rest):
        name, _, own = parts.pop()
        parts.append((name, True, np.union1d(own, rest)))
    return parts


def _scores(
    rows: Rows, found: Predictions, sampling: Sampling, cross_fitted: bool, labelled: bool
) -> SegmentScores:
    forecasts, events = forecasts_and_events(rows.labels, found)
    forecast = float(sampling.shares @ forecasts)
    if not labelled:
        return SegmentScores(forecast)
    observed = wilson(*sampling.share(events, fitted=found.probabilities.shape[1] > 2))
    scores = {
        name: _widened(score_interval(scorer, rows, found), cross_fitted, *scorer.bounds)
        for name, scorer in SCORERS.items()
        if np.ptp(rows.labels)
    }
    return SegmentScores(forecast, observed, scores)


def _gaps(rows: Rows, found: Mapping[str, Predictions], cross_fitted: bool) -> dict[str, Estimate]:
    if not {"black_box", "recommended"} <= set(found) or not np.ptp(rows.labels):
        return {}
    pair = found["black_box"], found["recommended"]
    return {
        name: _widened(paired(scorer, rows, *pair), cross_fitted, -1, 1)
        for name, scorer in SCORERS.items()
    }


def _widened(estimate: Estimate, cross_fitted: bool, low: float, high: float) -> Estimate:
    margin = estimate.margin * (CROSS_FIT_VARIANCE**0.5 if cross_fitted else 1)
    value = estimate.value
    return Estimate(value, max(value - margin, low), min(value + margin, high))


def _ratio(own: tuple[float, float], base: tuple[float, float]) -> Estimate | None:
    """Divide two shares, each given with its effective rows; None if the base flags nobody."""
    if not base[0]:
        return None
    low, high = confint_proportions_2indep(
        own[0] * own[1], own[1], base[0] * base[1], base[1], compare="ratio", method="log-adjusted"
    )
    ratio = own[0] / base[0]
    return Estimate(ratio, float(min(low, ratio)), float(max(high, ratio)))

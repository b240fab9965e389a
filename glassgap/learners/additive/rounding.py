"""From fitted weights to a scorecard with short points."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glassgap.encoding.features import encode
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.legibility import without_overlaps
from glassgap.readable import RuleTerm, Scorecard, Term
from glassgap.readable.cells import Floats
from glassgap.readable.decimals import significant
from glassgap.readable.logit import softmax
from glassgap.readable.model import decide

#: Roughly the points of the strongest term, and the digits of a linear term's, coarsest first.
PRECISIONS = ((10, 2), (20, 2), (50, 2), (50, 3), (100, 4), (1000, 6), (100_000, 9))
#: Rounding may move the mean probability, and the share of predictions, by this much.
ROUNDING_ERROR = 0.004


def standardised(train: TrainingSet, features: Sequence[int]) -> tuple[Floats, Floats, Floats]:
    """Return features of ``encoder.dense`` standardised, one a row, with their means and scales."""
    values = encode([train.encoder.dense[j] for j in features], train.cells).T
    varies = np.ptp(values, axis=1) > 0
    shares = train.weights / train.weights.sum()
    means = values @ shares
    values -= means[:, None]
    scales = np.where(varies, np.sqrt(values**2 @ shares), np.inf)
    values /= scales[:, None]
    return values, means, scales


def as_scorecard(
    train: TrainingSet, terms: Sequence[Term | int], coefficients: Floats
) -> Scorecard:
    """Round a logistic model to the coarsest points that leave its answers all but unchanged.

    Parameters
    ----------
    train : TrainingSet
    terms : sequence
        Rules, or positions of standardised features of ``TrainingSet.dense``.
    coefficients : ndarray of shape (1 + terms, outputs)
        The intercepts, then each term's weights.
    """
    weights = coefficients[1:].copy()
    raw: list[Term] = []
    for term, weight in zip(terms, weights, strict=True):
        if isinstance(term, int):
            feature = train.encoder.dense[term]
            weight *= feature.step / standardised(train, [term])[2][0]
        raw.append(feature.term() if isinstance(term, int) else term)
    values = np.array([term.values(train.cells) for term in raw]).reshape(len(raw), len(train))
    shares = train.weights / train.weights.sum()
    centres = (values @ shares) * [isinstance(term, int) for term in terms]
    scores = coefficients[0] - centres @ weights + values.T @ weights
    exact = softmax(scores)
    is_rule = np.array([isinstance(term, RuleTerm) for term in raw], dtype=bool)
    strongest = np.abs(weights[is_rule] if is_rule.any() else coefficients[1:]).max(initial=0)

    for top, digits in PRECISIONS:
        slope = significant(strongest / top, 1) or 1.0
        points = np.where(is_rule[:, None], (weights / slope).round(), weights / slope) + 0.0
        for row in np.flatnonzero(~is_rule):
            points[row] = [significant(value, digits) for value in points[row]]
        totals = slope * values.T @ points
        base = (shares @ (scores - totals)).round(max(digits, 3)) + 0.0
        rounded = softmax(base + totals)
        moved = np.abs(rounded - exact).sum(axis=1) / 2
        if max(shares @ moved, shares @ (decide(rounded) != decide(exact))) <= ROUNDING_ERROR:
            break
    scored = [
        replace(term, points=tuple(row.tolist()))
        for term, row, varies in zip(raw, points, np.ptp(values, axis=1), strict=True)
        if row.any() and varies
    ]
    constant = values[:, 0] * (np.ptp(values, axis=1) == 0)
    card = Scorecard(
        terms=tuple(scored),
        intercept=tuple((base + slope * constant @ points).tolist()),
        slope=slope,
        classes=train.classes,
    )
    return without_overlaps(card).counted(*train.unmerged)

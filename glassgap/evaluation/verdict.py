"""Hold each small winner's gap to the black box against the tolerance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glassgap.evaluation.diagnostics import diagnose
from glassgap.evaluation.intervals import Estimate, paired, resampled
from glassgap.evaluation.metrics import score
from glassgap.records import SMALL_ROLES, Assessment, Evidence, Predictions, Ruling, Verdict
from glassgap.settings import Metric


def assess(evidence: Evidence, metric: Metric, tolerance: float, *, suspects: bool) -> Assessment:
    """Rule on each small winner, and describe every winner on the test rows.

    Parameters
    ----------
    tolerance : float
        The largest gap, in the metric's own units, that is good enough.
    suspects : bool
        Whether a possible leak awaits the user's decision. It overrides every other ruling.
    """
    answers = evidence.answers
    verdicts = {
        role: _rule(
            paired(evidence, metric, answers["black_box"], answers[role]), tolerance, suspects
        )
        for role in SMALL_ROLES
        if role in answers and "black_box" in answers
    }
    constant_score, constant = _best_constant(evidence, metric)
    leads = (paired(evidence, metric, winner, constant) for winner in answers.values())
    return Assessment(
        verdicts=verdicts,
        diagnostics={role: diagnose(evidence.labels, answers[role]) for role in answers},
        constant_score=constant_score,
        beats_constant=any(lead.gap > lead.margin for lead in leads),
    )


def pool(
    assessments: Sequence[Assessment], tolerance: float, *, suspects: bool, test_share: float
) -> Assessment:
    """Rule on the mean gap of repeated splits; all else is the first split's.

    Parameters
    ----------
    test_share : float
        Test rows over all rows.
    """
    verdicts = {}
    for role in assessments[0].verdicts:
        found = (each.verdicts[role] for each in assessments if role in each.verdicts)
        splits = [Estimate(v.gap, max(v.high - v.gap, v.gap - v.low), v.method) for v in found]
        verdicts[role] = _rule(resampled(splits, test_share), tolerance, suspects)
    return replace(assessments[0], verdicts=verdicts)


def _rule(estimate: Estimate, tolerance: float, suspects: bool) -> Verdict:
    gap, margin, method = estimate
    low, high = max(gap - margin, -1.0), min(gap + margin, 1.0)
    ruling: Ruling
    if suspects:
        ruling = "check this column first"
    elif high <= tolerance:
        ruling = "good enough"
    elif low > tolerance:
        ruling = "not good enough"
    else:
        ruling = "too little data to tell"
    return Verdict(ruling, gap, low, high, method)


def _best_constant(evidence: Evidence, metric: Metric) -> tuple[float, Predictions]:
    labels = evidence.labels
    shapes = (answers.probabilities.shape[1] for answers in evidence.answers.values())
    n_classes = max(shapes, default=max(int(labels.max()) + 1, 2))
    # Only two-class F1 rewards another guess than the commonest class.
    guess = 1 if metric == "f1" and n_classes == 2 else np.bincount(labels).argmax()
    probabilities = np.broadcast_to(np.eye(n_classes)[guess], (len(labels), n_classes))
    decisions = np.full(len(labels), guess)
    return score(metric, labels, probabilities, decisions), Predictions(probabilities, decisions)

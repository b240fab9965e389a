"""Scores from out-of-fold answers: cut-offs, the validation score and the merit that chooses."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glassgap.evaluation import metrics
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.decimals import shortest_between
from glassgap.readable.model import decide
from glassgap.settings import METRICS, Metric
from glassgap.study.training import FINAL, Training

#: Both nudges to the merit shrink with the square root of the rows, as the score's noise does.
RANKING_WEIGHT = 2.0
CONDITION_PRICE = 0.015


@dataclass(frozen=True)
class Validation:
    """Scores by metric, and the cut-off for each fold and for ``FINAL`` (None: the likeliest)."""

    scores: dict[str, float]
    cutoffs: dict[int, float | None]


def validate(training: Training, answers: Sequence[Floats]) -> Validation:
    """Score each fold's probabilities, with a cut-off chosen on the other folds of its round."""
    labels = [training.rows.labels[check] for _, check in training.folds]
    everything = range(len(answers))

    def cutoff(folds: Sequence[int]) -> float | None:
        truth = np.concatenate([labels[k] for k in folds])
        return choose_cutoff(training, truth, np.vstack([answers[k] for k in folds]))

    size = training.per_round
    cutoffs = {
        fold: cutoff([k for k in everything if k != fold and k // size == fold // size])
        for fold in everything
    }
    decisions = np.concatenate([decide(answers[k], cutoffs[k]) for k in everything])
    scores = all_scores(np.concatenate(labels), np.vstack(answers), decisions)
    # Folds' scores are on slightly different scales, so their rankings are not pooled.
    mixed = [k for k in everything if np.ptp(labels[k])] or everything
    scores["roc_auc"] = float(np.mean([metrics.roc_auc(labels[k], answers[k]) for k in mixed]))
    return Validation(scores, cutoffs | {FINAL: cutoff(everything)})


def all_scores(labels: Integers, probabilities: Floats, decisions: Integers) -> dict[str, float]:
    scores: dict[str, float] = {
        m: metrics.score(m, labels, probabilities, decisions) for m in METRICS
    }
    return scores | {"brier": metrics.brier(labels, probabilities)}


def merit(training: Training, score: float, roc_auc: float, conditions: float) -> float:
    """Nudge a validation score so that near-ties go to the better ranker and the simpler model."""
    if training.study.follows_paper:
        return score
    noise = 1 / np.sqrt(sum(len(check) for _, check in training.folds[: training.per_round]))
    nudge = RANKING_WEIGHT * (1 - roc_auc) + CONDITION_PRICE * conditions
    return float(score - noise * nudge)


def choose_cutoff(training: Training, labels: Integers, probabilities: Floats) -> float | None:
    """Return the best cut-off where the study calls for one."""
    study = training.study
    needed = study.metric in ("f1", "balanced_accuracy") and not study.follows_paper
    if not needed or len(training.classes) != 2 or not np.ptp(labels):
        return None
    return best_cutoff(study.metric, labels, probabilities[:, 1])


def best_cutoff(metric: Metric, labels: Integers, scores: Floats) -> float:
    """Return a short decimal, central in its gap, such that ``scores > cutoff`` scores best."""
    if not scores.any():
        return 0.5  # Every cut-off calls every row negative.
    values, group = np.unique(scores, return_inverse=True)
    per_value = np.bincount(group * 2 + labels, minlength=2 * len(values)).reshape(-1, 2)
    # Option i calls the i lowest values negative.
    negative = np.vstack([[0, 0], per_value.cumsum(axis=0)[:-1]])
    results = metrics.from_confusion(
        metric, np.stack([negative, per_value.sum(0) - negative], axis=2)
    )
    lows = np.r_[0.0, values[:-1]]
    results[lows >= values] = -1  # No cut-off lies below a probability of zero.
    tied = np.flatnonzero(results >= results.max() - 1e-12)
    best = tied[np.argmax((values - lows)[tied])]
    low, high = lows[best], values[best]
    margin = (high - low) / 4
    return shortest_between(low + margin, high - margin, near=(low + high) / 2)

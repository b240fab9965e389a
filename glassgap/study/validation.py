"""Scores from out-of-fold probabilities: cut-offs, validation scores and the merit that chooses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glassgap.evaluation.cutoffs import cutoff_by_rule
from glassgap.evaluation.fidelity import fidelities
from glassgap.evaluation.predictors import Predictions, Predictor
from glassgap.evaluation.scorers import ROC_AUC, Scorer
from glassgap.evaluation.scores import all_scores, mean_score
from glassgap.readable.cells import Floats, Integers
from glassgap.study.training import FINAL, Training
from glassgap.tables.rows import Rows

#: Both nudges to the merit shrink with the square root of the rows, as the score's noise does.
RANKING_WEIGHT = 2.0
CONDITION_PRICE = 0.015


@dataclass(frozen=True, eq=False)
class Validation:
    """An entry's out-of-fold results.

    Attributes
    ----------
    cutoffs : dict
        For each fold and for ``FINAL``; None decides for the likeliest class.
    predictions : list of Predictions
        Each fold's, with a cut-off that was chosen on the other folds of its round.
    """

    scores: dict[str, float]
    cutoffs: dict[int, float | None]
    predictions: list[Predictions]


def validate(training: Training, probabilities: Sequence[Floats]) -> Validation:
    """Choose cut-offs for each fold's probabilities, and score them."""
    rows, folds = training.out_of_fold()
    pooled, size = np.vstack(probabilities), training.per_round

    def cutoff(fold: int) -> float | None:
        kept = (folds != fold) & ((folds // size == fold // size) | (fold == FINAL))
        return choose_cutoff(training, rows.labels[kept], pooled[kept], rows.weights[kept])

    cutoffs = {fold: cutoff(fold) for fold in (*range(len(probabilities)), FINAL)}
    predictions = [Predictions.at(found, cutoffs[k]) for k, found in enumerate(probabilities)]
    joined = Predictions.join(predictions)
    # Folds' probabilities are on slightly different scales, so their rankings are not pooled.
    scores = all_scores(rows, joined) | {ROC_AUC.name: mean_score(ROC_AUC, rows, joined, folds)}
    return Validation(scores, cutoffs, predictions)


def choose_cutoff(
    training: Training, labels: Integers, probabilities: Floats, weights: Floats
) -> float | None:
    """Return the cut-off that the user's rule or else the metric asks for, if any."""
    study = training.study
    if len(training.classes) != 2:
        return None
    if study.settings.cutoff:
        return cutoff_by_rule(study.settings.cutoff, labels, probabilities[:, 1], weights)
    if not (study.recipe.tune_cutoffs and np.ptp(labels)):
        return None
    return study.scorer.cutoff(labels, probabilities[:, 1], weights)


def merit(training: Training, score: float, roc_auc: float, conditions: float) -> float:
    """Nudge a validation score so that near-ties go to the better ranker and the simpler model."""
    if not training.study.recipe.break_near_ties:
        return score
    rows = sum(len(fold.validation) for fold in training.folds[: training.per_round])
    # Where the score is itself the ranking, it needs no nudge towards it.
    ranking = RANKING_WEIGHT * (1 - roc_auc) * (training.study.scorer.goal != "ranking")
    return float(score - 1 / np.sqrt(rows) * (ranking + CONDITION_PRICE * conditions))


def fold_merit(
    training: Training,
    rows: Rows,
    probabilities: Floats,
    conditions: int,
    champion: Predictor | None,
) -> float:
    """Judge a trial on one fold: by the labels or, if it explains a champion, by fidelity."""
    scorer, cutoff = training.study.scorer, None
    if scorer.goal == "decisions":
        cutoff = choose_cutoff(training, rows.labels, probabilities, rows.weights)
    found = Predictions.at(probabilities, cutoff)
    if champion:
        return merit(training, fidelity(scorer, champion, rows, found), 1, conditions)
    score = scorer.score(rows.labels, found, rows.weights)
    roc_auc = score if scorer is ROC_AUC else ROC_AUC.score(rows.labels, found, rows.weights)
    return merit(training, score, roc_auc, conditions)


def fidelity(scorer: Scorer, champion: Predictor, rows: Rows, found: Predictions) -> float:
    """Measure the fidelity that matches the metric: of the ranking, or of the decisions."""
    measures = fidelities(champion.predictions(rows), found, rows.weights)
    return measures["rank_fidelity" if scorer.goal == "ranking" else "fidelity"]

"""Judge predictors on labelled rows."""

from collections.abc import Mapping

import numpy as np

from glassgap.evaluation.diagnostics import diagnose
from glassgap.evaluation.intervals import paired
from glassgap.evaluation.predictors import Predictions, Predictor
from glassgap.evaluation.scorers import SCORERS, Scorer
from glassgap.evaluation.scores import all_scores, mean_score
from glassgap.evaluation.segments import segment_scores
from glassgap.readable.cells import Integers
from glassgap.records import SMALL_ROLES, Evaluation
from glassgap.tables.rows import Rows

#: The predictor, if there is one of this name, that every other is held against.
BENCHMARK = "black_box"


def evaluate(
    predictors: Mapping[str, Predictor], rows: Rows, scorer: Scorer, folds: Integers | None = None
) -> Evaluation:
    """Score predictors, and hold each against the black box. Nothing is fitted.

    Parameters
    ----------
    predictors : mapping
        By name. None of them may have learnt from the rows that it answers.
    folds : ndarray, optional
        Each row's outer fold, where the predictors are cross-fitted. Scores are then the mean of
        the folds', and intervals allow for the refitting.
    """
    found = {name: predictor.predictions(rows) for name, predictor in predictors.items()}
    held = [name for name in found if BENCHMARK in found and name != BENCHMARK]
    gaps = {
        metric: {name: paired(each, rows, found[BENCHMARK], found[name], folds) for name in held}
        for metric, each in SCORERS.items()
    }
    segmented = {name: found[name] for name in found if name not in SMALL_ROLES}
    n_classes = max(
        [2, int(rows.labels.max()) + 1, *(p.probabilities.shape[1] for p in found.values())]
    )
    guess = np.eye(n_classes)[scorer.constant(rows.labels, rows.weights, n_classes)]
    constant = Predictions.at(np.broadcast_to(guess, (len(rows), n_classes)), None)
    return Evaluation(
        scores={name: all_scores(rows, found[name], folds) for name in found},
        gaps=gaps[scorer.name],
        diagnostics={name: diagnose(rows, found[name], folds) for name in found},
        constant_score=mean_score(scorer, rows, constant, folds),
        beats_constant=any(
            paired(scorer, rows, p, constant, folds).low > 0 for p in found.values()
        ),
        metric_gaps=gaps,
        segments=segment_scores(rows, segmented, cross_fitted=folds is not None),
        class_rows=np.bincount(rows.labels, minlength=n_classes).tolist(),
        weighted=bool(np.ptp(rows.weights)),
    )

"""Distillation: a teacher answers for the training rows, and for synthetic rows near them."""

from dataclasses import replace

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from glassgap.encoding.features import encode
from glassgap.encoding.training_set import TrainingSet
from glassgap.evaluation.predictors import ModelPredictor, Predictions, Predictor
from glassgap.readable import Cells
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.model import decide
from glassgap.study.champion import ChampionScores
from glassgap.study.definition import Study
from glassgap.tables.rows import Rows

NEIGHBOURS = 10
MAX_PARENTS = 1500
MAX_CELLS = 1_000_000
#: A number column with at most this many values is only swapped, never jittered.
FEW_VALUES = 10
JITTER = 0.5
#: The share of synthetic rows that lie on the line between their parents. They keep the
#: correlations between columns that swapping breaks.
BLENDED = 0.3
#: What all synthetic rows weigh together, as a multiple of the real ones.
SYNTHETIC_WEIGHT = 4.0


def distillation_set(
    real: TrainingSet, rows: Rows, teacher: Predictor, study: Study, seed: int
) -> TrainingSet:
    """Return what a surrogate learns from: the teacher's answers in place of the true labels.

    Parameters
    ----------
    real : TrainingSet
        The same ``rows``, encoded.
    rows : Rows
    teacher : Predictor
        A model, or the champion's scores, which hold no answers for any other rows.
    study : Study
    seed : int
    """
    soft, ranking = study.recipe.soft_labels, study.scorer.goal == "ranking"
    cells, weights, oracle = real.cells, real.weights, None
    if isinstance(teacher, ModelPredictor):
        model, cutoff = teacher.model, teacher.cutoff

        def oracle(cells: Cells) -> Integers:
            return decide(model.probabilities(cells), cutoff)

        # More decisions place a boundary better. Probabilities on real rows already say as much.
        if not (soft and ranking):
            cells, weights = _with_synthetic_rows(real, study.recipe.synthetic_rows, seed)
        answers = Predictions.at(model.probabilities(cells), cutoff)
    else:
        answers = teacher.predictions(rows)
    return replace(
        real,
        cells=cells,
        labels=answers.decisions,
        weights=weights,
        oracle=oracle,
        targets=answers.probabilities if soft else None,
        real=real,
        blends=not isinstance(teacher, ChampionScores),
        for_decisions=not ranking,
    )


def _with_synthetic_rows(real: TrainingSet, wanted: int, seed: int) -> tuple[Cells, Floats]:
    cells, weights = real.cells, real.weights
    count = max(wanted - len(real), wanted // 2)
    count = min(count, MAX_CELLS // max(len(cells.columns), 1), 20 * len(real))
    if not (count and real.encoder.dense and len(real) > 1):
        return cells, weights
    invented, parents = synthesise(real, count, np.random.default_rng(seed))
    share = min(1, SYNTHETIC_WEIGHT * len(real) / count)
    cells = replace(cells, values=np.vstack([cells.values, invented]))
    return cells, np.r_[weights, share * weights[parents]]


def synthesise(
    real: TrainingSet, count: int, random: np.random.Generator
) -> tuple[Floats, Integers]:
    """Make rows by swapping and jittering values between near neighbours (after MUNGE).

    Categories, blanks, special codes and few-valued numbers are only ever copied. Other numbers
    stay within their observed range, and whole numbers stay whole.

    Returns
    -------
    values : ndarray of shape (count, columns)
    parents : ndarray of shape (count,)
        The real row that each began from.
    """
    parents = random.permutation(len(real))[:MAX_PARENTS]
    first = np.arange(count) % len(parents)
    neighbours = _neighbours(encode(real.encoder.dense, real.cells.take(parents)))
    second = neighbours[first, random.integers(neighbours.shape[1], size=count)]
    first, second = parents[first], parents[second]

    own, other = real.cells.values[first], real.cells.values[second]
    blended = random.random(count) < BLENDED
    along = random.random(count)
    swapped = random.random(own.shape) < np.where(blended, along, 0.5)[:, None]
    rows = np.where(swapped, other, own)
    positions = {column.name: j for j, column in enumerate(real.cells.columns)}
    for feature in real.encoder.dense:
        if len(seen := feature.seen) > FEW_VALUES:
            j = positions[feature.column.name]
            difference = other[:, j] - own[:, j]
            jittered = rows[:, j] + JITTER * difference * random.standard_normal(count)
            moved = np.where(blended, own[:, j] + along * difference, jittered).clip(
                seen[0], seen[-1]
            )
            moved = moved.round() if (seen == seen.round()).all() else moved
            ordinary = real.cells.ordinary(feature.column)
            free = ordinary[first] & ordinary[second] & ~np.isin(moved, feature.column.codes)
            rows[free, j] = moved[free]
    return rows, first


def _neighbours(matrix: Floats) -> Integers:
    """Return the nearest other rows of each row, on standardised columns."""
    search = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(matrix) - 1), algorithm="brute")
    return search.fit(StandardScaler().fit_transform(matrix)).kneighbors(return_distance=False)

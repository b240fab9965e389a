"""Distillation: a teacher labels the training rows, and synthetic rows near them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from glassgap.encoding.training_set import TrainingSet
from glassgap.evaluation.predictors import ModelPredictor, Predictions, Predictor
from glassgap.readable import Cells
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.model import decide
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

    ``real`` holds the same ``rows``. A column of scores has no answers for any others.
    """
    cells, weights, oracle = real.cells, real.weights, None
    if isinstance(teacher, ModelPredictor):
        model, cutoff = teacher.model, teacher.cutoff

        def oracle(cells: Cells) -> Integers:
            return decide(model.probabilities(cells), cutoff)

        synthetic_rows = study.recipe.synthetic_rows
        wanted = max(synthetic_rows - len(real), synthetic_rows // 2)
        count = min(wanted, MAX_CELLS // max(len(cells.columns), 1), 20 * len(real))
        if count and real.encoder.dense:
            invented = synthesise(real, count, np.random.default_rng(seed))
            cells = replace(cells, values=np.vstack([cells.values, invented]))
            weights = np.r_[weights, np.full(count, min(1, SYNTHETIC_WEIGHT * len(real) / count))]
        found = Predictions.at(model.probabilities(cells), cutoff)
    else:
        found = teacher.predictions(rows)
    soft = study.recipe.soft_labels and study.scorer.goal == "ranking"
    return replace(
        real,
        cells=cells,
        labels=found.decisions,
        weights=weights,
        oracle=oracle,
        targets=found.probabilities if soft else None,
        real=real,
    )


def synthesise(real: TrainingSet, count: int, random: np.random.Generator) -> Floats:
    """Make rows by swapping and jittering values between near neighbours (after MUNGE).

    Categories, blanks, special codes and few-valued numbers are only ever copied. Other numbers
    stay within their observed range, and whole numbers stay whole.
    """
    parents = random.permutation(len(real))[:MAX_PARENTS]
    first = np.arange(count) % len(parents)
    neighbours = _neighbours(real.dense[parents])
    second = neighbours[first, random.integers(neighbours.shape[1], size=count)]
    first, second = parents[first], parents[second]

    own, other = real.cells.values[first], real.cells.values[second]
    blended = random.random(count) < BLENDED
    along = random.random(count)
    swapped = random.random(own.shape) < np.where(blended, along, 0.5)[:, None]
    rows = np.where(swapped, other, own)
    for feature in real.encoder.dense:
        if len(seen := feature.seen) > FEW_VALUES:
            j = real.encoder.columns.index(feature.column)
            difference = other[:, j] - own[:, j]
            jittered = rows[:, j] + JITTER * difference * random.standard_normal(count)
            moved = np.where(blended, own[:, j] + along * difference, jittered).clip(
                seen[0], seen[-1]
            )
            moved = moved.round() if (seen == seen.round()).all() else moved
            ordinary = real.cells.ordinary(feature.column)
            free = ordinary[first] & ordinary[second] & ~np.isin(moved, feature.column.codes)
            rows[free, j] = moved[free]
    return rows


def _neighbours(matrix: Floats) -> Integers:
    centred = matrix - matrix.mean(axis=0)
    deviation = centred.std(axis=0)
    points = (centred / np.where(deviation > 0, deviation, 1)).astype(np.float32)
    distances = (points**2).sum(axis=1) - 2 * points @ points.T
    np.fill_diagonal(distances, np.inf)
    count = max(1, min(NEIGHBOURS, len(points) - 1))
    return np.argpartition(distances, count - 1, axis=1)[:, :count]

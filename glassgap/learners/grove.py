"""A few small random trees, as a source of candidate rules and thresholds."""

from __future__ import annotations

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from glassgap.data.sample import Sample
from glassgap.learners.forest import bagged_trees

MAX_DRAWS = 1000


def grove(
    sample: Sample, trees: int, leaves: int, seed: int | None
) -> list[DecisionTreeClassifier]:
    """Fit bagged trees to ``sample.ranks.matrix``, each to a bounded draw of rows."""

    def grow() -> list[DecisionTreeClassifier]:
        draws = min(MAX_DRAWS, max(len(sample), round(sample.weights.sum())))
        settings = {
            "max_leaf_nodes": leaves,
            "max_features": min(0.5, 16 / len(sample.ranks.values)),
        }
        random = np.random.RandomState(seed)
        bag = bagged_trees(
            sample.ranks.matrix, sample.labels, draws, random, settings, sample.weights
        )
        return [next(bag)[0] for _ in range(trees)]

    return sample.shared((grove, trees, leaves, seed), grow)

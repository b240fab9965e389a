"""A few small random trees, as a source of candidate rules and thresholds."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.forest import bagged_trees

MAX_DRAWS = 1000


def grove(
    train: TrainingSet, trees: int, leaves: int, seed: int | None
) -> list[DecisionTreeClassifier]:
    """Fit bagged trees to ``train.ranks.matrix``, each to a bounded draw of rows."""

    def grow() -> list[DecisionTreeClassifier]:
        draws = min(MAX_DRAWS, max(len(train), round(train.weights.sum())))
        settings = {
            "max_leaf_nodes": leaves,
            "max_features": min(0.5, 16 / len(train.encoder.ordered)),
        }
        random = np.random.RandomState(seed)
        bag = bagged_trees(train.ranks.matrix, train.labels, draws, random, settings, train.weights)
        return [next(bag)[0] for _ in range(trees)]

    return train.shared((grove, trees, leaves, seed), grow)

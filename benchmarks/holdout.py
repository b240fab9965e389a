"""A study's own holdout, for the rivals that run outside a study."""

from __future__ import annotations

from dataclasses import dataclass

from sklearn.preprocessing import MinMaxScaler

from glassgap.readable.cells import Floats, Integers
from glassgap.settings import Settings
from glassgap.study.recipe import load_recipe
from glassgap.study.splits import Fold, split
from glassgap.tables.sources import resolve


@dataclass(frozen=True)
class Holdout:
    """Training and test rows, scaled to [0, 1] on the training rows, and one round of folds."""

    train: Floats
    train_labels: Integers
    test: Floats
    test_labels: Integers
    folds: list[Fold]

    @classmethod
    def of(cls, dataset: str, seed: int) -> Holdout:
        table = resolve(dataset, Settings())[0].load()
        splits, matrix = split(table, load_recipe("default")[0], seed), table.features.to_numpy()
        matrix = MinMaxScaler().fit(matrix[splits.train]).transform(matrix)
        train, test, folds = splits.train, splits.test, splits.folds[: splits.per_round]
        return cls(matrix[train], table.labels[train], matrix[test], table.labels[test], folds)

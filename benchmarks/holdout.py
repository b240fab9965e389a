"""A study's own holdout, for the rivals that run outside a study."""

from dataclasses import dataclass

from sklearn.preprocessing import MinMaxScaler

from glassgap.readable.cells import Floats, Integers
from glassgap.run.splits import lay_out
from glassgap.settings import Settings
from glassgap.study.definition import Study
from glassgap.study.folds import Fold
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
        recipe = Study.load(Settings(), benchmark=True).recipe
        layout, matrix = lay_out(table, recipe, seed), table.features.to_numpy()
        [split], test = layout.splits, layout.tests[0]
        train, folds = split.train, split.folds[: split.per_round]
        matrix = MinMaxScaler().fit(matrix[train]).transform(matrix)
        return cls(matrix[train], table.labels[train], matrix[test], table.labels[test], folds)

import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassgap import ScorecardClassifier
from glassgap.encoding.training_set import TrainingSet
from glassgap.readable import Cells, Column

numbers = st.sampled_from(
    [np.nan, -9.0, -8.0, 0.0, 1e-5, 0.1, 0.1 + 2e-17, 0.30000000000000004, 7.0, 1e9]
)
levels = st.sampled_from([None, "a", "b", "c", "d", "None"])
COLUMNS = (Column("n", special=((-9.0, "no record"), (-8.0, ""))), Column("c", "category"))


@given(st.lists(st.tuples(numbers, levels, st.integers(0, 2)), min_size=2, max_size=40))
def test_a_test_on_the_matrix_and_its_condition_pick_the_same_training_rows(rows):
    frame = pd.DataFrame(rows, columns=["n", "c", "y"])
    cells = Cells.from_frame(frame, COLUMNS)
    train = TrainingSet.of(cells, frame["y"].to_numpy(), (0, 1, 2))
    assert np.isfinite(train.dense).all()
    for j, feature in enumerate(train.encoder.ordered):
        values = train.ordered[:, j]
        cuts = [train.ranks.threshold(j, rank) for rank in range(len(set(values)) - 1)]
        for low, high in zip([-np.inf, *cuts], [*cuts, np.inf], strict=True):
            assert list(feature.condition(low, high).holds(cells)) == list(
                (low < values) & (values <= high)
            )
            assert list(feature.condition(low).holds(cells)) == list(low < values)
    for j, feature in enumerate(train.encoder.dense):
        lowest = feature.seen[0] if len(feature.seen) == 2 else 0
        restated = lowest + feature.step * feature.term().values(cells)
        np.testing.assert_allclose(restated, train.dense[:, j], atol=1e-7)


def test_columns_are_described_by_the_training_rows():
    order = ("low", "rare", "high")
    frame = pd.DataFrame(
        {
            "flag": [0, 1, np.nan] * 10,
            "count": [0, 1, 2] * 10,
            "grade": ["low"] * 11 + ["rare"] * 9 + ["high"] * 10,
        }
    )
    given = (Column("flag"), Column("count"), Column("grade", "category", order=order))
    weights = np.where(frame["grade"] == "rare", 100, 0.01)
    train = TrainingSet.of(Cells.from_frame(frame, given), np.arange(30) % 2, (0, 1), weights)
    flag, count, grade = train.encoder.columns
    assert (flag.flag, flag.blanks, count.flag, count.blanks) == (True, True, False, False)
    assert (grade.levels, grade.order) == (("high", "low"), ("low", "high"))


def test_an_ordered_category_is_only_ever_cut_along_its_order():
    order = ("a", "z", "c", "y", "rare")
    frame = pd.DataFrame({"grade": [*order[:4]] * 12 + ["rare"] * 3})
    cells = Cells.from_frame(frame, [Column("grade", "category", order=order)])
    train = TrainingSet.of(cells, frame["grade"].isin(["a", "c"]).to_numpy().astype(int), (0, 1))
    assert train.ordered[[0, 1, 2, 3, -1]].tolist() == [[0], [1], [2], [3], [3]]
    assert train.dense[:4].tolist() == [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]


@pytest.mark.parametrize("n_classes", [2, 9])
def test_soft_labels_become_weighted_rows(n_classes):
    random = np.random.default_rng(0)
    x, weights = random.integers(3, size=3000), random.uniform(0.5, 2, 3000)
    targets = random.dirichlet(np.arange(1, n_classes + 1), 3000)
    cells, classes = Cells.from_frame(pd.DataFrame({"x": x})), tuple(range(n_classes))
    rows = replace(TrainingSet.of(cells, targets.argmax(1), classes, weights), targets=targets)
    found = np.zeros((3, n_classes))
    found[rows.distinct.cells["x"].astype(int), rows.distinct.labels] = rows.distinct.weights
    expected = pd.DataFrame(targets * weights[:, None]).groupby(x).sum()
    np.testing.assert_allclose(found, expected, atol=1e-9 if n_classes == 2 else 25)
    assert found.sum() == pytest.approx(weights.sum())


def test_a_training_set_knows_what_it_holds():
    X = np.random.default_rng(0).random((2000, 60))
    ScorecardClassifier().fit(X[:50], X[:50, 0] > 0.5)  # Compiling allocates too.
    tracemalloc.start()
    train = TrainingSet.of(Cells.from_frame(pd.DataFrame(X)), (X[:, 0] > 0.5) * 1, (0, 1))
    ScorecardClassifier().learn(train)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert train.nbytes == pytest.approx(held, rel=0.15)
    assert train.nbytes < 5 * X.nbytes

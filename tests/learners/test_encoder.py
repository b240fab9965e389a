import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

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

import numpy as np
import pandas as pd
from hypothesis import given

from glassgap.readable import Cells, Column, Interval
from tests.readable.strategies import models_and_rows, stump

YOUNG = stump(Interval(Column("age"), high=30))
CELLS = Cells.from_frame(pd.DataFrame({"age": [20, 20, 20, 40, 40, 40]}))
LABELS = np.array([1, 1, 0, 0, 0, 1])


@given(models_and_rows())
def test_the_scale_of_weights_changes_nothing_and_rows_stay_rows(case):
    model, frame = case
    cells, rng = Cells.from_frame(frame, model.columns), np.random.default_rng(0)
    labels, weights = (
        rng.integers(len(model.classes), size=len(frame)),
        rng.uniform(1, 9, len(frame)),
    )
    fitted = model.counted(cells, labels, weights)
    assert str(model.counted(cells, labels, weights / 7e4)) == str(fitted)
    assert fitted.evidence_on(cells, labels, weights) == fitted.evidence
    unweighted = fitted.evidence_on(cells, labels)
    assert [part.rows for part in fitted.evidence] == [sum(part.counts) for part in unweighted]


def test_weights_are_not_printed_as_rows():
    assert "[66.7% yes: 2 of 3 rows]" in str(YOUNG.counted(CELLS, LABELS, np.full(6, 1 / 6)))
    weighted = YOUNG.counted(CELLS, LABELS, np.array([100, 100, 800, 50, 50, 0]))
    assert "[20.0% yes by weight: 3 rows]" in str(weighted)
    assert "[0.0% yes by weight: 2 rows]" in str(weighted)


def test_fresh_counts_keep_a_leaf_that_no_row_reaches():
    old = CELLS.take(slice(3, None))
    found = [(e.text, e.counts, e.rows) for e in YOUNG.evidence_on(old, LABELS[3:])]
    assert found == [("age <= 30", (0, 0), 0), ("age > 30", (2, 1), 3)]
    assert [(e.rates, e.rows) for e in YOUNG.evidence_on(old)] == [((), 0), ((), 3)]

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from glassgap.readable import Bin, Block, Cells, Interval, ModelError, PointsTable
from tests.readable.examples import AGE, APPLICANTS, DEBT, TABLE, block
from tests.readable.strategies import models_and_rows

GRID = pd.DataFrame(
    product([0.1, 0.4, 0.5, None], [3, 40], ["sales", "nurse"], [25, 40], [0, 1]),
    columns=APPLICANTS.columns,
)


def test_a_table_prints_its_bins_risks_and_cut_off():
    table = replace(TABLE, blocks=TABLE.blocks[0:5:2])
    assert (table.size, table.n_conditions) == (3, 8)
    *lines, note = str(table).splitlines()
    assert lines == [
        "                                 points  rows  rate of bad",
        "Debt ratio",
        "  up to 35%                           0   600         6.7%",
        "  over 35% up to 45%                  2   200        15.0%",
        "  over 45%                            8   100        60.0%",
        "  missing                             6   100        70.0%",
        "job",
        '  "sales"                             2   100        40.0%',
        '  "clerk", "nurse" or any other       0   900        17.8%',
        "owner",
        "  0 (no)                              2   500        24.0%",
        "  1 (yes)                             0   500        16.0%",
        "",
        "total      0      2      4      6      8     10     12",
        "risk    2.9%   6.3%  13.0%  25.0%  42.6%  62.2%  78.6%",
        "",
        "P(loan = bad) = 1 / (1 + exp(-(-3.5 + 0.4 * total points)))",
        "",
        "Predict loan = bad (the positive class) at a total of 8 or more, where its probability is "
        "above the cut-off 0.3; else good.",
        "Points for a blank where training saw none: job 0, owner 2.",
    ]
    assert note.startswith("Note: A blank carries many points in Debt ratio. ")


@given(models_and_rows(["points_table"]))
def test_each_row_is_in_one_bin_a_block_and_gets_its_points(case):
    table, frame = case
    cells = Cells.from_frame(frame, table.columns)
    totals = np.full((len(frame), len(table.intercept)), table.base)
    for each in table.blocks:
        holds = np.array([b.condition.holds(cells) for b in each.bins])
        assert (holds.sum(axis=0) == 1).all()
        totals += holds.T @ [b.points for b in each.bins]
    assert (table.totals(cells) == totals).all()


@pytest.mark.parametrize("table", [TABLE, TABLE.scaled(600, 50, 20)], ids=["plain", "scaled"])
def test_the_risk_table_lists_exactly_the_totals_that_occur(table):
    found = table.predict(GRID).drop_duplicates("points").sort_values("points")
    flagged = found["prediction"] == "bad"
    expected = zip(found["points"], found["probability"], flagged, strict=True)
    assert table.risks(None) == tuple(expected)
    assert table.cutoff_points == found["points"][flagged].agg("max" if table.scale else "min")
    few = table.risks(6)
    assert len(few) <= 6 and set(few) <= set(table.risks(None))
    assert table.cutoff_points in [risk.total for risk in few]


def test_a_cut_off_that_flags_nobody_has_no_points():
    assert replace(TABLE, cutoff=0.999).cutoff_points is None


@pytest.mark.parametrize("scale", [(600, 50, 20), (100, 1, 40), (0, 2.5, 7)])
def test_a_scaled_table_follows_the_credit_convention(scale):
    points, odds, doubling = scale
    scaled = TABLE.scaled(*scale)
    before, after = TABLE.predict(GRID), scaled.predict(GRID)
    against = (1 - after["probability"]) / after["probability"]
    np.testing.assert_allclose(against, odds * 2 ** ((after["points"] - points) / doubling))
    exact = points + doubling * np.log2((1 - before["probability"]) / before["probability"] / odds)
    assert np.abs(after["points"] - exact).max() <= 0.5 * (TABLE.size + 1)
    assert all(min(b.points[0] for b in each.bins) == 0 for each in scaled.blocks)
    assert scaled.scaled(*scale) == scaled
    assert after["reason"][after["probability"].idxmax()].startswith("Debt ratio > 45%; R12")


def test_three_classes_are_labelled_and_take_no_scale():
    bins = Bin(Interval(AGE, True, high=30), (3, 1, 0)), Bin(Interval(AGE, low=30), (0, 1, 5))
    table = PointsTable(blocks=(Block(AGE, bins),), intercept=(0, 1, -1), classes=("a", "b", "c"))
    found = table.predict(pd.DataFrame({"age": [20, 40]}))
    assert found[["prediction", "reason", "points"]].to_numpy().tolist() == [
        ["a", "Age <= 30", 3],
        ["c", "Age > 30", 5],
    ]
    assert "base (a: 0, b: 1, c: -1)" in str(table) and table.risks() == ()
    with pytest.raises(ModelError, match="two classes"):
        table.scaled(600, 50, 20)


def test_a_blank_near_the_average_is_not_pointed_out():
    mild = block(
        (Interval(DEBT, high=0.35), 0, 90, 10),
        (Interval(DEBT, low=0.35), 8, 40, 60),
        (Interval(DEBT).blank, 5, 30, 20),
    )
    assert replace(TABLE, blocks=(mild,)).notes == ()

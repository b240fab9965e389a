from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from glassgap.readable import Cells, Column, Interval, LinearTerm, RuleTerm, Scorecard
from glassgap.readable.reasons import AVERAGE_ROW, distinct_rows
from tests.readable.examples import APPLICANTS, DEBT, TABLE, block
from tests.readable.strategies import models_and_rows

X, Y, Z = (Column(name) for name in "xyz")


def card(*terms, intercept=0.0, cutoff=0.5):
    return Scorecard(terms=terms, intercept=(intercept,), cutoff=cutoff, classes=(0, 1))


def reasons(model, **columns):
    return model.predict(pd.DataFrame(columns))["reason"].tolist()


def test_reasons_use_labels_and_give_a_code_only_against_the_applicant():
    assert TABLE.predict(APPLICANTS)["reason"].tolist()[:3] == [
        'Debt ratio > 45%; R12 Recent arrears; job is "sales"; Age <= 30',
        "Debt ratio is missing; owner = 0",
        "Debt ratio <= 35%; owner = 1; months > 12; Age > 30",
    ]


@given(models_and_rows(["points_table"]))
def test_reasons_are_the_variables_furthest_from_the_average_training_row(case):
    table, frame = case
    cells, rng = Cells.from_frame(frame, table.columns), np.random.default_rng(0)
    weights = rng.uniform(1, 3, len(frame))
    table = table.counted(cells, rng.integers(len(table.classes), size=len(frame)), weights)
    found = table.predict(frame)
    chosen = [table.classes.index(label) for label in found["prediction"]]
    pushes = []
    for each in table.blocks:
        points = replace(table, blocks=(each,), base=0).totals(cells) * np.sign(table.slope)
        points -= np.average(points, axis=0, weights=weights)
        both = np.hstack([-points, points]) if points.shape[1] == 1 else points
        pushes.append((both - both.mean(axis=1, keepdims=True))[np.arange(len(frame)), chosen])
    for row, reason in enumerate(found["reason"]):
        ranked = sorted(range(table.size), key=lambda j: -round(pushes[j][row], 6))
        expected = []
        for j in [j for j in ranked if pushes[j][row] > 1e-6][:4]:
            factor = table.factors[j]
            state = [s.holds(cells)[row] for s in factor.states].index(True)
            expected.append(factor.texts(chosen[row])[state])
        assert reason == "; ".join(expected) if expected else reason


def test_a_rule_that_does_not_hold_is_a_reason():
    # Declines for a high or missing debt ratio never named it, as only lines that held were listed.
    model = card(RuleTerm((Interval(DEBT, high=0.45),), (-4.0,), mean=0.8), intercept=2.0)
    assert reasons(model, debt=[0.6, None, 0.2]) == [
        "Debt ratio > 45%",
        "Debt ratio is missing",
        "Debt ratio <= 45%",
    ]


def test_a_variable_spread_over_terms_is_one_reason_and_a_joint_rule_names_what_decided_it():
    model = card(
        RuleTerm((Interval(X, low=1),), (1.0,)),
        RuleTerm((Interval(X, low=5),), (1.0,)),
        RuleTerm((Interval(Y, high=0), Interval(Z, high=0)), (-1.5,)),
        intercept=-0.2,
    )
    assert reasons(model, x=[6, 6, 0], y=[1, 0, 0], z=[0, 1, 0]) == [
        "x > 5; y > 0",
        "x > 5; z > 0",
        "x <= 1; y <= 0; z <= 0",
    ]


def test_linear_terms_are_measured_from_the_training_mean():
    flag = Column("male", flag=True)
    model = card(LinearTerm(X, 0, (0.1,)), LinearTerm(flag, 0, (1.0,)), intercept=-5.5)
    rows = pd.DataFrame({"x": [40, 60], "male": [0, 1]})
    model = model.counted(Cells.from_frame(rows, model.columns), np.array([0, 1]))
    assert reasons(model, x=[54, 70, 30], male=[1, 0, 1]) == [
        "male = 1; x is above average",
        "x is above average",
        "x is below average",
    ]


def test_a_row_flagged_below_the_average_names_what_comes_nearest():
    levels = block(
        (Interval(X, True, high=1), 0, 10, 0),
        (Interval(X, low=1, high=2), 3, 10, 0),
        (Interval(X, low=2), 9, 10, 70),
    )
    table = replace(TABLE, blocks=(levels,), cutoff=0.05)
    assert reasons(table, x=[2]) == ["1 < x <= 2"]
    assert reasons(replace(table, cutoff=0.01), x=[0]) == [AVERAGE_ROW]


def test_a_neutral_blank_is_never_a_reason():
    x = replace(X, blanks=True, neutral_blank=True)
    rounded_up = block(
        (Interval(x, high=1), 0, 5, 5), (Interval(x, low=1), 9, 5, 5), (Interval(x).blank, 5, 5, 5)
    )
    table = replace(TABLE, blocks=(rounded_up, TABLE.blocks[3]))
    assert reasons(table, x=[None], age=[20]) == ["Age <= 30"]


@pytest.mark.parametrize("model", [TABLE, card(), card(LinearTerm(DEBT, 0, (1.0,)))], ids=range(3))
def test_no_rows_get_no_answers(model):
    assert model.predict(APPLICANTS.head(0)).shape == (0, 4)


def test_rows_are_grouped_however_many_states_they_have():
    codes = np.random.default_rng(0).integers(2, size=(70, 20)).repeat(2, axis=1)
    codes[1:, :20] = 0  # These rows differ only in a column that 64 bits would lose.
    groups, examples = distinct_rows(list(codes), [2] * 70, 40)
    assert (codes[:, examples[groups]] == codes).all()
    assert len(examples) == np.unique(codes, axis=1).shape[1]

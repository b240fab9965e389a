import ast
import sys
from dataclasses import replace
from decimal import ROUND_CEILING, Context, Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax

import glassgap.readable
from glassgap.readable import (
    Cells,
    Column,
    Interval,
    LinearTerm,
    ModelError,
    Rule,
    RuleList,
    RuleTerm,
    Scorecard,
)
from glassgap.readable.conditions import all_hold, merge
from glassgap.readable.decimals import shortest_between, spell
from glassgap.readable.logit import fit_slope
from tests.readable.strategies import columns, conditions, models_and_rows, probes

AGE = Column("age", blanks=True, special=((-9.0, "no record"),))


@given(st.data())
def test_merging_tests_each_column_once_and_keeps_the_rows(data):
    pool = data.draw(columns())
    tests = data.draw(st.lists(st.sampled_from(pool).flatmap(conditions), min_size=2, max_size=4))
    cells, merged = Cells.from_frame(probes(pool, tests), pool), merge(tests)
    assert len(merged) == len({test.column for test in tests})
    assert (all_hold(merged, cells) == np.all([t.holds(cells) for t in tests], axis=0)).all()


@given(columns().flatmap(lambda pool: conditions(pool[0], two_sided=False)))
def test_a_negation_holds_on_exactly_the_other_rows(test):
    cells = Cells.from_frame(probes([test.column], [test]), [test.column])
    assert ((~test).holds(cells) != test.holds(cells)).all()


@given(models_and_rows(["tree", "rule_list"]))
def test_calibrated_counts_are_those_of_the_rows_that_reach_each_rule(case):
    model, frame = case
    cells = Cells.from_frame(frame, model.columns)
    labels = np.random.default_rng(0).integers(len(model.classes), size=len(frame))
    fitted = model.calibrated(cells, labels, np.ones(len(frame)))
    for position, rule in enumerate(fitted.cases):
        reached = labels[fitted.route(cells) == position]
        assert list(rule.counts) == np.bincount(reached, minlength=len(model.classes)).tolist()


@given(st.floats(1e-9, 1e9), st.floats(1e-12, 3), st.sampled_from([1, -1]))
def test_no_shorter_decimal_lies_between(start, width, sign):
    low, high = sorted([sign * start, sign * start * (1 + width)])
    found = shortest_between(low, high, near=(low + high) / 2)
    assert low <= found < high and float(spell(found)) == found
    digits = len(Decimal(spell(found)).normalize().as_tuple().digits)
    if digits > 1:
        assert float(Context(digits - 1, ROUND_CEILING).plus(Decimal(repr(low)))) >= high


def test_only_the_lower_of_two_neighbouring_floats_splits_them():
    assert shortest_between(0.1 + 0.2, np.nextafter(0.1 + 0.2, 1), near=0.3) == 0.1 + 0.2


@pytest.mark.parametrize(("n_classes", "signal"), [(2, 1), (2, 50), (4, 1)])
def test_fit_slope_finds_the_optimum_of_the_softened_likelihood(n_classes, signal):
    rng = np.random.default_rng(0)
    labels, weights = rng.integers(n_classes, size=300), rng.uniform(0.5, 2, 300)
    totals = signal * np.eye(n_classes)[labels] + rng.normal(size=(300, n_classes)) + 5
    if n_classes == 2:
        totals[:, 0] = 0
    sizes = np.array([weights[labels == label].sum() for label in labels])[:, None]
    own = np.eye(n_classes)[labels]
    targets = (own * (sizes + 1) + (1 - own) / (n_classes - 1)) / (sizes + 2)

    def loss(theta):
        scores = theta[0] * totals + np.r_[0, theta[1:]]
        return -weights @ (targets * log_softmax(scores, axis=1)).sum(axis=1)

    slope, intercepts = fit_slope(totals[:, 1:] if n_classes == 2 else totals, labels, weights)
    relative = intercepts if n_classes == 2 else intercepts[1:] - intercepts[0]
    np.testing.assert_allclose([slope, *relative], minimize(loss, np.zeros(n_classes)).x, atol=2e-3)


def test_equal_totals_get_no_slope():
    # The rounding error of their mean was once scaled up into a slope of about 1e16.
    labels = (np.arange(333) % 5 == 0).astype(int)
    slope, intercept = fit_slope(np.full((333, 1), 0.1), labels, np.linspace(0.5, 1.5, 333))
    assert (slope, intercept[0]) == (0, pytest.approx(np.log(1 / 4), abs=0.05))


def test_blanks_and_codes_are_worded_and_scored_apart_from_amounts():
    blank = Interval(AGE, True, low=1, high=0)
    rules = (Rule((blank,), (2, 3)), Rule((Interval(AGE, high=30),), (1, 1)))
    model = RuleList(rules=rules, default=(9, 1), classes=("good", "bad"))
    found = model.predict(pd.DataFrame({"age": [None, 30, -9]}, index=[7, 8, 9]))
    assert found.to_dict("index") == {
        7: {"prediction": "bad", "probability": 0.6, "reason": "age is missing"},
        8: {
            "prediction": "good",
            "probability": 0.5,
            "reason": 'age <= 30 (not missing, not code -9 "no record")',
        },
        9: {"prediction": "good", "probability": 0.1, "reason": "no rule applies"},
    }


def test_a_scorecards_reason_lists_the_points_that_the_row_gets():
    age = replace(AGE, blanks=False, special=())
    terms = (RuleTerm((Interval(age, low=30),), (2,)), LinearTerm(age, 10, (-0.1,)))
    card = Scorecard(terms=terms, intercept=(0,), classes=(0, 1))
    reasons = card.predict(pd.DataFrame({"age": [40, None, 0]}))["reason"].tolist()
    assert reasons == ["age > 30 [+2]; age [-4]", "age [-1]", "no term gives points"]
    assert card.predict(pd.DataFrame({"age": []})).shape == (0, 3)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame({"other": [1]}), "lack the column 'age'"),
        (pd.DataFrame([[1, 2]], columns=["age", "age"]), "repeat the column 'age'"),
        (pd.DataFrame({"age": ["old"]}), "holds 'old'"),
    ],
)
def test_rows_that_do_not_fit_are_refused_by_name(frame, cause):
    with pytest.raises(ModelError, match=cause):
        Cells.from_frame(frame, [AGE])


def test_the_package_needs_only_numpy_and_pandas():
    imported = set()
    for path in Path(glassgap.readable.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                imported.add("." * node.level + node.module)
    outside = {name.split(".")[0] for name in imported} - sys.stdlib_module_names
    assert outside == {"numpy", "pandas"}

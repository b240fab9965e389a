import ast
import subprocess
import sys
from decimal import ROUND_CEILING, Context, Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import glassgap.readable
from glassgap.readable import (
    Cells,
    Column,
    Interval,
    ModelError,
    Rule,
    RuleList,
    to_json,
)
from glassgap.readable.conditions import all_hold, merge
from glassgap.readable.decimals import shortest_between, spell
from tests.readable.examples import APPLICANTS, TABLE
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
def test_counts_are_those_of_the_rows_that_reach_each_rule(case):
    model, frame = case
    cells = Cells.from_frame(frame, model.columns)
    labels = np.random.default_rng(0).integers(len(model.classes), size=len(frame))
    fitted = model.counted(cells, labels, np.ones(len(frame)))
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


def test_blanks_and_codes_are_worded_and_scored_apart_from_amounts():
    blank = Interval(AGE, True, low=1, high=0)
    rules = (Rule((blank,), (2, 3)), Rule((Interval(AGE, high=30),), (1, 1)))
    model = RuleList(rules=rules, default=(9, 1), classes=("good", "bad"))
    found = model.predict(pd.DataFrame({"age": [None, 30, -9]}, index=[7, 8, 9]))
    assert found.drop(columns="points").to_dict("index") == {
        7: {"prediction": "bad", "probability": 0.6, "reason": "age is missing"},
        8: {
            "prediction": "good",
            "probability": 0.5,
            "reason": 'age <= 30 (not code -9 "no record")',
        },
        9: {"prediction": "good", "probability": 0.1, "reason": "no rule applies"},
    }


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


def test_the_served_files_need_only_what_mlflow_brings():
    imported = set()
    for path in Path(glassgap.readable.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level != 1:
                imported.add("." * node.level + node.module)
    outside = {name.split(".")[0] for name in imported} - sys.stdlib_module_names
    assert outside - {"narwhals"} <= {"numpy", "pandas", "pyarrow", "pydantic", "mlflow"}


def test_loading_and_scoring_import_no_library_for_exports_or_other_frames():
    script = f"""
import sys, pandas
from glassgap.readable import from_json
from_json({to_json(TABLE)!r}).predict(pandas.DataFrame({APPLICANTS.head(1).to_dict()}))
print([name for name in sys.modules if name in ("sqlglot", "narwhals") or ".exports" in name])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"

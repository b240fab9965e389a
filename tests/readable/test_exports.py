import sqlite3
import subprocess
import sys

import duckdb
import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from glassgap.readable import (
    Categories,
    Column,
    Interval,
    Leaf,
    LinearTerm,
    ModelError,
    RuleTerm,
    Scorecard,
    Split,
    Tree,
    from_json,
    to_json,
    to_python,
    to_sql,
)
from tests.readable.strategies import (
    EDGES,
    assert_same_answers,
    models_and_rows,
    probes,
    run_duckdb,
    run_python,
    run_sqlite,
)

AMOUNT, KIND = Column("amount"), Column("kind", "category")
databases = pytest.mark.parametrize("run", [run_sqlite, run_duckdb])


def stump(condition):
    return Tree(root=Split(condition, Leaf((1, 3)), Leaf((4, 1))), classes=("no", "yes"))


def assert_exports_agree(model, frame):
    expected = model.predict(frame)
    assert_same_answers(run_python(to_python(model), frame), expected)
    assert_same_answers(run_sqlite(to_sql(model), frame), expected)
    assert_same_answers(run_duckdb(to_sql(model), frame), expected)
    return expected["prediction"].tolist()


@pytest.mark.parametrize("kind", ["tree", "rule_list", "scorecard"])
def test_exports_and_json_answer_as_the_model_does(kind):
    @given(models_and_rows([kind]))
    def check(case):
        model, frame = case
        assert_exports_agree(model, frame)
        reopened = from_json(to_json(model))
        assert str(reopened) == str(model)
        pd.testing.assert_frame_equal(reopened.predict(frame), model.predict(frame))

    check()


@pytest.mark.parametrize("threshold", [*EDGES, 5e-324, -1.7e308, 2.0**53 + 2])
def test_a_threshold_is_exact_to_the_last_bit(threshold):
    condition = Interval(AMOUNT, high=threshold)
    assert_exports_agree(stump(condition), probes([AMOUNT], [condition], rows=8))


def test_numbers_held_as_text_are_read_with_their_blanks():
    frame = pd.DataFrame({"amount": ["10", " 2.5 ", "-1e3", "", " ", "N/A", "?", None]})
    model = stump(Interval(AMOUNT, high=3))
    assert assert_exports_agree(model, frame) == ["no", "yes", "yes"] + ["no"] * 5


@pytest.mark.parametrize(
    ("level", "cells"),
    [
        ("3", [3, 30]),
        ("3", [3.0, 3.5, np.nan]),
        ("3", pd.array([3, 4, None], dtype="Int64")),
        ("2.5", [2.5, 2.0]),
        ("True", [True, False]),
        ("3", pd.Categorical([" 3", "3.5", None])),
        ("True", ["TRUE", "FALSE"]),
        ("3", ["3.00", "3."]),
        ("2024-02-29", pd.to_datetime(["2024-02-29", "2024-03-01"])),
    ],
)
def test_a_level_is_recognised_however_it_is_typed_or_spelt(level, cells):
    model = stump(Categories(KIND, levels=frozenset({level})))
    found = assert_exports_agree(model, pd.DataFrame({"kind": cells}))
    assert found == ["yes"] + ["no"] * (len(cells) - 1)


def test_duckdb_may_load_yes_and_no_as_booleans(tmp_path):
    (tmp_path / "rows.csv").write_text("kind\nYes\nNo\n")
    frame = duckdb.read_csv(tmp_path / "rows.csv", dtype=["BOOLEAN"], header=True).df()
    query = to_sql(stump(Categories(KIND, levels=frozenset({"Yes"}))))
    assert run_duckdb(query, frame)["prediction"].tolist() == ["yes", "no"]


@pytest.mark.parametrize("column", [AMOUNT, KIND])
def test_a_stored_nan_is_missing_in_duckdb(column):
    blank = Interval(column, True, 1, 0) if column is AMOUNT else Categories(column, True)
    table = f"WITH data AS (SELECT 'NaN'::DOUBLE AS {column.name}) "
    assert duckdb.sql(table + to_sql(stump(blank))).fetchall() == [("yes", 0.75)]


@pytest.mark.parametrize("points", [(1.0,), (1.0, -1.0, 0.0), tuple(range(-13, 13))])
def test_huge_scores_do_not_overflow(points):
    classes = tuple(range(max(len(points), 2)))
    card = Scorecard(terms=(LinearTerm(AMOUNT, 0, points),), intercept=points, classes=classes)
    assert_exports_agree(card, pd.DataFrame({"amount": [-1e12, 0.5, 1e12]}))


def test_classes_that_tie_on_paper_go_to_the_first():
    term = RuleTerm((Interval(AMOUNT),), (0.0, 0.2, 0.0))
    card = Scorecard(terms=(term,), intercept=(32.3, 32.1, 0.0), classes=("a", "b", "c"))
    assert 32.3 < 32.1 + 0.2
    assert assert_exports_agree(card, pd.DataFrame({"amount": [1.0]})) == ["a"]


@databases
def test_sql_fails_on_a_table_that_lacks_a_column(run):
    with pytest.raises((pd.errors.DatabaseError, sqlite3.Error, duckdb.Error), match="amount"):
        run(to_sql(stump(Interval(AMOUNT, high=3))), pd.DataFrame({"other": [1.0]}))


@pytest.mark.parametrize(("name", "cause"), [("Amount", "ignores case"), ("a\0b", "NUL")])
def test_names_that_sql_cannot_hold_are_refused(name, cause):
    terms = (LinearTerm(AMOUNT, 0, (1,)), LinearTerm(Column(name), 0, (1,)))
    with pytest.raises(ModelError, match=cause):
        to_sql(Scorecard(terms=terms, intercept=(0,), classes=(0, 1)))


@pytest.mark.parametrize("cell", ["twelve", float("inf")])
def test_python_refuses_the_cells_that_the_model_refuses(cell):
    model, frame = stump(Interval(AMOUNT, high=3)), pd.DataFrame({"amount": [cell]})
    with pytest.raises(ModelError) as refused:
        model.predict(frame)
    with pytest.raises(ValueError, match="amount") as exported:
        run_python(to_python(model), frame)
    assert str(exported.value) == str(refused.value)


def test_python_runs_without_any_installed_package():
    source = to_python(stump(Interval(AMOUNT, high=3))) + "print(predict({'amount': '2'}))"
    done = subprocess.run([sys.executable, "-IS", "-c", source], capture_output=True, text=True)
    assert done.stdout == "{'prediction': 'yes', 'probability': 0.75}\n"

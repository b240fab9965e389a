import sqlite3
import subprocess
import sys
from dataclasses import dataclass, replace

import duckdb
import numpy as np
import pandas as pd
import pytest
import sqlglot
from click.testing import CliRunner
from hypothesis import given, settings

from glassgap.cli._show import show
from glassgap.readable import (
    Categories,
    Column,
    Interval,
    LinearTerm,
    ModelError,
    RuleTerm,
    Scorecard,
    Tree,
    from_json,
    to_json,
    to_pmml,
    to_python,
    to_sql,
)
from glassgap.readable.schema import Schema
from tests.readable.examples import APPLICANTS, READABLE, TABLE, UNREADABLE, echo
from tests.readable.strategies import (
    EDGES,
    KINDS,
    OUTPUTS,
    assert_same_answers,
    models,
    models_and_rows,
    probes,
    run_duckdb,
    run_python,
    run_sqlite,
    stump,
)

AMOUNT, KIND = Column("amount"), Column("kind", "category")
databases = pytest.mark.parametrize(
    ("run", "dialect"),
    [(run_sqlite, None), (run_duckdb, None), (run_sqlite, "sqlite"), (run_duckdb, "duckdb")],
)


def assert_exports_agree(model, frame):
    expected, query = model.predict(frame), to_sql(model)
    assert_same_answers(run_python(to_python(model), frame), expected)
    assert_same_answers(run_sqlite(query, frame), expected)
    assert_same_answers(run_duckdb(query, frame), expected)
    return expected["prediction"].tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_exports_and_json_answer_as_the_model_does(kind):
    @settings(max_examples=settings().max_examples // 3)
    @given(models_and_rows([kind]))
    def check(case):
        model, frame = case
        assert_exports_agree(model, frame)
        reopened = from_json(to_json(model))
        assert str(reopened) == str(model)
        pd.testing.assert_frame_equal(reopened.predict(frame), model.predict(frame))

    check()


@pytest.mark.parametrize("dialect", ["tsql", "bigquery", "snowflake", "spark", "databricks"])
def test_other_dialects_parse_as_one_query_that_keeps_users_text(dialect):
    @settings(max_examples=4)
    @given(models())
    def check(model):
        (query,) = sqlglot.parse(to_sql(model, dialect, ids=["loan's id"]), read=dialect)
        assert query.named_selects == ["loan's id", *OUTPUTS]
        read = {column.name for column in query.find_all(sqlglot.exp.Column) if column.table}
        assert read == {"loan's id", *(column.name for column in model.columns)}

    check()


@databases
def test_ids_come_first_and_unchanged(run, dialect):
    frame = APPLICANTS.assign(total=[f"00{i}" for i in range(len(APPLICANTS))])
    found = run(to_sql(TABLE, dialect, ids=["total", "age"]), frame)
    pd.testing.assert_frame_equal(found.iloc[:, :2], frame[["total", "age"]])
    assert_same_answers(found.iloc[:, 2:], TABLE.predict(frame))


@pytest.mark.parametrize("threshold", [*EDGES[-3:], 5e-324, -1.7e308, 2.0**53 + 2])
def test_a_threshold_is_exact_to_the_last_bit(threshold):
    condition = Interval(AMOUNT, high=threshold)
    frame = probes([AMOUNT], [condition], rows=8)
    assert_same_answers(
        run_sqlite(to_sql(stump(condition)), frame), stump(condition).predict(frame)
    )


@pytest.mark.parametrize(("schema", "cells", "numbers"), READABLE)
def test_cells_are_read_by_the_schema(schema, cells, numbers):
    model, frame = echo(schema), pd.DataFrame({"amount": cells})
    assert model.predict(frame)["points"].tolist() == numbers
    assert_exports_agree(model, frame)


@pytest.mark.parametrize(("schema", "cell"), UNREADABLE)
def test_sql_fails_on_a_cell_that_it_cannot_read(schema, cell):
    # SQLite's own cast would make each of these 0, or its leading digits.
    query = to_sql(echo(schema))
    for run in (run_sqlite, run_duckdb):
        with pytest.raises((sqlite3.Error, duckdb.Error), match=r"amount|convert"):
            run(query, pd.DataFrame({"amount": [cell]}))


def test_the_header_says_what_sql_cannot_read():
    header = to_sql(echo(Schema(duration="hours"))).partition("SELECT")[0]
    assert '"amount" takes numbers of hours, and cannot read a duration' in header


@pytest.mark.parametrize("schema", [Schema(float32=True), Schema()])
def test_widened_single_precision_stays_on_its_side_of_a_threshold(schema):
    column = replace(AMOUNT, schema=schema)
    frame = pd.DataFrame({"amount": np.float32([0.5, 0.6, 0.7]).astype(float)})
    assert assert_exports_agree(stump(Interval(column, high=0.6)), frame) == ["yes", "yes", "no"]


@pytest.mark.parametrize(
    ("level", "cells"),
    [
        ("3", [3, 30]),
        ("3", [3.0, 3.5, np.nan]),
        ("3", pd.array([3, 4, None], dtype="Int64")),
        ("2.5", [2.5, 2.0]),
        ("007", [7, 8]),
        ("True", [True, False]),
        ("True", [1, 0]),
        ("3", pd.Categorical([" 3", "3.5", None])),
        ("True", ["TRUE", "FALSE"]),
        ("Nurse", ["NURSE ", "clerk"]),
        ("2024-02-29", pd.to_datetime(["2024-02-29", "2024-03-01"])),
    ],
)
def test_a_level_is_recognised_however_it_is_typed_or_spelt(level, cells):
    column = replace(KIND, schema=Schema(), levels=(level,))
    model = stump(Categories(column, levels=frozenset({level})))
    found = assert_exports_agree(model, pd.DataFrame({"kind": cells}))
    assert found == ["yes"] + ["no"] * (len(cells) - 1)


def test_duckdb_may_load_yes_and_no_as_booleans(tmp_path):
    (tmp_path / "rows.csv").write_text("kind\nYes\nNo\n")
    frame = duckdb.read_csv(tmp_path / "rows.csv", dtype=["BOOLEAN"], header=True).df()
    query = to_sql(stump(Categories(KIND, levels=frozenset({"Yes"}))))
    assert run_duckdb(query, frame)["prediction"].tolist() == ["yes", "no"]


@pytest.mark.parametrize("blank", [Interval(AMOUNT).blank, Categories(KIND).blank])
def test_a_stored_nan_is_missing_in_duckdb(blank):
    table = f"WITH data AS (SELECT 'NaN'::DOUBLE AS {blank.column.name}) "
    assert duckdb.sql(table + to_sql(stump(blank))).fetchall()[0][:2] == ("yes", 0.75)


@pytest.mark.parametrize("points", [(1.0,), (1.0, -1.0, 0.0), tuple(range(-6, 6))])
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
def test_sql_fails_on_a_table_that_lacks_a_column(run, dialect):
    with pytest.raises((sqlite3.Error, duckdb.Error), match="amount"):
        run(to_sql(stump(Interval(AMOUNT, high=3)), dialect), pd.DataFrame({"other": [1.0]}))


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("Amount", {}, "ignores case"),
        ("a\0b", {}, "NUL"),
        ("other", {"ids": "Reason"}, "ids and outputs"),
        ("other", {"dialect": "mysql"}, "should be one of sqlite, duckdb, postgres"),
    ],
)
def test_what_sql_cannot_hold_is_refused(name, options, cause):
    terms = (LinearTerm(AMOUNT, 0, (1,)), LinearTerm(Column(name), 0, (1,)))
    with pytest.raises(ModelError, match=cause):
        to_sql(Scorecard(terms=terms, intercept=(0,), classes=(0, 1)), **options)


@pytest.mark.parametrize("write", [to_json, to_python, to_sql, to_pmml])
def test_a_new_shape_is_not_exported_as_its_parent(write):
    @dataclass(frozen=True, kw_only=True)
    class Forest(Tree):
        pass

    with pytest.raises(ModelError, match="A Forest cannot be saved or exported"):
        write(Forest(root=stump(Interval(AMOUNT, high=3)).root, classes=(0, 1)))


@pytest.mark.parametrize("cell", ["twelve", float("inf")])
def test_python_refuses_the_cells_that_the_model_refuses(cell):
    model, frame = stump(Interval(AMOUNT, high=3)), pd.DataFrame({"amount": [cell]})
    with pytest.raises(ModelError) as refused:
        model.predict(frame)
    with pytest.raises(ValueError, match="amount") as exported:
        run_python(to_python(model), frame)
    assert str(exported.value) == str(refused.value)


def test_python_runs_without_any_package_however_it_was_saved(tmp_path):
    price = Column("cena w Łodzi", schema=Schema(",", "€"))
    call = r"print(predict({'cena w \u0141odzi': '1.200,50 \u20ac'})['prediction'])"
    script = tmp_path / "export.py"
    script.write_text(to_python(stump(Interval(price, low=1200))) + call, encoding="cp1252")
    assert subprocess.check_output([sys.executable, "-IS", script], text=True) == "yes\n"


def test_show_writes_each_format_in_utf8(tmp_path):
    model = from_json(to_json(replace(TABLE, target="Łódź")))
    (path := tmp_path / "model.json").write_text(to_json(model))

    def run(*options):
        return CliRunner(charset="cp1252").invoke(show, [str(path), *options])

    assert run().stdout_bytes.decode() == f"{model}\n"
    for form, write in (("json", to_json), ("python", to_python), ("pmml", to_pmml)):
        assert run("--format", form).stdout_bytes.decode().strip() == write(model).strip()
    query = run("--format", "sql", "--dialect", "PostgreSQL", "--id", "a, b").stdout_bytes.decode()
    assert query.strip() == to_sql(model, "postgres", ["a", "b"])
    assert "--id needs --format sql" in run("--id", "a").stderr

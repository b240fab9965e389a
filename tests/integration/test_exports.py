"""Exports run by a real PostgreSQL, and by pypmml, an independent evaluator that needs Java."""

from contextlib import closing

import pandas as pd
import psycopg2
import pytest
from hypothesis import given, settings
from psycopg2.extras import execute_values
from psycopg2.sql import SQL, Identifier
from py4j.protocol import Py4JJavaError
from pypmml import Model as Evaluator
from pypmml import PMMLContext

from glassgap.readable import Categories, Column, to_pmml, to_sql
from tests.readable.examples import APPLICANTS, READABLE, TABLE, UNREADABLE, echo
from tests.readable.strategies import KINDS, OUTPUTS, assert_same_answers, models_and_rows, stump

TYPES = {"f": "double precision", "i": "bigint", "b": "boolean"}
few = settings(max_examples=15)


def records(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


@pytest.fixture(scope="module")
def run_postgres(postgres):
    def run(query, frame, **types):
        types = {name: TYPES.get(frame[name].dtype.kind, "text") for name in frame} | types
        columns = SQL(", ").join(Identifier(name) + SQL(f" {kind}") for name, kind in types.items())
        with connection.cursor() as cursor:
            try:
                cursor.execute(SQL("CREATE TABLE data ({})").format(columns))
                rows = [tuple(row.values()) for row in records(frame)]
                execute_values(cursor, "INSERT INTO data VALUES %s", rows)
                cursor.execute(query)
                return pd.DataFrame(cursor.fetchall(), columns=[c.name for c in cursor.description])
            finally:
                connection.rollback()

    with closing(psycopg2.connect(postgres.replace("+psycopg2", ""))) as connection:
        yield run


@pytest.fixture(scope="module")
def run_pmml():
    def run(model, frame):
        evaluator = Evaluator.fromString(to_pmml(model))
        return pd.DataFrame([dict(evaluator.predict(row)) for row in records(frame)])

    yield run
    PMMLContext.shutdown()


@pytest.mark.parametrize("kind", KINDS)
def test_postgres_answers_as_the_model_does(run_postgres, kind):
    @few
    @given(models_and_rows([kind]))
    def check(case):
        model, frame = case
        assert_same_answers(run_postgres(to_sql(model, "postgres"), frame), model.predict(frame))

    check()


@pytest.mark.parametrize("stored_as", ["numeric", "real", "varchar(20)"])
def test_postgres_carries_ids_and_reads_any_type(run_postgres, stored_as):
    frame = APPLICANTS.assign(Loan=list("abcd"), debt=[0.45, None, 0.35, 0.5])
    frame["owner"] = frame["owner"].astype(bool)
    found = run_postgres(to_sql(TABLE, "postgres", "Loan"), frame, debt=stored_as)
    assert found.pop("Loan").tolist() == list("abcd")
    assert_same_answers(found, TABLE.predict(frame))


def test_postgres_may_hold_yes_and_no_as_booleans(run_postgres):
    model = stump(Categories(Column("kind", "category"), levels=frozenset({"Yes"})))
    found = run_postgres(to_sql(model, "postgres"), pd.DataFrame({"kind": [True, False]}))
    assert found["prediction"].tolist() == ["yes", "no"]


@pytest.mark.parametrize(("schema", "cells", "numbers"), READABLE)
def test_postgres_reads_cells_by_the_schema(run_postgres, schema, cells, numbers):
    found = run_postgres(to_sql(echo(schema), "postgres"), pd.DataFrame({"amount": cells}))
    assert found["points"].tolist() == numbers


@pytest.mark.parametrize(("schema", "cell"), UNREADABLE)
def test_postgres_fails_on_a_cell_that_it_cannot_read(run_postgres, schema, cell):
    with pytest.raises(psycopg2.DataError):
        run_postgres(to_sql(echo(schema), "postgres"), pd.DataFrame({"amount": [cell]}))


@pytest.mark.parametrize("kind", KINDS)
def test_pmml_answers_as_the_model_does(run_pmml, kind):
    @few
    @given(models_and_rows([kind]))
    def check(case):
        model, frame = case[0], case[1].head(25)
        # An answer gives way to a column or a target of the same name.
        found = run_pmml(model, frame).rename(columns={"prediction_": "prediction"})
        assert_same_answers(found[OUTPUTS], model.predict(frame))

    check()


@pytest.mark.parametrize("table", [TABLE, TABLE.scaled(600, 50, 20)], ids=["plain", "scaled"])
def test_a_pmml_scorecard_has_reason_codes_of_its_own(run_pmml, table):
    found = run_pmml(table, APPLICANTS)
    assert_same_answers(found[OUTPUTS], table.predict(APPLICANTS))
    codes = found[[f"reason_code_{rank}" for rank in (1, 2, 3, 4)]]
    assert codes.iloc[0].tolist() == ["Debt ratio", "R12 Recent arrears", "job", "Age"]
    assert codes.iloc[1, :2].tolist() == ["Debt ratio", "owner"]
    assert codes.iloc[2].isna().all()


@pytest.mark.parametrize(("schema", "cells", "numbers"), READABLE)
def test_pmml_reads_cells_by_the_schema(run_pmml, schema, cells, numbers):
    model, frame = echo(schema, flag=cells == [True, False]), pd.DataFrame({"amount": cells})
    if cells == [1.234, 7.5]:  # A text field cannot tell this from a thousand, so it refuses.
        with pytest.raises(Py4JJavaError, match=r"Unreadable number: 1\.234"):
            run_pmml(model, frame)
    else:
        assert run_pmml(model, frame)["points"].tolist() == numbers


@pytest.mark.parametrize(("schema", "cell"), [case for case in UNREADABLE if case[0]])
def test_pmml_fails_on_a_cell_that_it_cannot_read(run_pmml, schema, cell):
    with pytest.raises(Py4JJavaError, match="Unreadable number"):
        run_pmml(echo(schema), pd.DataFrame({"amount": [cell]}))

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassgap.readable import Cells, Column, ModelError
from glassgap.readable.parsing import read_levels, read_numbers
from glassgap.readable.schema import Schema, parse_number, read_level, read_number

POINT, COMMA, DOLLARS = Schema("."), Schema(","), Schema(".", "$")
PERCENT, HOURS = Schema(".", "%", 2.0), Schema(duration="hours")


@pytest.mark.parametrize(
    ("cell", "schema", "expected"),
    [
        ("7.500", COMMA, 7500),
        ("7.500", POINT, 7.5),
        ("7.5", COMMA, 7.5),
        ("1\u202f234,5", POINT, 1234.5),
        ("12,34,567.5", POINT, 1234567.5),
        ("($7,730.50)", DOLLARS, -7730.5),
        ("$-5", DOLLARS, -5),
        ("7,5 €", Schema(), 7.5),
        ("72 KG", Schema(unit="kg"), 72),
        ("1 year", Schema(unit="years"), 1),
        ("57%", PERCENT, 0.57),
        (0.57, PERCENT, 0.57),
        ("1 days 01:30:00", HOURS, 25.5),
        ("-1 days +23:00:00", HOURS, -1),
        ("P0DT1H30M0S", HOURS, 1.5),
        (datetime.time(1, 30), HOURS, 1.5),
        (np.timedelta64(5400 * 10**9, "ns"), HOURS, 1.5),
        (Decimal("0.1"), POINT, 0.1),
        (np.float32(0.6), POINT, 0.6),
        (float(np.float32(0.6)), POINT, 0.6),
        (1000000.125, POINT, 1000000.125),
        (1000000.125, Schema(float32=True), 1000000.1),
        (np.float32(0.6), Schema(widened=True), float(np.float32(0.6))),
        (" Some", Schema(words=(("some", -7.0),)), -7),
        ("#DIV/0!", POINT, np.nan),
        (-999, Schema(missing=("-999",)), np.nan),
        ("other", Schema(rare_words=True), np.nan),
        (np.float32(0.6), None, float(np.float32(0.6))),
    ],
)
def test_a_cell_is_read_alike_alone_and_in_a_frame(cell, schema, expected):
    np.testing.assert_equal(read_number(cell, schema), expected)
    cells = Cells.from_frame(pd.DataFrame({"x": [cell]}), [Column("x", schema=schema)])
    np.testing.assert_equal(cells["x"][0], expected)


@pytest.mark.parametrize(
    ("cell", "schema"),
    [
        ("1,234", Schema()),
        ("5 €", DOLLARS),
        ("160 lb", Schema(unit="kg")),
        ("58%", POINT),
        (58, PERCENT),
        ("1e999", POINT),
        ("$5", None),
        (datetime.timedelta(1), POINT),
        ("5 €", Schema(unit="$", rare_words=True)),
    ],
)
def test_a_cell_that_could_be_misread_is_refused(cell, schema):
    with pytest.raises(ValueError):
        read_number(cell, schema)
    with pytest.raises(ModelError, match="'x' should hold"):
        Cells.from_frame(pd.DataFrame({"x": [cell]}), [Column("x", schema=schema)])


def test_one_column_proves_a_changed_format_for_another_but_not_a_known_one():
    frame = pd.DataFrame({"a": ["7.500"], "b": ["2.5"]})
    changed = [Column("a", schema=COMMA), Column("b", schema=COMMA)]
    as_trained = [Column("a", schema=COMMA), Column("b", schema=POINT)]
    assert [Cells.from_frame(frame, c)["a"][0] for c in (changed, as_trained)] == [7.5, 7500]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [("NURSE", "nurse"), ("AA", "AA"), ("aA", "aA"), (7, "007"), (1, "True"), (b"nurse", "nurse")],
)
def test_levels_match_where_that_leaves_no_doubt(cell, expected):
    assert read_level(cell, Schema(), ["007", "AA", "Aa", "True", "nurse"]) == expected


@pytest.mark.parametrize("schema", [POINT, COMMA, DOLLARS, PERCENT, Schema(), Schema(",", "kg")])
def test_whole_columns_are_read_as_their_cells_are(schema):
    generator = np.random.default_rng(0)
    pieces = [*"0123456789" * 2, "000", "250", *".,.,-+ $%e()", "kg", " kg", "NA", "true", ".0"]
    texts = ["".join(generator.choice(pieces, generator.integers(1, 6))) for _ in range(1500)]
    cells = pd.Series(texts)

    def alone(text):
        try:
            return parse_number(text, schema, schema.decimal)
        except ValueError:
            return np.inf

    values, stray = read_numbers(cells, schema, schema.decimal)
    expected = np.array([alone(text) for text in texts])
    np.testing.assert_array_equal(np.where(np.isinf(expected), np.nan, expected), values)
    assert stray[np.isinf(expected)].all()
    assert 100 < np.isfinite(expected).sum() < 1400
    positions, levels = read_levels(cells, schema, ["5", "KG"])
    found = [None if np.isnan(position) else levels[int(position)] for position in positions]
    assert found == [read_level(text, schema, ["5", "KG"]) for text in texts]


@given(st.lists(st.floats(width=32, min_value=-(2.0**100), max_value=2.0**100), min_size=1))
def test_a_float32_is_the_decimal_that_numpy_prints(numbers):
    narrow = np.float32(numbers)
    values = read_numbers(pd.Series(narrow), POINT)[0]
    assert values.tolist() == [float(str(number)) for number in narrow]

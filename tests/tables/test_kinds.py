from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

from glassgap import PointsTableClassifier
from glassgap.errors import InputError
from glassgap.readable import to_json
from glassgap.tables.inference import infer_cells
from tests.tables.tables import fitted, loaded, loans, prepared, profile_of

ROWS = 200
LOANS = loans(ROWS)
WHOLE = np.arange(ROWS) % 40


def among_numbers(*words):
    return LOANS.assign(x=[*words, *WHOLE[len(words) :].astype(str)])


@pytest.mark.parametrize(
    ("cells", "values", "note"),
    [
        ([f"{n} kg" for n in WHOLE], WHOLE, "in kg"),
        ([f"{n},5cm" for n in WHOLE], WHOLE + 0.5, "decimal commas; in cm"),
        ([f"USD {n}" for n in WHOLE], WHOLE, "in USD"),
        ([f"{n} %" for n in WHOLE], WHOLE / 100, "58% is 0.58"),
        ([f"00:{n:02}:30" for n in WHOLE], WHOLE * 60 + 30, "in seconds"),
        (pd.to_timedelta(WHOLE, unit="h"), WHOLE, "in hours"),
        (pd.to_timedelta(WHOLE, unit="D").astype(str), WHOLE, "in days"),
        ([Decimal(int(n)) / 10 for n in WHOLE], WHOLE / 10, ""),
        (np.float32(WHOLE / 10), WHOLE / 10, ""),
        (np.float32(WHOLE / 10).astype(float), np.float32(WHOLE / 10), ""),
        ([str(n) if n % 2 else float(n) for n in WHOLE], WHOLE, ""),
    ],
)
def test_amounts_are_used_whatever_they_are_written_with(cells, values, note):
    table = prepared(LOANS.assign(x=cells))
    assert table.features.x.tolist() == values.tolist()
    assert note in profile_of(table, "x").note


@pytest.mark.parametrize(
    "levels",
    [["36 months", "60 months"], ["1:10", "1:20"], ["12A", "13A", "14B"], ["10-19", "20-29"]],
)
def test_a_few_steps_stay_categories(levels):
    assert set(prepared(LOANS.assign(x=np.resize(levels, ROWS))).features.x) == set(levels)


@pytest.mark.parametrize("mark", ["\\N", "#NULL!", "#DIV/0!", "#VALUE!", "NULL", "NA", "?", "n.k."])
def test_the_marks_of_other_programs_are_blanks(tmp_path, mark):
    frame = LOANS.assign(city=LOANS.city.replace("NA", "Oslo"), kids=WHOLE % 4).astype(object)
    frame.iloc[:12, [0, 2, 4]] = frame.iloc[20:22, 3] = None
    table = loaded(tmp_path, frame.to_csv(index=False, na_rep=mark), missing="N.K.")
    assert table.digest == prepared(frame).digest
    assert table.features.isna().sum().tolist() == [12, 0, 12, 12]
    assert len(table.labels) == ROWS - 2


def test_a_number_named_in_missing_is_a_blank():
    table = prepared(among_numbers("-999", "-999.0"), missing="-999")
    assert table.features.x.isna().sum() == 2


def test_a_word_that_recurs_among_numbers_is_a_named_code():
    table = prepared(among_numbers(*[">40"] * 15, *["Some"] * 10, "some"))
    codes = {name: code for code, name in table.columns[-1].special}
    assert table.features.x[[0, 15, 25, 30]].tolist() == [codes[">40"], *[codes["Some"]] * 2, 30]
    assert "'>40' is a named code, in 15 rows" in profile_of(table, "x").note


def test_a_rare_word_is_a_blank_and_is_stored_nowhere():
    table = prepared(among_numbers(*["ask Dr Rare"] * 3))
    assert table.features.x.isna().sum() == 3
    assert "rare to name" in profile_of(table, "x").note
    assert "dr rare" not in repr((table.columns, table.profile, table.resolved)).lower()


@pytest.mark.parametrize("words", [["about 5"], ["5 lb"] * 12, ["inf"] * 12])
def test_other_words_among_numbers_are_refused(words):
    with pytest.raises(InputError, match=f"{words[0]!r} on row 1"):
        prepared(among_numbers(*words))
    assert prepared(among_numbers(*words), keep="x").columns[-1].kind == "category"


def test_an_odd_spelling_is_its_level_in_training_as_in_scoring():
    table = prepared(LOANS.assign(x=["NURSE ", *np.resize(["nurse", "aa", "AA"], ROWS - 1)]))
    assert set(table.features.x) == {"nurse", "aa", "AA"}


def test_ordered_categories_keep_their_order_but_a_model_names_no_rare_level():
    order = ["low", "secret", "medium", "high"]
    grades = np.where(LOANS.default == "yes", "high", np.resize(["low", "medium"], ROWS)).tolist()
    table = prepared(LOANS.assign(x=pd.Categorical(["secret", *grades[1:]], order, ordered=True)))
    assert table.columns[-1].order == tuple(order)
    assert "secret" not in to_json(fitted(table))


@pytest.mark.parametrize("names", [[0, 1, 2, 3], pd.MultiIndex.from_product([["a", "b"], [1, 2]])])
def test_integers_and_tuples_work_as_names(names):
    frame = LOANS.assign(age=WHOLE, income=LOANS.income + 9000 * (LOANS.default == "yes"))
    frame = frame.set_axis(names, axis="columns")
    table = prepared(frame, target=names[3], group=names[0])
    assert table.groups.tolist() == WHOLE.tolist()
    model = fitted(table)
    assert model.columns
    assert (model.predict(frame).probability == model.probabilities(table.rows().cells)[:, 1]).all()


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.astype(object),
        lambda frame: frame.assign(income=frame.income.map(lambda x: Decimal(str(x)))),
        lambda frame: frame.assign(
            income=frame.income.astype(str).where(frame.income.notna(), " ")
        ),
        lambda frame: frame.assign(city=frame.city.str.encode("utf-8")),
        pl.from_pandas,
    ],
    ids=["objects", "decimals", "text", "bytes", "polars"],
)
def test_estimators_read_a_frame_as_compare_does(convert):
    frame = LOANS.assign(income=LOANS.income.where(WHOLE > 0))
    given, expected = convert(frame.drop(columns="default")), prepared(frame).rows().cells
    cells = infer_cells(given)
    np.testing.assert_array_equal(cells.values, expected.values)
    assert cells.levels == expected.levels
    model = PointsTableClassifier().fit(given, frame.income > 3000).model_
    assert [(column.name, column.kind) for column in model.columns] == [("income", "number")]

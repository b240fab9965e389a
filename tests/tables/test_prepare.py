import json

import numpy as np
import pandas as pd
import pytest

from glassgap.errors import InputError
from glassgap.settings import Settings
from glassgap.tables.prepare import prepare
from glassgap.tables.profile import format_profile, profile_json
from tests.tables.tables import loaded, loans, prepared, profile_of

ROWS = 300
LOANS = loans(ROWS)
BAD = (LOANS.default == "yes").to_numpy()
NOISE = np.random.default_rng(1).normal(size=ROWS)
SHUFFLED = np.random.default_rng(2).permutation(ROWS)
DAYS = pd.Timestamp("2020-01-01") + pd.to_timedelta(SHUFFLED, unit="D")


@pytest.mark.parametrize("pair", [("good", "bad"), (1, 2), (2, 0), (True, False), ("+1", "-1")])
def test_labels_stay_as_written_and_their_names_change_nothing(tmp_path, pair):
    frame = LOANS.assign(default=[pair[int(bad)] for bad in BAD])
    for table in (prepared(frame), loaded(tmp_path, frame.to_csv(index=False))):
        assert repr(table.classes) == repr(pair)
        assert table.labels.tolist() == BAD.tolist()
        assert (table.positive, table.profile.positive) == (1, pair[1])


@pytest.mark.parametrize(
    ("pair", "asked", "label_one", "expected"),
    [
        ((1, 2), None, True, 1),
        ((2, 0), None, True, 2),
        ((1, 0), "1.0", False, 1),
        ((True, False), "true", False, True),
        (("no", "yes"), "no", True, "no"),
    ],
)
def test_positive_class(pair, asked, label_one, expected):
    frame = LOANS.assign(default=np.where(BAD, pair[1], pair[0]))
    table = prepare(frame, "t", Settings(target="default", positive=asked), label_one=label_one)
    assert table.classes[table.positive] == expected


@pytest.mark.parametrize(
    ("target", "message"),
    [
        (["a"] * 200 + ["b"] * 95 + ["c"] * 2 + [None] * 3, "'c' has 2 rows.*Dropped 3 rows"),
        (["a"] * ROWS, "only one class, 'a'"),
        (NOISE, "looks continuous"),
        ([f"c{i}" for i in range(ROWS)], "300 different values"),
        (["yes", "no", "Yes"] * 100, "both 'yes' and 'Yes' .first on row 3"),
    ],
)
def test_unusable_targets_are_refused(target, message):
    with pytest.raises(InputError, match=message):
        prepared(LOANS.assign(default=target))


def test_blank_targets_are_dropped_and_the_frame_is_left_alone():
    frame = LOANS.assign(default=["?", None, *BAD[2:].astype(int)]).set_axis([7] * ROWS)
    before = frame.copy()
    table = prepared(frame)
    pd.testing.assert_frame_equal(frame, before)
    assert table.features.age.tolist() == LOANS.age[2:].tolist()
    assert table.profile.notices == ("Dropped 2 rows with a blank target.",)


@pytest.mark.parametrize(
    ("name", "values", "kind", "reason"),
    [
        ("customer", [f"C-{i}" for i in SHUFFLED], "category", "identifier"),
        ("customer", SHUFFLED + 1000, "number", "identifier"),
        ("PatientID", SHUFFLED // 3 * 17, "number", "identifier"),
        ("Account Number", SHUFFLED * 17, "number", "identifier"),
        ("card", [f"4{i:017}" for i in SHUFFLED], "category", "identifier"),
        ("hours", 80, "number", "constant"),
        ("nothing", None, "category", "empty"),
        ("said", [f"called back after {i} days" for i in SHUFFLED], "text", "free text"),
        ("opened", DAYS, "date", "date"),
        ("opened", DAYS.strftime("%d %b %Y"), "date", "date"),
        ("open_date", DAYS.strftime("%Y%m%d"), "number", "date"),
    ],
)
def test_columns_left_out_are_named_and_can_be_kept(name, values, kind, reason):
    frame = LOANS.assign(**{name: values})
    table = prepared(frame)
    column = profile_of(table, name)
    assert (column.kind, column.used, reason in column.note) == (kind, False, True)
    assert list(table.features) == ["age", "income", "city"]
    assert name in prepared(frame, keep=(name,)).features


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("salary", SHUFFLED * 170, "number"),
        ("paid", SHUFFLED * 170, "number"),
        ("number of calls", SHUFFLED // 2, "number"),
        ("store_id", SHUFFLED % 7, "number"),
        ("flagged", np.where(NOISE > 0, "x", None), "category"),
        ("children", np.resize(["0", "1", "2", "3+"], ROWS), "category"),
        ("branch", np.resize(["007", "120"], ROWS), "category"),
        ("grade", pd.Categorical(SHUFFLED % 3), "category"),
        ("amount", [" N/A", "?", *NOISE[2:].astype(str)], "number"),
    ],
)
def test_ordinary_columns_are_used(name, values, kind):
    column = profile_of(prepared(LOANS.assign(**{name: values})), name)
    assert (column.kind, column.used, column.suspect) == (kind, True, False)


def test_a_lone_counting_column_is_an_amount():
    frame = pd.DataFrame({"x": range(100), "default": np.arange(100) < 30})
    assert list(prepared(frame).features) == ["x"]


@pytest.mark.parametrize(
    "values",
    [
        NOISE + 9 * BAD,
        np.where(BAD, NOISE, 9 * np.sign(NOISE) + NOISE),
        np.where(BAD, np.nan, NOISE),
        np.where(BAD ^ (SHUFFLED < 5), "closed", "open"),
    ],
    ids=["threshold", "interval", "blanks", "category"],
)
def test_a_leak_stays_in_and_is_suspect_until_ruled_on(values):
    frame = LOANS.assign(x=values)
    found = [prepared(frame, **ruling) for ruling in ({}, {"keep": ("x",)}, {"drop": ("x",)})]
    accounts = [profile_of(table, "x") for table in found]
    assert [(c.used, c.suspect) for c in accounts] == [(True, True), (True, False), (False, False)]
    assert "possible leak" in accounts[0].note


@pytest.mark.parametrize(("rows", "positives"), [(16, 8), (100, 8), (2000, 20)])
def test_noise_is_no_leak_however_many_values_it_has(rows, positives):
    generator = np.random.default_rng(rows)
    frame = pd.DataFrame(generator.normal(size=(rows, 20))).assign(
        name=generator.integers(0, 3 * rows, rows).astype(str).astype(object) + "x",
        default=np.arange(rows) < positives,
    )
    assert not any("leak" in c.note for c in prepared(frame, keep=("name",)).profile.columns)


def test_options_name_columns_with_commas_and_colons():
    coded = np.where(SHUFFLED < 30, -9, SHUFFLED % 50)
    frame = LOANS.assign(**{"a,b": coded, "MDVP:Jitter(%)": coded, "c,d": NOISE})
    special = ("-9=no record,a,b:-8", "MDVP:Jitter(%):-9=ratio 1:2,77777")
    table = prepared(frame, drop=("city,c,d, INCOME",), special=special)
    assert {column.name: column.special for column in table.columns} == {
        "age": (),
        "a,b": ((-9, "no record"), (-8, "")),
        "MDVP:Jitter(%)": ((-9, "ratio 1:2"),),
    }
    assert "77777" in table.profile.notices[0]
    assert "-9 may be a code" in profile_of(prepared(frame), "a,b").note


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": None}, "--target"),
        ({"positive": "maybe"}, "Choose 'no' or 'yes'"),
        ({"target": "city", "positive": "Oslo"}, "not a class"),
        ({"drop": ("incme",)}, "Did you mean 'income'"),
        ({"drop": ("age",), "keep": ("age",)}, "--drop and --keep both name 'age'"),
        ({"group": "default"}, "--target and --group"),
        ({"drop": ("age,income,city",)}, "No column is left"),
        ({"special": ("unknown",)}, "cannot read 'unknown'"),
        ({"special": ("city:-9",)}, "holds categories"),
        ({"time": "city"}, "--time needs numbers"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        prepared(LOANS, **options)


def test_groups_are_numbered_by_first_appearance_and_are_no_feature():
    frame = LOANS.assign(person=np.resize(["b", "a", "b", "c"], ROWS))
    table = prepared(frame, group="person")
    assert table.groups[:5].tolist() == [0, 1, 0, 2, 0]
    assert "person" not in table.features
    with pytest.raises(InputError, match="'person' is empty on row 2"):
        prepared(frame.replace("a", ""), group="person")


@pytest.mark.parametrize(
    "layout", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%y", "%d-%b-%Y", "%Y%m%d"]
)
def test_time_orders_the_rows(layout):
    times = prepared(LOANS.assign(day=DAYS.strftime(layout)), time="day").times
    assert times.argsort().argsort().tolist() == SHUFFLED.tolist()


def test_dates_whose_order_is_in_doubt_are_refused():
    frame = LOANS.assign(day=np.resize(["01/02/2024", "02/01/2024"], ROWS))
    with pytest.raises(InputError, match="whether the day or the month"):
        prepared(frame, time="day")


def test_the_account_lists_every_column_and_keeps_names_harmless():
    account = prepared(LOANS.rename(columns={"age": "a\n\x1b[2Jge"})).profile
    lines = format_profile(account).splitlines()
    assert lines[0] == "300 rows; 3 of 4 columns used; positive class: yes"
    assert lines[3].split() == ["a\\n\\x1b[2Jge", "number", "0", "yes"]
    whole = json.loads(profile_json(account))
    assert (whole["rows"], whole["positive"], len(whole["columns"])) == (300, "yes", 4)
    city = {"name": "city", "kind": "category", "missing": 0, "used": True, "note": ""}
    assert whole["columns"][2] == city


def test_the_brief_account_of_a_wide_table_keeps_every_note():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 120))).add_prefix("x")
    wide = prepared(LOANS.join(noise).assign(constant=1)).profile
    brief, whole = format_profile(wide, brief=True), format_profile(wide)
    noted = [column.name for column in wide.columns if column.note]
    assert "constant" in noted and "x7 " in whole and "x7 " not in brief
    assert [line.split()[0] for line in brief.splitlines()[3 : 3 + len(noted)]] == noted
    assert f"and {len(wide.columns) - len(noted)} without a note" in brief
    narrow = prepared(LOANS).profile
    assert format_profile(narrow, brief=True) == format_profile(narrow)

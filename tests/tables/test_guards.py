import numpy as np
import pandas as pd
import pytest

from glassgap.tables.guards.copies import find_copies
from tests.tables.tables import loans, prepared, profile_of

ROWS = 600
LOANS = loans(ROWS)
BAD = (LOANS.default == "yes").to_numpy()
RANDOM = np.random.default_rng(3)
THRICE, OFTEN = (RANDOM.permutation(ROWS) % count for count in (200, 30))


def profile(name, values, **options):
    return profile_of(prepared(LOANS.assign(**{name: values}), **options), name)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("contact", [f"person{i}@corp.example" for i in THRICE]),
        ("contact", [f"person{i}@corp.example" for i in OFTEN]),
        ("contact", [f"+44 20 7946 {i:04}" for i in OFTEN]),
        ("who", [f"Name{i} Surname" for i in THRICE]),
        ("Last Name", [f"Surname{i}" for i in OFTEN]),
        ("bank account", [f"A{i}" for i in THRICE]),
        ("customer_no", THRICE * 31 + 1000),
    ],
)
def test_what_picks_out_people_is_left_out_though_it_recurs(name, values):
    column = profile(name, values)
    assert (column.used, "--group" in column.note) == (False, True)
    assert str(values[0]) not in column.note


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("postcode", [f"AB{i}" for i in THRICE]),
        ("dealer_id", THRICE % 50),
        ("seller", [f"S{i % 50}" for i in THRICE]),
        ("customer_segment", [f"S{i}" for i in OFTEN]),
        ("Glycemic Index", RANDOM.integers(20, 400, ROWS)),
        ("platelet_number", RANDOM.choice(np.arange(150_000, 450_000), ROWS, replace=False)),
        ("spend_to_date", RANDOM.integers(21_000, 59_000, ROWS)),
        ("days_since_due_date", RANDOM.integers(0, 400, ROWS)),
    ],
)
def test_places_businesses_and_measures_stay(name, values):
    assert profile(name, values).used


@pytest.mark.parametrize("codes", [[-9, -8, -7], [-99], [997, 998, 999], [-1, 9999], [77, 88, 99]])
def test_every_likely_code_is_pointed_out(codes):
    values = np.where(THRICE < 40, np.resize(codes, ROWS), OFTEN)
    assert profile("x", values).note.startswith(f"{', '.join(map(str, codes))} may be")


@pytest.mark.parametrize("values", [OFTEN - 15, OFTEN % 7 - 3, THRICE % 100, OFTEN * 1000 + 20_000])
def test_ordinary_numbers_get_no_hint_of_codes(values):
    assert profile("x", values).note == ""


@pytest.mark.parametrize("name", ["zip", "home"])
def test_whole_numbers_that_look_like_postcodes_are_pointed_out(name):
    assert "kind: category" in profile(name, 10_001 + 2_903 * OFTEN).note


@pytest.mark.parametrize(("share", "suspect"), [(0.0, True), (0.003, True), (0.2, False)])
def test_a_column_filled_in_almost_only_for_one_class_is_a_possible_leak(share, suspect):
    filled = np.random.default_rng(0).random(ROWS) < np.where(BAD, 0.5, share)
    assert profile("fee", LOANS.income.where(filled)).suspect == suspect


def test_a_protected_attribute_is_pointed_out_with_how_to_leave_it_out():
    assert "--drop" in profile("Sex", np.resize(["f", "m"], ROWS)).note
    assert profile("Essex", np.resize(["f", "m"], ROWS)).note == ""


def coarse(seed, rows=2500):
    """Related columns of few values, whose rows often repeat by chance."""
    generator = np.random.default_rng(seed)
    hidden = generator.normal(size=(rows, 1))
    values = (hidden + generator.normal(size=(rows, 5))) * [0.4, 0.4, 0.6, 1, 3]
    return pd.DataFrame(values.round() + 0.0), (hidden[:, 0] > generator.logistic(size=rows)) * 1


@pytest.mark.parametrize("seed", range(3))
def test_rows_that_repeat_by_chance_are_no_copies_but_copied_ones_are(seed):
    features, labels = coarse(seed)
    assert features.duplicated().mean() > 0.4
    assert find_copies(features, labels) is None
    every = np.arange(len(labels))
    for rows in (np.tile(every, 3), np.random.default_rng(seed).choice(every, 2 * len(every))):
        found = find_copies(features.iloc[rows], labels[rows])
        assert found.max() + 1 == len(features.iloc[rows].drop_duplicates())


def test_copies_are_grouped_and_join_the_users_groups():
    frame = pd.concat([LOANS, LOANS.head(100)]).assign(row=range(700), shop=np.arange(700) // 2)
    table = prepared(frame, drop="shop")
    assert table.grouped_by == "copies"
    assert table.groups.tolist() == [*range(600), *range(100)]
    assert "100 rows are copies" in table.profile.notices[0]
    table = prepared(frame, group="shop")
    assert table.grouped_by == "groups"
    assert table.groups.tolist() == [i // 2 for i in (*range(600), *range(100))]

from dataclasses import replace

import numpy as np
import pytest

from glassgap.errors import InputError
from glassgap.readable import Column
from tests.tables.tables import command, loaded, loans, prepared

LOANS = loans(120).assign(
    zip=np.resize([10001, 60614], 120),
    owner=np.resize(["no", "partly", "yes", "no"], 120),
    debt=[f"{i % 90}%" for i in range(120)],
)
FILE = """
format_version: 1
columns:
  AGE: {label: Age in years, direction: up, required: true, bins: [50, 65], blank: neutral}
  income: {special: {-9: no record}, reason: "R12 Low income"}
  city: {use: false}
  zip: {kind: category}
  owner: {order: [no, Partly, yes], direction: down}
  debt: {bins: [30%, 0.5]}
"""


def test_what_is_stated_reaches_the_columns(tmp_path):
    (tmp_path / "columns.yaml").write_text(FILE)
    table = prepared(LOANS, columns=tmp_path / "columns.yaml")
    assert [replace(column, schema=None) for column in table.columns] == [
        Column(
            "age",
            label="Age in years",
            direction="up",
            required=True,
            bins=(50, 65),
            neutral_blank=True,
        ),
        Column("income", special=((-9, "no record"),), reason="R12 Low income"),
        Column("zip", "category"),
        Column("owner", "category", order=("no", "partly", "yes"), direction="down"),
        Column("debt", bins=(0.3, 0.5)),
    ]


def test_a_file_and_a_mapping_that_say_the_same_resolve_alike(tmp_path):
    (tmp_path / "c.yaml").write_text("columns:\n  zip:\n  Age: {bins: [50]}\n  city: {use: no}")
    given = [tmp_path / "c.yaml", {"city": {"use": False}, "age": {"bins": [50]}}, {"age": {}}]
    file, mapping, other = (prepared(LOANS, columns=each).resolved for each in given)
    assert file == mapping != other


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("agee: {}", "Did you mean 'age'"),
        ("age: {directon: up}", "no field 'directon'"),
        ("age: {direction: higher}", "`direction` cannot be 'higher'"),
        ("age: up", "an entry is a mapping"),
        ("age: {bins: [65, 50]}", "numbers that rise"),
        ("age: {bins: [old]}", "`bins` should hold"),
        ("debt: {bins: [30]}", "58% or 0.58"),
        ("age: {use: false, required: true}", "both name 'age'"),
        ("age: {}, age: {}", "'age' is given twice"),
        ("default: {use: false}", "--target and"),
        ("city: {direction: up}", "categories with an `order`"),
        ("city: {bins: [1]}", "is for numbers"),
        ("city: {kind: number}", "should hold finite numbers"),
        ("owner: {order: [no, yes]}", "`order` lacks 'partly'"),
        ("owner: {order: [no, no]}", "twice"),
        ("age: [", "Cannot read the columns file"),
        ("}\nformat_version: 2\n#", "format_version 2"),
        ("}\nage: {", "A columns file holds"),
    ],
)
def test_mistakes_are_refused_with_their_place(tmp_path, columns, message):
    (tmp_path / "c.yaml").write_text(f"columns: {{{columns}}}")
    with pytest.raises(InputError, match=message):
        prepared(LOANS, columns=tmp_path / "c.yaml")


def test_a_direction_needs_two_classes():
    with pytest.raises(InputError, match="needs two classes"):
        prepared(LOANS, target="owner", columns={"age": {"direction": "up"}})


def test_inspect_writes_a_file_that_changes_nothing_and_names_no_level(tmp_path):
    frame = LOANS.assign(id=range(120)).rename(columns={"age": 'a: "b"\n#c', "zip": "no"})
    before = loaded(tmp_path, frame.to_csv(index=False))
    path = tmp_path / "columns.yaml"
    arguments = ["inspect", tmp_path / "loans.csv", "--target", "default", "--write-columns", path]
    command(*arguments)
    assert prepared(frame, columns=path).digest == before.digest
    assert "Rome" not in path.read_text(encoding="utf-8")
    assert "exists already" in command(*arguments, status=2).stderr

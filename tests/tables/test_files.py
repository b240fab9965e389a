import csv
import gzip
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassgap.errors import InputError
from glassgap.readable import Column
from glassgap.settings import Settings
from glassgap.tables import limits
from glassgap.tables.files import load_file
from glassgap.tables.formats.delimited import read_delimited
from glassgap.tables.formats.hints import Hints
from glassgap.tables.sheet import Sheet
from tests.tables.tables import loaded, loans, prepared, read_rows

CLEAN = loans().to_csv(index=False, lineterminator="\n")
LINES = CLEAN.splitlines(keepends=True)


def with_line(number, line):
    return "".join([*LINES[: number - 1], line + "\n", *LINES[number - 1 :]])


def with_income(spell, **options):
    return loans().assign(income=loans().income.map(spell)).to_csv(index=False, **options)


SAME = {
    "clean": CLEAN,
    "tabs": loans().to_csv(index=False, sep="\t"),
    "bars": loans().to_csv(index=False, sep="|"),
    "decimal commas": loans().to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": loans().to_csv(index=False, decimal=","),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.encode("cp1252"),
    "CR": CLEAN.replace("\n", "\r"),
    "CRLF": CLEAN.replace("\n", "\r\n").rstrip(),
    "title": "Loans, 2024\nTarget,default\n\n" + CLEAN,
    "two headers": "X1,X2,X3,Y\n" + CLEAN,
    "blank rows": with_line(5, "\n  \n,,,\n,") + ",,,\n\n",
    "spaces": loans().to_csv(index=False, sep=";", quoting=csv.QUOTE_ALL).replace(";", " , "),
    "separator after each row": CLEAN.replace("\n", ",\n"),
    "separator after each record": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "thousands": with_income("{:,.2f}".format),
    "thousands points": with_income(
        lambda x: f"{x:,.2f}".translate(str.maketrans(",.", ".,")), sep=";"
    ),
    "accounts": with_income(lambda x: f"${x:,.2f}" if x > 0 else f"(${-x:,.2f})"),
    "minus sign": CLEAN.replace("-", "\N{MINUS SIGN}"),
}


@pytest.mark.parametrize("form", SAME)
def test_every_way_of_saving_gives_the_same_table(tmp_path, form):
    table = loaded(tmp_path, SAME[form])
    expected = loans().drop(columns="default").astype({"age": float})
    pd.testing.assert_frame_equal(table.features, expected)
    assert table.digest == prepared(loans()).digest


def test_other_formats_give_the_same_table_named_after_the_stem(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.b.XLSX", engine="openpyxl") as writer:
        pd.DataFrame({"About": ["Loans"]}).to_excel(writer, sheet_name="cover", index=False)
        loans().to_excel(writer, sheet_name="data", index=False, startrow=2, startcol=1)
    loans().set_axis(np.arange(60) ** 2).to_parquet(tmp_path / "a.b.parquet")
    (tmp_path / "a.b.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    tables = [load_file(path, Settings(target="default")) for path in tmp_path.iterdir()]
    assert [(t.name, t.digest) for t in tables] == [("a.b", prepared(loans()).digest)] * 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (LINES[0], "no rows"),
        ("|junk\n" + "".join(LINES[1:]), "no header: line 2"),
        ("".join(LINES[1:]).replace("yes", "default"), "no header: line 1"),
        (with_line(7, "30,Rome,no"), "Line 7 has 3 fields, but the header has 4"),
        (with_line(7, "30,1,5,Rome,no"), "Line 7 has 5 fields"),
        (with_line(7, '30,15,Rome,"no'), "Line 7 has a quote"),
        (with_line(3, '30,15,"Rome,no\n' + "30,15,Rome,no\n" * 10_000), "Line 3 has a quote"),
        (with_line(2, "years,EUR,,"), "Line 2 looks like a second header"),
        (
            with_line(7, '\n1,2,"a\nb",no\n30,about 5,Rome,no'),
            "'income' holds 'about 5' on line 10",
        ),
        (with_line(7, "30,inf,Rome,no"), "'inf' on line 7"),
        (with_line(7, '30,"1,5",Rome,no'), "'1,5' on line 7"),
        (CLEAN.replace("default", "defualt"), "Did you mean 'defualt'"),
        (CLEAN.replace("age", "city"), "More than one column is named 'city'"),
        (with_income(lambda x: f"{abs(x):,.0f}", sep="\t"), "line 3, whose mark could stand"),
        (b"\x00\x01\x02\x03\x00\x00\x07" * 50, "not text"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_broken_files_are_refused_with_cause_and_place(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, content)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv.gz"])
def test_a_file_of_another_format_is_named(tmp_path, name):
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        loaded(tmp_path, CLEAN, name)


@pytest.mark.parametrize(("separator", "expected"), [(",", 1250.0), (";", 1.25)])
def test_a_lone_comma_follows_the_custom_of_the_separator(tmp_path, separator, expected):
    (tmp_path / "a.csv").write_text(f'a{separator}b\n"1,250"{separator}x\n')
    assert read_rows(tmp_path / "a.csv", [Column("a")]).a.tolist() == [expected]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_lone_euro_sign_is_decoded(encoding):
    assert read_delimited("a,b,y\n1x,€5,yes\n".encode(encoding), Hints(["y"])).frame.b[0] == "€5"


def test_another_column_settles_a_doubtful_mark(tmp_path):
    (tmp_path / "a.csv").write_text("a;b\n1.250;0,5\n900;1,5\n")
    assert read_rows(tmp_path / "a.csv", [Column("a")]).a.tolist() == [1250, 900]


@pytest.mark.parametrize("what", limits.LIMITS)
def test_limits_are_refused(tmp_path, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, 1000 if what == "bytes" else 3)
    with pytest.raises(InputError, match=f"more than .* {what}"):
        loaded(tmp_path, gzip.compress(CLEAN.encode()), "a.csv.gz")


@given(
    st.lists(st.lists(st.text('ab,;"\n\té', max_size=4), min_size=2, max_size=2), max_size=6),
    st.sampled_from(",;\t"),
)
def test_reads_back_what_the_csv_module_wrote(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["x", "y"], *rows])
    frame = read_delimited(text.getvalue().encode(), Hints(["y"])).frame
    assert frame.fillna("").to_numpy().tolist() == [[c.strip() for c in row] for row in rows]


def test_categories_are_spelt_alike_from_every_format(tmp_path):
    columns = [Column(name, "category") for name in ("code", "flag", "grade", "day")]
    typed = pd.DataFrame({"code": ["007"], "flag": [True], "grade": [1.0]})
    typed["day"] = pd.Timestamp("2024-01-31")
    typed.to_excel(tmp_path / "a.xlsx", index=False)
    typed.to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.csv").write_text("day,code,flag,grade\n2024-01-31,007,TRUE,1.0")
    for path in tmp_path.iterdir():
        assert read_rows(path, columns).to_numpy().tolist() == [["007", "True", "1", "2024-01-31"]]


def test_rows_to_score_equal_the_training_rows(tmp_path):
    table = loaded(tmp_path, SAME["decimal commas"])
    pd.testing.assert_frame_equal(read_rows(tmp_path / "loans.csv", table.columns), table.features)
    assert read_rows(tmp_path / "loans.csv", []).shape == (60, 0)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a\n1\n?\n\n3\n", [1, np.nan, 3]),
        ('a\n1\n""\n', [1, np.nan]),
        ("a,b\n,\n", [np.nan]),
        ("a,b\n1,x\n,\n3,x\n,\n,\n", [1, np.nan, 3]),
        ("a,b\n", []),
    ],
)
def test_each_record_is_a_row_to_score(tmp_path, content, expected):
    (tmp_path / "a.csv").write_text(content)
    np.testing.assert_array_equal(read_rows(tmp_path / "a.csv", [Column("a")]).a, expected)


def test_rows_that_do_not_fit_the_model_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text("age,city\nold,Rome\n")
    with pytest.raises(InputError, match="'old' on line 2"):
        read_rows(tmp_path / "a.csv", [Column("age")])
    with pytest.raises(InputError, match="'income', which the table lacks"):
        read_rows(tmp_path / "a.csv", [Column("income")])


def test_reading_imports_nothing_heavy():
    code = "import sys, glassgap.tables.files; print({'sklearn', 'mlflow'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("space", [" ", "\t", "\u00a0", "\u3000"])
def test_one_padded_cell_among_clean_ones_is_trimmed(space):
    cells = pd.Series(["a", "b"] * 50 + [f"a{space}", space, "é"], dtype="str")
    tidy = Sheet.of(cells.to_frame("x")).frame["x"]
    assert tidy.fillna("blank").tolist() == ["a", "b"] * 50 + ["a", "blank", "é"]

import csv
import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlwt
from openpyxl.styles import PatternFill

from glassgap.errors import InputError
from glassgap.settings import Settings
from glassgap.tables.files import load_file
from glassgap.tables.profile import format_profile
from tests.tables.tables import loaded, loans, prepared, read_rows

LOANS = loans()
CLEAN = prepared(LOANS).digest


def load(path):
    return load_file(path, Settings(target="default"))


def workbook_of(frame):
    workbook = openpyxl.Workbook()
    for row in [list(frame), *frame.to_numpy().tolist()]:
        workbook.active.append(row)
    return workbook


@pytest.mark.parametrize(
    ("encoding", "levels"),
    [
        ("gbk", ["教师", "工人", "农民"]),
        ("cp1250", ["řidič", "úředník", "prodavač"]),
        ("cp1251", ["Москва", "Казань"]),
        ("cp932", ["会社員", "学生"]),
        ("cp1252", ["ingénieur", "ouvrière"]),
        ("cp1252", ["£1,200.50", "£730.00"]),
    ],
)
def test_text_in_a_code_page_gives_the_table_of_its_utf8_copy(tmp_path, encoding, levels):
    frame = LOANS.assign(city=np.resize(levels, len(LOANS)))
    table = loaded(tmp_path, frame.to_csv(index=False).encode(encoding))
    assert table.digest == prepared(frame).digest
    assert f"encoding: {table.profile.encoding}" in format_profile(table.profile)
    # One row is too little to detect from, so the encoding of training is used.
    (tmp_path / "one.csv").write_bytes(frame.head(1).to_csv(index=False).encode(encoding))
    assert read_rows(tmp_path / "one.csv", table.columns).city[0] == table.features.city[0]


def test_the_encoding_can_be_named(tmp_path):
    content = LOANS.to_csv(index=False).encode("cp850")
    assert loaded(tmp_path, content, encoding="cp850").digest == CLEAN
    for wrong in ("utf-8", "klingon"):
        with pytest.raises(InputError, match=f"cannot be read as {wrong}"):
            loaded(tmp_path, content, encoding=wrong)


@pytest.mark.parametrize("separator", [",", "\t", " "])
@pytest.mark.parametrize("row_names", [False, True])
def test_files_from_r_have_blanks_where_na_has_no_quotes(tmp_path, separator, row_names):
    frame = LOANS.assign(city=LOANS.city.where(LOANS.age > 30))
    text = frame.set_axis(map(str, frame.index * 7 + 1)).to_csv(
        sep=separator, quoting=csv.QUOTE_NONNUMERIC, index=row_names, index_label=False, na_rep="@"
    )
    table = loaded(tmp_path, text.replace('"@"', "NA"))
    assert table.digest == prepared(frame).digest
    assert "NA" in set(table.features.city)


def test_a_very_long_cell_is_read(tmp_path):
    frame = LOANS.assign(letter=["word, " * 30_000, *["none"] * 59])
    assert len(loaded(tmp_path, frame.to_csv(index=False)).features.letter[0]) == 179_999


@pytest.mark.parametrize("suffix", ["dta", "sav", "xpt"])
def test_statistics_packages_give_their_value_labels_as_levels(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    if suffix == "xpt":
        pyreadstat.write_xport(LOANS, path)
    else:
        codes, names = pd.factorize(LOANS.city)
        labels = {"city": dict(enumerate(names))}
        write = getattr(pyreadstat, f"write_{suffix}")
        write(LOANS.assign(city=codes), path, variable_value_labels=labels)
    assert load(path).digest == CLEAN


def test_stata_singles_are_the_decimals_that_were_typed(tmp_path):
    frame = LOANS.astype({"income": "float32"}).rename(columns={"default": "bad"})
    frame.to_stata(tmp_path / "a.dta", write_index=False, version=118)
    table = load_file(tmp_path / "a.dta", Settings(target="bad"))
    assert table.features.income.tolist() == LOANS.income.tolist()


def test_arff_and_xls(tmp_path):
    head = "% Loans\n@relation loans\n@attribute age numeric\n@attribute income real\n"
    head += "@attribute city string\n@attribute default {no,yes}\n@data\n"
    body = LOANS.to_csv(index=False, header=False, quotechar="'")
    assert loaded(tmp_path, head + body, "a.arff").digest == CLEAN
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("loans")
    for (i, j), cell in np.ndenumerate(np.array([list(LOANS), *LOANS.to_numpy()], dtype=object)):
        sheet.write(i, j, cell)
    workbook.save(tmp_path / "a.xls")
    assert load(tmp_path / "a.xls").digest == CLEAN


@pytest.mark.parametrize("suffix", ["dta", "sav", "sas7bdat", "xpt", "arff", "xls"])
def test_a_broken_file_of_any_format_is_named(tmp_path, suffix):
    with pytest.raises(InputError, match=f"Cannot read .*a.{suffix}"):
        loaded(tmp_path, LOANS.to_csv(), f"a.{suffix}")


def test_hidden_sheets_and_coloured_empty_cells_are_ignored(tmp_path):
    workbook = workbook_of(LOANS)
    workbook.active["XFD1000000"].fill = PatternFill("solid", fgColor="FFFF00")
    stale = workbook.create_sheet("last year", 0)
    stale.append(["age", "default"])
    stale.sheet_state, workbook.active = "hidden", 1
    workbook.save(tmp_path / "a.xlsx")
    assert load(tmp_path / "a.xlsx").digest == CLEAN


def test_a_stray_cell_far_away_is_refused_unread(tmp_path):
    workbook = workbook_of(LOANS)
    workbook.active["CA1048576"] = 1
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="row 1,048,576 and column CA"):
        load(tmp_path / "a.xlsx")


def test_times_in_a_workbook_are_the_durations_of_its_csv(tmp_path):
    frame = LOANS.assign(call=[datetime.time(0, minute, 5) for minute in range(60)])
    workbook_of(frame).save(tmp_path / "a.xlsx")
    assert load(tmp_path / "a.xlsx").digest == loaded(tmp_path, frame.to_csv(index=False)).digest


def test_parquet_that_expands_past_the_limit_is_refused(tmp_path):
    text = pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int8), ["x" * 60_000])
    table = pa.table({"text": text, "default": np.arange(20_000) % 2})
    pq.write_table(table, tmp_path / "a.parquet", store_schema=False, write_statistics=False)
    assert (tmp_path / "a.parquet").stat().st_size < 100_000
    with pytest.raises(InputError, match="1,000,000,000 bytes"):
        load(tmp_path / "a.parquet")

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glassgap.tables.spreadsheet import write_csv


def written(frame):
    text = io.StringIO(newline="")
    write_csv(frame, text)
    text.seek(0)
    return list(csv.reader(text))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "\r=1"])
def test_formulas_stay_text(text):
    assert written(pd.DataFrame({text: [text]})) == [["'" + text]] * 2


def test_numbers_labels_and_blanks_are_untouched(tmp_path):
    frame = pd.DataFrame({"a": [-1.5, np.nan], "b": ["-1", "+"], "c": [True, None], "d": "é;=1"})
    write_csv(frame, tmp_path / "a.csv")
    assert (
        tmp_path / "a.csv"
    ).read_bytes().decode() == 'a,b,c,d\n-1.5,-1,True,"é;=1"\n,+,,"é;=1"\n'


@given(st.lists(st.text('a,"\n é')), st.lists(st.floats(allow_nan=False)))
def test_values_survive_a_round_trip(texts, numbers):
    assert written(pd.DataFrame({"x": texts}))[1:] == [[text] for text in texts]
    assert [float(cell) for (cell,) in written(pd.DataFrame({"x": numbers}))[1:]] == numbers

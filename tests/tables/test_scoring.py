import csv
import io
import json

import numpy as np
import pandas as pd
import pytest

from glassgap.errors import InputError
from glassgap.readable import Column, to_json
from glassgap.settings import Settings
from glassgap.tables.demo import made_up_loans
from glassgap.tables.judging import load_test
from glassgap.tables.scoring import read_for
from tests.tables.tables import command, fitted, loaded, loans, prepared, read_rows

LOANS = made_up_loans(2500)
SETTINGS = Settings(target="default")


@pytest.fixture(scope="module")
def model():
    return fitted(prepared(LOANS))


def test_a_lone_row_is_read_in_the_format_of_training(tmp_path):
    frame = loans().assign(income=[f"{i + 1}.{i:03}" for i in range(60)], age=np.arange(60) / 4)
    table = loaded(tmp_path, frame.to_csv(index=False, sep=";", decimal=","))
    (tmp_path / "one.csv").write_text("income;age;city\n7.500;2;Oslo\n")
    (tmp_path / "other.csv").write_text("income,age,city\n7.500,2.5,Oslo\n")
    assert read_rows(tmp_path / "one.csv", table.columns).income[0] == 7500
    assert read_rows(tmp_path / "other.csv", table.columns).income[0] == 7.5


def test_a_model_of_format_1_reads_a_file_as_it_did(tmp_path):
    (tmp_path / "a.csv").write_text('"a";"b";"c"\n58%;1,5;NA\n7%;2;"NULL"\n')
    rows = read_rows(tmp_path / "a.csv", [Column("a"), Column("b"), Column("c", "category")])
    assert rows.to_numpy().tolist() == [[58, 1.5, "NA"], [7, 2, "NULL"]]


def test_predict_carries_ids_and_counts_unseen_and_blank_cells(tmp_path, model):
    (tmp_path / "model.json").write_text(to_json(model), encoding="utf-8")
    rows = LOANS.head(4).assign(debt_ratio=np.nan, purpose=["car", "car", "yacht", "education"])
    ids = {"loan_id": ["007", "1.50", "Łódź", "=1+1"]}
    rows.assign(purpose=rows.purpose.str.upper(), **ids).to_csv(tmp_path / "a.csv", index=False)
    result = command("predict", tmp_path / "model.json", tmp_path / "a.csv", "--id", "LOAN_ID,age")
    header, *answers = csv.reader(io.StringIO(result.stdout))
    assert header == ["loan_id", "age", "prediction", "probability", "reason", "points"]
    assert [answer[0] for answer in answers] == ["007", "1.50", "Łódź", "'=1+1"]
    assert [float(answer[3]) for answer in answers] == model.predict(rows).probability.tolist()
    assert "'purpose', of 4 cells: 1 unseen" in result.stderr
    assert "'debt_ratio', of 4 cells: 4 blank (none was in training)" in result.stderr


def test_rows_for_evaluation_have_labels_only_if_the_table_has(model):
    rows = LOANS.head(4).assign(default=["YES", None, "no", "no"], w=[2, 1, 0, 3])
    found = read_for(model, rows, Settings(weight="w", segment="region"))
    assert (found.labels.tolist(), found.weights.tolist(), len(found.cells)) == ([1, 0], [2, 3], 2)
    assert list(found.segments["region"]) == rows.region[[0, 3]].tolist()
    for unlabelled in (rows.drop(columns="default"), rows.assign(default=None)):
        assert read_for(model, unlabelled).labels is None
    with pytest.raises(InputError, match="'maybe' on row 1, which is none of the classes"):
        read_for(model, rows.assign(default="maybe"))


def test_a_test_table_is_read_as_the_first_was(tmp_path):
    whole = prepared(LOANS, positive="no")
    train = prepared(LOANS[:2000].assign(shop=np.arange(2000) // 9), positive="no", group="shop")
    later = LOANS[2000:].assign(purpose=LOANS.purpose.str.title())
    later.iloc[:, ::-1].to_csv(tmp_path / "later.csv", sep=";", decimal=",", index=False)
    test = load_test(tmp_path / "later.csv", train, Settings(target="default", group="shop"))
    pd.testing.assert_frame_equal(test.features, whole.features[2000:].reset_index(drop=True))
    assert test.rows().labels.tolist() == (later.default == "no").tolist()
    assert (test.groups, test.profile.notices) == (None, ())
    assert load_test(later.head(1), train, SETTINGS).labels.shape == (1,)
    with pytest.raises(InputError, match=r"In the --test table: .*'age'"):
        load_test(later.drop(columns="age"), train, SETTINGS)


def test_shared_rows_are_noticed_only_beyond_chance():
    notices = load_test(LOANS[1990:], prepared(LOANS[:2000]), SETTINGS).profile.notices
    assert notices[0].startswith("10 of the 510 test rows are also training rows")
    coarse = LOANS[["age", "housing", "purpose", "default"]]
    assert not load_test(coarse[2000:], prepared(coarse[:2000]), SETTINGS).profile.notices


def test_one_class_can_be_set_against_the_rest_and_inspect_shows_a_rare_one(tmp_path):
    frame = loans(90).assign(default=["lost", *np.resize(["paid", "late", "open"], 89)])
    table = loaded(tmp_path, frame.to_csv(index=False), positive="Late")
    assert table.model_classes == ("other than late", "late")
    assert table.rows().labels.tolist() == (frame.default == "late").tolist()
    assert load_test(frame, table, SETTINGS).labels.tolist() == table.labels.tolist()
    for target in (["--target", "default"], []):
        result = command("inspect", tmp_path / "loans.csv", "--json", *target)
        assert [column["name"] for column in json.loads(result.stdout)["columns"]] == list(frame)
        assert ("--positive" if target else "--target") in result.stderr
    refused = command("inspect", tmp_path / "loans.csv", "--target", "income", status=2)
    assert "city" in refused.stdout
    assert "looks continuous" in refused.stderr

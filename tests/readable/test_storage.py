import json
import math
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from glassgap.readable import Cells, ModelError, from_json, to_json, to_python, to_sql
from glassgap.readable.reference import Reference
from tests.readable.examples import APPLICANTS, TABLE
from tests.readable.strategies import assert_same_answers, run_python, run_sqlite

# Registered models hold these very texts, so they must stay readable as they are.
HEAD = """{"format_version": 1, "target": "loan", "classes": ["good", "bad"], "cutoff": 0.3,
 "columns": [{"name": "age", "kind": "number", "blanks": true, "special": [[-9.0, "no record"]]},
             {"name": "job", "kind": "category", "blanks": false, "special": []}],"""
YOUNG = '{"column": "age", "interval": [null, 30.5], "codes": [], "missing": true}'
NOT_CLERK = '{"column": "job", "missing": false, "levels": ["clerk"], "negated": true}'
TREE = f"""{HEAD} "kind": "tree", "root": {{"condition": {YOUNG}, "yes": {{"counts": [1, 3]}},
 "no": {{"condition": {NOT_CLERK}, "yes": {{"counts": [3, 2]}}, "no": {{"counts": [9, 1]}}}}}}}}"""
RULE_LIST = f"""{HEAD} "kind": "rule_list", "default": [4, 1],
 "rules": [{{"conditions": [{YOUNG}, {NOT_CLERK}], "counts": [1, 1]}}]}}"""
SCORECARD = f"""{HEAD} "kind": "scorecard", "intercept": [-1.0], "slope": 0.5,
 "terms": [{{"column": "age", "fill": 40.0, "points": [-0.1]}},
           {{"conditions": [{NOT_CLERK}], "points": [6.0], "counts": [5, 5]}}]}}"""
POINTS = to_json(replace(TABLE, blocks=TABLE.blocks[:1]).scaled(600, 50, 20))
RELEASED = Path(__file__).parents[1] / "released" / "v0_1_0"
ROWS = pd.DataFrame({"age": [None, -9, 50], "job": ["pilot", "pilot", "clerk"]})


@pytest.mark.parametrize(
    ("text", "predictions", "probabilities"),
    [
        (TREE, ["bad", "bad", "good"], [0.75, 0.4, 0.1]),
        (RULE_LIST, ["bad", "good", "good"], [0.5, 0.2, 0.2]),
        (SCORECARD, ["bad", "bad", "good"], [0.5, 0.5, 1 / (1 + math.exp(3.5))]),
    ],
    ids=["tree", "rule_list", "scorecard"],
)
def test_version_1_opens_with_the_same_predictions(text, predictions, probabilities):
    model = from_json(text)
    found = model.predict(ROWS)
    assert found["prediction"].tolist() == predictions
    assert found["probability"].tolist() == pytest.approx(probabilities)
    assert from_json(to_json(model)) == model


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 1', '"format_version": 3', "upgrade glassgap"),
        ('"format_version": 1', '"version": 1', "lacks 'format_version'"),
        ('"tree"', '"os.system"', "not a kind of model"),
        (
            "30.5",
            "\"__import__('os')\"",
            "root.condition.interval.1: Input should be a valid number",
        ),
        ("30.5", "NaN", "finite"),
        ("30.5", "9" * 400, "finite|valid number"),
        ("[null, 30.5]", "[20, 30.5]", "not one interval"),
        ("[1, 3]", "[0, 0]", "give no rate"),
        ("[1, 3]", "[1, 3, 5]", "should be 2, one a class"),
        ('"codes": []', '"codes": [7]', "does not declare"),
        ('"column": "job"', '"column": "pay"', "'pay' is not among its columns"),
        ('"name": "job"', '"name": "age"', "columns should be distinct"),
        ('"bad"', '"good"', "classes should be distinct"),
        ('"bad"', "NaN", "classes.1"),
        ('"bad"', '"\\ud800"', "Invalid JSON"),
        ("0.3,", "30,", "cutoff: Input should be less than or equal to 1"),
        ('"missing": true', '"mising": true', "root.condition.mising: Extra"),
    ],
)
def test_a_wrong_field_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(ModelError, match=cause):
        from_json(TREE.replace(old, new))


@pytest.mark.parametrize("text", ["", TREE[:-1], "[]", b"\x80\x04K.", "[" * 10**5], ids=range(5))
def test_what_is_not_a_model_is_refused(text):
    with pytest.raises(ModelError, match="Cannot read the model"):
        from_json(text)


def damaged(part):
    """Yield a copy with each value in turn replaced by one of another type."""
    yield from (None, True, -1, "x", [], {}, [[]])
    if isinstance(part, dict):
        yield from (part | {key: new} for key, old in part.items() for new in damaged(old))
    elif isinstance(part, list):
        for i, old in enumerate(part):
            yield from ([*part[:i], new, *part[i + 1 :]] for new in damaged(old))


@pytest.mark.parametrize("text", [TREE, RULE_LIST, SCORECARD, POINTS], ids=range(4))
def test_a_damaged_model_is_refused_or_still_works(text):
    for data in damaged(json.loads(text)):
        with suppress(ModelError):
            model = from_json(json.dumps(data))
            assert model.predict(ROWS.assign(debt=0.4))["probability"].between(0, 1).all()
            compile(to_python(model), "export", "exec")


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("entry", ["tree", "ripper", "scorecard", "logistic_surrogate"])
def test_a_released_model_gives_the_answers_that_it_gave(entry, n_classes):
    path = RELEASED / "models" / f"{entry}_{n_classes}_classes.json"
    rows = pd.read_csv(RELEASED / "applicants.csv", keep_default_na=False)
    expected = pd.read_csv(path.with_suffix(".csv"))
    model = from_json(path.read_bytes())
    found = model.predict(rows)
    assert found["prediction"].tolist() == expected["prediction"].tolist()
    np.testing.assert_allclose(found["probability"], expected["probability"], rtol=1e-12)
    pd.testing.assert_frame_equal(from_json(to_json(model)).predict(rows), found)
    assert_same_answers(run_python(to_python(model), rows), found)
    assert_same_answers(run_sqlite(to_sql(model), rows), found)


def test_version_1_counts_are_rows_and_its_failed_rules_are_reasons():
    assert "3 of 4 rows" in str(from_json(TREE))
    reasons = from_json(SCORECARD).predict(ROWS)["reason"].tolist()
    assert reasons == ['job is not "clerk"'] * 2 + ['job is "clerk"; age is above average']


def test_every_field_of_a_column_and_the_reference_are_kept_and_defaults_left_out():
    cells = Cells.from_frame(APPLICANTS, TABLE.columns)
    model = replace(TABLE, reference=Reference.of(TABLE, cells, np.ones(len(cells))))
    reopened = from_json(text := to_json(model))
    assert (reopened, reopened.reference) == (model, model.reference)
    assert json.loads(text)["columns"][-1] == {"name": "owner", "kind": "number", "flag": True}


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        ("0 bins 0 condition interval 1", 0.4, "'debt' overlap where 35% < Debt ratio <= 40%"),
        ("0 bins 0 condition interval 1", 0.3, "'debt' leave a gap where 30% < Debt ratio <= 35%"),
        ("0 bins 0 condition missing", True, "overlap where Debt ratio is missing"),
        ("1 bins 1 condition codes", [], 'gap where months is code -9 "no record"'),
        ("2 bins 0 condition levels", ["nurse", "sales"], 'overlap where job is "nurse"'),
        ("2 bins 1 condition levels", ["nurse", "sales"], 'gap where job is "nurse"'),
        ("3 bins 0 condition column", "owner", "A bin of 'age' tests another column, 'owner'"),
        ("3 bins 0 points", [1.5], "blocks.3.bins.0.points.0: Input should be a valid integer"),
        ("3 bins 0 points", [-1], "greater than or equal to 0"),
        ("3 bins 0 points", [1, 2], "should hold 1 for 2 classes"),
        ("3 column", "debt", "'debt' should have one block only"),
    ],
)
def test_an_inconsistent_edit_of_a_points_table_is_refused(place, value, cause):
    data = json.loads(to_json(TABLE))
    *path, last = (int(step) if step.isdigit() else step for step in place.split())
    part = data["blocks"]
    for step in path:
        part = part[step]
    part[last] = value
    with pytest.raises(ModelError, match=cause):
        from_json(json.dumps(data))


def test_a_scale_that_the_slope_contradicts_is_refused():
    with pytest.raises(ModelError, match="scale contradicts"):
        from_json(json.dumps(json.loads(POINTS) | {"slope": -0.1}))

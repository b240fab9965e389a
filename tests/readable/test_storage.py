import json
import math
from contextlib import suppress

import pandas as pd
import pytest

from glassgap.readable import ModelError, from_json, to_json, to_python, to_sql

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
    assert json.loads(to_json(model)) == json.loads(text)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format_version": 1', '"format_version": 2', "upgrade glassgap"),
        ('"format_version": 1', '"version": 1', "lacks 'format_version'"),
        ('"tree"', '"os.system"', "not a kind of model"),
        ("30.5", "\"__import__('os')\"", "should be int or float"),
        ("30.5", "NaN", "finite"),
        ("30.5", "9" * 400, "too large"),
        ("[null, 30.5]", "[20, 30.5]", "not one interval"),
        ("[1, 3]", "[0, 0]", "not counts"),
        ("[1, 3]", "[1, 3, 5]", "2 numbers"),
        ('"codes": []', '"codes": [7]', "does not declare"),
        ('"column": "job"', '"column": "pay"', "lacks 'pay'"),
        ('"name": "job"', '"name": "age"', "columns should be distinct"),
        ('"bad"', '"good"', "distinct classes"),
        ('"bad"', "NaN", "finite"),
        ('"bad"', '"\\ud800"', "surrogates"),
        ("0.3,", "30,", "should be a probability"),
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


@pytest.mark.parametrize("text", [TREE, RULE_LIST, SCORECARD], ids=range(3))
def test_a_damaged_model_is_refused_or_still_works(text):
    for data in damaged(json.loads(text)):
        with suppress(ModelError):
            model = from_json(json.dumps(data))
            assert model.predict(ROWS)["probability"].between(0, 1).all()
            assert to_sql(model).startswith("SELECT")
            compile(to_python(model), "export", "exec")

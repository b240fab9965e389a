"""One contract over every learner."""

import gc
import subprocess
import sys
import warnings
import weakref
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from glassgap import LookaheadTreeClassifier, ScorecardClassifier
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.rulefit import RuleFitClassifier
from glassgap.learners.cart import CartClassifier
from glassgap.learners.ripper import RipperClassifier
from glassgap.learners.trepan import TrepanClassifier
from glassgap.readable import Cells, Partition, Rule, RuleList, Scorecard, from_json, to_json
from tests.learners.every import READABLE, each
from tests.made_up import loans
from tests.support import environment


def fitted(learner, frame, **params):
    return clone(learner).set_params(**params).fit(frame.drop(columns="default"), frame["default"])


@each(READABLE)
def test_follows_scikit_learn_conventions(learner):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = check_estimator(learner, on_fail=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@each(READABLE)
@pytest.mark.parametrize("classes", [2, 3])
def test_learns_from_text_categories_and_blanks(learner, classes):
    model = fitted(learner, loans(500, classes=classes))
    fresh = loans(500, seed=1, classes=classes)
    guess = fresh["default"].value_counts(normalize=True).max()
    assert model.score(fresh.drop(columns="default"), fresh["default"]) > guess + 0.08
    stored = from_json(to_json(model.model_))
    assert list(stored.predict(fresh)["prediction"]) == list(model.predict(fresh.iloc[:, :-1]))


@each(READABLE)
@pytest.mark.parametrize("limit", [1, 3, 7])
def test_the_printed_model_keeps_to_the_size_limit(learner, limit):
    random = np.random.default_rng(limit)
    frame = pd.DataFrame(random.standard_normal((400, 12))).add_prefix("x")
    score = frame.sum(axis=1)
    frame["town"] = random.choice(
        [f"t{i}" for i in range(60)], 400, p=np.r_[[0.1] * 5, [1 / 110] * 55]
    )
    model = fitted(learner, frame.assign(default=score > 0), max_size=limit).model_
    lines = str(model).split("\n\n")[0].splitlines()
    if isinstance(model, Partition):
        assert sum("rows]" in x for x in lines) - isinstance(model, RuleList) == model.size
    elif isinstance(model, Scorecard):
        assert len(lines) - 1 == model.size
    assert model.size <= limit


@each(READABLE)
@pytest.mark.parametrize("sign", [1, -1])
def test_one_deciding_column_is_learnt_in_either_direction(learner, sign):
    x = np.repeat(np.r_[np.arange(4.0), np.arange(10.0, 16.0)], 12)
    frame = pd.DataFrame({"x": sign * x, "default": x < 5})
    model = fitted(learner, frame)
    assert model.score(frame[["x"]], frame["default"]) == 1


@each([learner for learner in READABLE if not isinstance(learner, TrepanClassifier)])
def test_says_so_when_only_a_blank_predicts(learner):
    random = np.random.default_rng(0)
    blank = random.random(300) < 0.3
    frame = pd.DataFrame({"income": np.where(blank, np.nan, random.random(300)), "default": blank})
    model = fitted(learner, frame)
    assert model.score(frame[["income"]], blank) == 1
    assert "missing" in str(model).split("\n\n")[0]
    assert not ("income is missing" in str(model) and "income is not missing" in str(model))


@each([CartClassifier(), LookaheadTreeClassifier(), RipperClassifier(), RuleFitClassifier()])
def test_rules_test_a_column_once_and_their_rates_match_their_rows(learner):
    random = np.random.default_rng(1)
    a = random.integers(0, 16, 600)
    frame = pd.DataFrame(
        {"a": a, "default": random.random(600) < 0.05 + 0.45 * (a > 5) + 0.45 * (a > 10)}
    )
    model = fitted(learner, frame).model_
    parts = model.cases if isinstance(model, Partition) else model.terms
    assert all(len(getattr(part, "conditions", ())) <= 1 for part in parts)
    if isinstance(model, Partition):
        observed = frame["default"].groupby(model.predict(frame)["reason"]).transform("mean")
        np.testing.assert_allclose(model.predict(frame)["probability"], observed)


@each(
    [
        CartClassifier(max_size=2),
        LookaheadTreeClassifier(max_size=2),
        ScorecardClassifier(max_size=1),
    ]
)
def test_thresholds_are_exact_and_short_on_tiny_values(learner):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(
        {"x": random.uniform(0.010, 0.015, 400), "tiny": random.random(400) * 1e-5}
    )
    frame.loc[:9, "x"] = 50  # Outliers, so that a linear term cannot do the job.
    model = fitted(learner, frame.assign(default=frame["x"] > 0.0129))
    assert " 0.0129" in str(model).splitlines()[0 if isinstance(model.model_, Partition) else 1]
    assert model.score(frame, frame["x"] > 0.0129) == 1


def test_trees_tell_apart_numbers_that_single_precision_cannot():
    X = 1e12 + np.arange(40.0)[:, None]
    assert CartClassifier().fit(X, np.arange(40) > 20).score(X, np.arange(40) > 20) == 1


@each(READABLE)
def test_one_class_gives_a_constant_model(learner):
    cells = Cells.from_frame(loans(50).drop(columns="default"))
    model = learner.learn(TrainingSet.of(cells, np.zeros(50, dtype=int), ("good", "bad")))
    assert model.n_conditions == 0
    assert model.probabilities(cells).tolist() == [[1, 0]] * 50


@each([ScorecardClassifier(), LookaheadTreeClassifier(), RipperClassifier(), CartClassifier()])
def test_a_path_of_sizes_passes_through_the_fitted_model(learner):
    frame = loans(400)
    labels = (frame.pop("default") == "bad").to_numpy().astype(int)
    train = TrainingSet.of(Cells.from_frame(frame), labels, ("good", "bad"))
    path = learner.learn_sizes(train, range(1, 11))
    assert all(model.size <= limit for limit, model in enumerate(path, start=1))
    assert path[6] == learner.learn(train)


def test_a_rule_that_no_row_reaches_is_dropped():
    frame = loans(200)
    labels = (frame["default"] == "bad").to_numpy().astype(int)
    rules = fitted(RipperClassifier(), frame).model_.rules
    doubled = RuleList(rules=(rules[0], Rule(rules[0].conditions)), classes=("bad", "good"))
    assert doubled.counted(Cells.from_frame(frame), labels, np.ones(200)).size == 1


def test_learners_need_no_mlflow():
    code = "import sys, glassgap; glassgap.ScorecardClassifier; sys.exit('mlflow' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env=environment()).returncode == 0


def test_ripper_finds_no_rule_in_silence(recwarn):
    X, y = np.repeat([[0], [1]], 30, axis=0), np.arange(60) == 0
    assert RipperClassifier(conditions="bins").fit(X, y).model_.size == 0
    assert not recwarn.list


@each(READABLE)
def test_a_training_set_is_freed_without_waiting_for_the_garbage_collector(learner):
    frame = loans(200)
    labels, classes = pd.factorize(frame.pop("default"))
    train = TrainingSet.of(Cells.from_frame(frame), labels, tuple(classes))
    learner.learn(replace(train))  # Compiling for the first time keeps its arguments for a while.
    gc.disable()
    try:
        learner.learn(train)
        rows, cells = weakref.ref(train.distinct), weakref.ref(train.distinct.cells)
        del train
        assert rows() is None
        assert cells() is None
    finally:
        gc.enable()

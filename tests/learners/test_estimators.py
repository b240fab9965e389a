"""What every readable estimator does with weights, targets, cut-offs and frames."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest
from sklearn.base import clone

from glassgap import (
    BRCGClassifier,
    LeagueOfExpertsClassifier,
    RuleLoEClassifier,
    ScorecardClassifier,
)
from glassgap.errors import InputError
from glassgap.learners import jit
from glassgap.learners.base import ReadableClassifier, counted
from glassgap.learners.ripper import RipperClassifier
from glassgap.readable import Cells, Leaf, ModelError, Tree, to_json, to_python, to_sql
from tests.learners.every import READABLE, each
from tests.made_up import loans

ALL = [*READABLE, BRCGClassifier(max_rounds=3), RuleLoEClassifier(n_restarts=1, n_iter=1)]
X = loans(240)
y = X.pop("default")


@each(ALL)
def test_the_scale_of_weights_changes_nothing(learner):
    def printed(weights):
        return str(clone(learner).fit(X, y, weights))

    uneven = np.random.default_rng(0).uniform(0.2, 3, len(y))
    assert printed(np.ones(len(y)) / len(y)) == printed(None)
    assert printed(uneven * 1e-4) == printed(uneven * 777)


@each(ALL)
def test_rows_are_counted_as_rows_whatever_they_weigh_and_however_they_repeat(learner):
    coarse = X[["job"]].assign(ratio=X["debt ratio"].round(1))
    model = clone(learner).fit(coarse, y, np.where(y == "bad", 3, 1)).model_
    fresh = model.evidence_on(Cells.from_frame(coarse, model.columns))
    assert [part.rows for part in model.evidence] == [part.rows for part in fresh]


@each(ALL)
def test_predictions_follow_the_models_cutoff(learner):
    fitted = clone(learner).fit(X, y)
    risks = fitted.predict_proba(X)[:, 1]
    for cutoff in (0.02, 0.98):
        fitted.model_ = replace(fitted.model_, cutoff=cutoff)
        assert list(fitted.predict(X)) == list(np.where(risks > cutoff, "good", "bad"))


@each([*ALL, LeagueOfExpertsClassifier()])
@pytest.mark.parametrize(
    "target", [np.linspace(0, 1, 200), np.arange(200), np.arange(200.0), np.arange(200) // 3]
)
def test_a_continuous_target_is_refused(learner, target):
    with pytest.raises(ValueError, match="continuous"):
        clone(learner).fit(np.arange(200.0)[:, None], target)


def test_many_numbered_classes_are_still_classes():
    labels = np.arange(260) % 26
    assert len(ScorecardClassifier(max_size=1).fit(labels[:, None], labels).classes_) == 26


@pytest.mark.parametrize("learner", [BRCGClassifier(), RipperClassifier()], ids=repr)
@pytest.mark.parametrize("cut", [31, 73, 150])
def test_rule_lists_find_a_cut_between_their_bins_edges(learner, cut):
    x = np.arange(200)[:, None]
    assert clone(learner).fit(x, x[:, 0] < cut).score(x, x[:, 0] < cut) == 1


@pytest.mark.parametrize("export", [to_json, to_python, to_sql])
def test_a_rule_set_with_partial_matches_is_not_exported_as_a_rule_list(export):
    model = RuleLoEClassifier(max_size=None, n_restarts=1).fit(X, y).model_
    with pytest.raises(ModelError):
        export(model)


def test_a_frame_gives_the_same_model_however_its_numbers_are_typed():
    expected = ScorecardClassifier().fit(X, y)
    typed = X.assign(
        age=X["age"].astype(object), **{"debt ratio": X["debt ratio"].astype(str).map(Decimal)}
    )
    frames = [typed, X.astype({"age": "Int64", "job": "category"})]
    frames.append(pytest.importorskip("polars").from_pandas(X))
    for frame in frames:
        fitted = ScorecardClassifier().fit(frame, y)
        assert str(fitted) == str(expected)
        np.testing.assert_array_equal(fitted.predict_proba(frame), expected.predict_proba(X))


@pytest.mark.parametrize("names", [[10, 20, 30, 40, 50], [2019, "age", 2020, "job", 2021]])
def test_a_model_of_a_frame_with_numbered_columns_scores_that_frame(names):
    numbered = X.set_axis(names, axis=1)
    fitted = ScorecardClassifier().fit(numbered, y)
    assert list(fitted.model_.predict(numbered)["prediction"]) == list(fitted.predict(numbered))


def test_columns_are_stated_by_a_mapping_or_a_file(tmp_path):
    path = tmp_path / "columns.yaml"
    path.write_text("format_version: 1\ncolumns: {debt ratio: {use: false}}", encoding="utf-8")
    for stated in (path, {"debt ratio": {"use": False}}):
        fitted = ScorecardClassifier().fit(X, y, columns=stated)
        assert "debt ratio" not in str(fitted)
        assert fitted.score(X, y) > 0.7


@pytest.mark.parametrize(
    ("learner", "stated", "classes", "cause"),
    [
        (RipperClassifier(), {"direction": "up"}, 2, "cannot guarantee the stated direction"),
        (ScorecardClassifier(), {"blank": "neutral"}, 2, "average points"),
        (ScorecardClassifier(), {"direction": "up"}, 3, "beyond two classes"),
    ],
)
def test_what_a_learner_cannot_guarantee_is_refused(learner, stated, classes, cause):
    with pytest.raises(InputError, match=cause):
        learner.fit(X, loans(240, classes=classes)["default"], columns={"income (k)": stated})


class Stump(ReadableClassifier):
    """A user's learner, written against the first release."""

    def __init__(self, max_size=2):
        self.max_size = max_size

    def _learn(self, sample):
        j = np.abs(np.corrcoef(sample.ordered.T, sample.labels)[-1, :-1]).argmax()
        root = sample.encoder.ordered[j].split(np.median(sample.ordered[:, j]), Leaf(), Leaf())
        return counted(Tree(root=root, classes=sample.classes), sample)


def test_a_subclass_needs_only_to_write_learn():
    fitted = Stump().fit(X, y)
    assert [column.name for column in fitted.model_.columns] == ["debt ratio"]
    assert sum(case.rows for case in fitted.model_.cases) == len(X)


def test_a_loop_compiles_where_no_cache_can_be_written():
    scope = {}
    # Code without a file has no place for a cache, which is numba's error on a read-only install.
    exec("def double(x): return 2 * x", scope)
    with pytest.raises(RuntimeError, match="cannot cache"):
        jit.njit(cache=True)(scope["double"])
    assert jit.jit(scope["double"])(21) == 42

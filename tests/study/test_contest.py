"""The rules that keep results honest, on whole contests run in this process."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from glassgap.study.contest import Contest
from sklearn import metrics
from sklearn.model_selection import train_test_split

from glassgap.readable import Partition
from glassgap.study import tasks
from glassgap.study.recipe import load_recipe
from glassgap.study.training import FINAL
from tests import faulty
from tests.made_up import loans
from tests.support import TINY, Inline, contest, write_recipe


def every_model(folder, recipe, **settings):
    """A built-in recipe's entries, with fewer folds and trials."""
    loaded, _ = load_recipe(recipe)
    entries = [entry.model_dump() | {"trials": min(entry.trials, 2)} for entry in loaded.entries]
    return write_recipe(folder, entries, folds=2, protocol=loaded.protocol, **settings)


def training_side(record):
    kept = {
        k: v for k, v in record.metrics.items() if k.startswith("cv_") or k in ("size", "cutoff")
    }
    return record.entry, record.params, record.readable, kept


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_changing_the_test_rows_changes_no_model_and_no_winner(tmp_path, recipe):
    frame, path = loans(240), every_model(tmp_path, recipe)
    first = contest(frame, path)
    rows = first.splits.test
    frame.loc[rows, "debt ratio"] = 1000 - frame.loc[rows, "debt ratio"]
    frame.loc[rows, "job"] = "a level that sorts first"
    frame.loc[rows[::2], "owner"] = None
    second = contest(frame, path)
    assert {record.status for record in first.records} == {"FINISHED"}
    assert list(map(training_side, first.records)) == list(map(training_side, second.records))
    assert first.winners() == second.winners()
    assert first.best("white_box").metrics["test_f1"] != second.best("white_box").metrics["test_f1"]


def test_every_model_of_the_default_recipe_learns_three_classes(tmp_path):
    done = contest(loans(300, classes=3), every_model(tmp_path, "default"), max_size=4)
    assert all(record.metrics["test_accuracy"] > 0.45 for record in done.records)
    assert all(record.load().size <= 4 for record in done.records if record.readable)


def test_the_holdout_is_scikit_learns_and_scores_come_from_the_stored_model(tmp_path):
    frame = loans(400).assign(default=lambda f: (f["default"] == "bad").astype(int))
    done = contest(frame, write_recipe(tmp_path), seed=3)
    _, test = train_test_split(frame, test_size=0.25, stratify=frame["default"], random_state=3)
    assert list(done.splits.test) == sorted(test.index)
    for record in filter(lambda record: record.readable, done.records):
        model = record.load()
        answers, truth = model.predict(test), test["default"]
        assert list(answers["prediction"]) == list(answers["probability"] > model.cutoff)
        assert model.cutoff == record.metrics["cutoff"] and f"cut-off {model.cutoff}" in str(model)
        assert {k: v for k, v in record.metrics.items() if k.startswith("test_")} == pytest.approx(
            {
                "test_f1": metrics.f1_score(truth, answers["prediction"]),
                "test_accuracy": metrics.accuracy_score(truth, answers["prediction"]),
                "test_balanced_accuracy": metrics.balanced_accuracy_score(
                    truth, answers["prediction"]
                ),
                "test_roc_auc": metrics.roc_auc_score(truth, answers["probability"]),
                "test_brier": metrics.brier_score_loss(truth, answers["probability"]),
            }
        )


def test_the_names_of_the_classes_change_no_score(tmp_path):
    frame, scores = loans(100), []
    for good, bad in (("good", "bad"), (1, 2), (2, 0), (False, True)):
        named = frame.assign(default=frame["default"].map({"good": good, "bad": bad}))
        done = contest(named, write_recipe(tmp_path))
        scores.append([(r.metrics["cv_score"], r.metrics["test_f1"]) for r in done.records])
        predictions = done.best("white_box").load().predict(named)["prediction"]
        assert {(type(p), p) for p in predictions.tolist()} == {
            (type(good), good),
            (type(bad), bad),
        }
    assert all(score == scores[0] for score in scores)


def test_a_teacher_never_saw_the_fold_that_its_surrogate_is_validated_on(tmp_path):
    random = np.random.default_rng(0)
    frame = (
        pd.DataFrame(random.random((200, 3)))
        .add_prefix("x")
        .assign(default=random.integers(2, size=200))
    )
    spaces = {
        "memory": {
            "estimator": "sklearn.neighbors.KNeighborsClassifier",
            "fixed": {"n_neighbors": 1},
        }
    }
    done = contest(
        frame, write_recipe(tmp_path, [{"model": "memory", "role": "black_box"}], spaces)
    )
    training = done.training
    teachers = pickle.loads(tasks.run_entry(training, done.entries["memory"], done.test).teachers)

    def recall(teacher, rows):
        return (teacher(rows.cells) == rows.labels).mean()

    assert recall(teachers[FINAL], training.rows) == 1
    assert all(recall(teachers[k], training.fitting(k)) == 1 for k in range(5))
    assert np.mean([recall(teachers[k], training.checking(k)) for k in range(5)]) < 0.65


def test_a_surrogates_rates_are_the_real_rows_and_fidelity_is_agreement(tmp_path):
    frame = loans(400)
    done = contest(frame, write_recipe(tmp_path))
    record, train = done.best("surrogate"), frame.iloc[done.splits.train]
    answers = record.load().predict(train)
    leaves = record.load().route(done.training.rows.cells)
    observed = (train["default"] == "bad").groupby(leaves).transform("mean")
    np.testing.assert_allclose(answers["probability"], observed)
    decisions = {role: a.decisions for role, a in done.evidence().answers.items()}
    assert record.metrics["fidelity"] == np.mean(decisions["surrogate"] == decisions["black_box"])


def test_a_black_box_that_gives_one_answer_has_constant_surrogates(tmp_path):
    spaces = {"prior": {"estimator": "sklearn.dummy.DummyClassifier"}}
    models = ["tree", "logistic", "ripper", "rulefit", "trepan", "scorecard", "lookahead_tree"]
    entries = [{"model": "prior", "role": "black_box"}]
    entries += [{"model": model, "role": "surrogate", "trials": 1} for model in models]
    done = contest(loans(120), write_recipe(tmp_path, entries, spaces), metric="accuracy")
    assert [(r.metrics["conditions"], r.metrics["fidelity"]) for r in done.records[1:]] == [
        (0, 1)
    ] * 7


@pytest.mark.parametrize("model", ["tree", "lookahead_tree", "scorecard"])
def test_blanks_and_a_special_code_are_shown_apart(tmp_path, model):
    random = np.random.default_rng(0)
    state = random.choice(3, 6000, p=[0.2, 0.1, 0.7])
    frame = pd.DataFrame({"x": np.choose(state, [np.nan, -9, random.integers(50, size=6000)])})
    frame["default"] = random.random(6000) < np.array([0.7, 0.05, 0.3])[state]
    entries = [{"model": model, "role": "white_box", "trials": 1, "fixed": {"max_size": 3}}]
    table = {"special": ("-9=no record",)}
    found = contest(frame, write_recipe(tmp_path, entries, folds=2), table=table).records[0].load()
    risks = found.predict(pd.DataFrame({"x": [np.nan, -9, 20]}))["probability"]
    assert "missing" in str(found) and 'code -9 "no record"' in str(found)
    np.testing.assert_allclose(risks, [0.7, 0.05, 0.3], atol=0.04)
    if isinstance(found, Partition):
        assert all(f"{risk:.1%}" in str(found) for risk in risks)


def test_an_unconstrained_model_is_a_black_box_only_above_size_fifty(tmp_path):
    entries = [
        {"model": "logistic", "role": "unconstrained", "variant": "unconstrained", "trials": 1}
    ]
    for columns, role in ((40, "other"), (60, "black_box")):
        X = np.random.default_rng(0).standard_normal((300, columns))
        frame = pd.DataFrame(X).add_prefix("x").assign(default=X.sum(axis=1) > 0)
        [record] = contest(frame, write_recipe(tmp_path, entries)).records
        assert (record.role, record.metrics["size"], record.readable) == (role, columns, None)


def test_a_model_that_saw_a_sample_says_so_and_counts_every_row(tmp_path):
    entries = [{"model": "tree", "role": "white_box", "trials": 1, "max_rows": 100}]
    [record] = contest(loans(400), write_recipe(tmp_path, entries)).records
    assert record.note == "fitted to a sample of 100 of the 300 training rows"
    assert sum(sum(case.counts) for case in record.load().cases) == 300


def test_resuming_rebuilds_the_teacher_from_its_parameters(tmp_path):
    whole = contest(loans(200), write_recipe(tmp_path))
    tasks._kept.clear()
    resumed = Contest(whole.study, whole.table, 0, Inline())
    [surrogate] = resumed.run(whole.records[:-1])
    assert training_side(surrogate) == training_side(whole.records[-1])
    assert surrogate.metrics["fidelity"] == whole.records[-1].metrics["fidelity"]


def test_surrogates_of_another_teacher_are_not_reused(tmp_path):
    whole = contest(loans(200), write_recipe(tmp_path))
    stored = [*whole.records[:-1], replace(whole.records[-1], teacher="an earlier winner")]
    redone = Contest(whole.study, whole.table, 0, Inline()).run(stored)
    assert [(record.entry, record.teacher) for record in redone] == [("tree_surrogate", "svm")]


def test_a_learner_of_two_classes_is_skipped_with_its_reason(tmp_path):
    entries = [*TINY[:2], {"model": "brcg", "role": "white_box"}]
    record = contest(loans(150, classes=3), write_recipe(tmp_path, entries)).records[-1]
    assert (record.status, record.note) == ("SKIPPED", "brcg learns two classes only")


def test_a_trial_that_raises_does_not_end_the_search(tmp_path):
    space = faulty.SPACES["faulty"] | {"search": {"fault": {"choices": ["raise", None]}}}
    space["first"] = [{"fault": "raise"}]
    [record] = contest(
        loans(100), write_recipe(tmp_path, [faulty.entry("a")], {"faulty": space})
    ).records
    assert [trial["state"] for trial in record.trials] == ["FAIL", "COMPLETE"]
    assert record.params == {"fault": None}


def test_the_size_curve_passes_through_the_validation_score(tmp_path):
    done = contest(loans(300), write_recipe(tmp_path))
    for record in (done.records[2], done.records[3]):
        curve = done.curve(record).result()
        assert list(curve) == list(range(1, 16))
        assert curve[7] == pytest.approx(record.metrics["cv_score"]) != curve[1]

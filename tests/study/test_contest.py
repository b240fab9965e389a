"""The rules that keep results honest, on whole contests run in this process."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn import metrics
from sklearn.model_selection import train_test_split

from glassgap.readable import Partition
from glassgap.study.training import FINAL
from tests import faulty
from tests.made_up import loans
from tests.support import TINY, contest, every_model, training_side, write_recipe


def holdout(folder, entries=TINY, spaces=None, **settings):
    return write_recipe(folder, entries, spaces, judged_on="holdout", **settings)


def records(frame, recipe, **options):
    return contest(frame, recipe, **options).findings().records


@pytest.mark.parametrize("recipe", ["benchmark", "paper"])
def test_changing_the_test_rows_and_their_labels_changes_no_model(tmp_path, recipe):
    frame, path = loans(240), every_model(tmp_path, recipe, judged_on="holdout", folds=2)
    first = contest(frame, path)
    rows = first.layout.tests[0]
    frame.loc[rows, "debt ratio"] = 1 - frame.loc[rows, "debt ratio"]
    frame.loc[rows, "job"] = "a level that sorts first"
    frame.loc[rows[::2], "owner"] = None
    frame.loc[rows, "default"] = frame.loc[rows[::-1], "default"].to_numpy()
    before, after = first.findings(), contest(frame, path, layout=first.layout).findings()

    assert {record.status for record in before.records} == {"FINISHED"}
    assert list(map(training_side, before.records)) == list(map(training_side, after.records))
    assert before.winners == after.winners
    assert before.test_scores["white_box"] != after.test_scores["white_box"]


def test_every_model_of_the_benchmark_recipe_learns_three_classes(tmp_path):
    found = records(loans(300, classes=3), every_model(tmp_path, "benchmark", folds=2), max_size=4)
    assert all(record.metrics["test_accuracy"] > 0.45 for record in found)
    assert all(record.load().size <= 4 for record in found if record.readable)


def test_the_holdout_is_scikit_learns_and_scores_come_from_the_stored_model(tmp_path):
    frame = loans(400).assign(default=lambda f: (f["default"] == "bad").astype(int))
    done = contest(frame, holdout(tmp_path), seed=3)
    _, test = train_test_split(frame, test_size=0.25, stratify=frame["default"], random_state=3)
    assert list(done.layout.tests[0]) == sorted(test.index)
    for record in filter(lambda record: record.readable, done.findings().records):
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
        done = contest(named, holdout(tmp_path)).findings()
        scores.append([(r.metrics["cv_score"], r.metrics["test_f1"]) for r in done.records])
        predictions = done.winner("white_box").load().predict(named)["prediction"]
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
    plain = {"bag_folds": False, "calibrate_black_boxes": False}
    recipe = holdout(tmp_path, [{"model": "memory", "role": "black_box"}], spaces, **plain)
    selector = contest(frame, recipe, metric="accuracy").selector
    training, [teachers] = selector.plan.training(0), selector.fitted("memory").predictors()

    def recall(teacher, rows):
        return (teacher.predictions(rows).decisions == rows.labels).mean()

    assert recall(teachers[FINAL], training.rows) == 1
    assert all(recall(teachers[k], training.all_rows(k)) == 1 for k in range(5))
    assert np.mean([recall(teachers[k], training.validation_rows(k)) for k in range(5)]) < 0.65


def test_a_surrogates_rates_are_the_real_rows_and_fidelity_weighs_the_classes_alike(tmp_path):
    frame = loans(400)
    done = contest(frame, holdout(tmp_path))
    record, train = done.findings().winner("surrogate"), frame.iloc[done.layout.splits[0].train]
    leaves = record.load().route(done.selector.plan.rows.cells)
    observed = (train["default"] == "bad").groupby(leaves).transform("mean")
    np.testing.assert_allclose(record.load().predict(train)["probability"], observed)
    teacher, student = (
        done.predictor(name).predictions(done.tests[0]) for name in ("svm", record.entry)
    )
    assert [record.metrics[name] for name in ("fidelity", "agreement", "rank_fidelity")] == (
        pytest.approx(
            [
                metrics.balanced_accuracy_score(teacher.decisions, student.decisions),
                np.mean(teacher.decisions == student.decisions),
                spearmanr(teacher.probabilities[:, 1], student.probabilities[:, 1]).statistic,
            ]
        )
    )


def test_a_black_box_that_gives_one_answer_has_constant_surrogates(tmp_path):
    spaces = {"prior": {"estimator": "sklearn.dummy.DummyClassifier"}}
    models = ["tree", "logistic", "ripper", "rulefit", "trepan", "scorecard", "lookahead_tree"]
    entries = [{"model": "prior", "role": "black_box"}]
    entries += [{"model": model, "role": "surrogate", "trials": 1} for model in models]
    done = contest(loans(120), holdout(tmp_path, entries, spaces), metric="accuracy").findings()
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
    found = records(frame, holdout(tmp_path, entries, folds=2), special="-9=no record")[0].load()
    risks = found.predict(pd.DataFrame({"x": [np.nan, -9, 20]}))["probability"]
    assert "missing" in str(found) and "no record" in str(found)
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
        [record] = records(frame, holdout(tmp_path, entries))
        assert (record.role, record.metrics["size"], record.readable) == (role, columns, None)


def test_a_model_that_saw_a_sample_says_so_and_counts_every_row(tmp_path):
    entries = [{"model": "tree", "role": "white_box", "trials": 1, "max_rows": 100}]
    [record] = records(loans(400), holdout(tmp_path, entries))
    assert record.note == "fitted to a sample of 100 of the 300 training rows"
    assert sum(sum(case.counts) for case in record.load().cases) == 300


def test_a_learner_of_two_classes_is_skipped_with_its_reason(tmp_path):
    entries = [*TINY[:2], {"model": "brcg", "role": "white_box"}]
    record = records(loans(150, classes=3), holdout(tmp_path, entries))[-1]
    assert (record.status, record.note) == ("SKIPPED", "it learns two classes only")


def test_a_trial_that_raises_does_not_end_the_search(tmp_path):
    space = faulty.SPACES["faulty"] | {"search": {"fault": {"choices": ["raise", None]}}}
    space["first"] = [{"fault": "raise"}]
    [record] = records(loans(100), holdout(tmp_path, [faulty.entry("a")], {"faulty": space}))
    assert [trial["state"] for trial in record.trials] == ["FAIL", "COMPLETE"]
    assert record.trials[0]["cause"] == "RuntimeError: this model is broken"
    assert record.params == {"fault": None}


def test_the_size_curve_passes_through_the_validation_score(tmp_path):
    done = contest(loans(300), holdout(tmp_path))
    for record in done.findings().records[2:]:
        curve = done.selector.size_curve(record.entry).result()
        assert list(curve) == list(range(1, 16))
        assert curve[7] == pytest.approx(record.metrics["cv_score"]) != curve[1]

"""The command line on one real study, as a modeller would go through it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest

import glassgap as package
from tests.made_up import loans
from tests.support import csv, environment, glassgap, write_recipe
from tests.tracking.studies import call, runs, version_tags

FILE = "bank's `loans`.csv"
NAME = FILE.removesuffix(".csv")
DEBT = "Opto(F99)_Q, <b>%</b>"
RARE_JOBS = ["lighthouse keeper", "xylophonist", "zeppelin pilot"]


def table(seed=0):
    """Each number is spelt like no other, and a few rows have a job that is theirs alone."""
    frame = loans(400, seed).rename(columns={"debt ratio": DEBT})
    frame["default"] = frame["default"].map({"bad": ">50K.", "good": "<=50K."})
    frame[DEBT] = (frame[DEBT] + np.random.default_rng(1).integers(1e5, 1e6, 400) * 1e-9).round(9)
    frame.loc[frame.index[frame["default"] == ">50K."][:3], "job"] = RARE_JOBS
    return frame.assign(customer_id=[f"C{seed}-{i:05d}" for i in range(400)])


@pytest.fixture(scope="module")
def study(new_store, tmp_path_factory):
    with new_store(tmp_path_factory.mktemp("study")) as folder:
        table().to_csv(FILE, index=False)
        recipe = write_recipe(folder, folds=3)
        yield glassgap("run", FILE, "--target", "default", "--recipe", recipe, "--jobs", 1)


@pytest.fixture(scope="module")
def champion(study):
    return call("register", FILE, "--name", "risk").stdout.strip()


def test_results_go_to_stdout_and_the_profile_of_the_file_to_stderr(study):
    assert "tree_surrogate" in study.stdout and DEBT in study.stdout
    assert call("inspect", FILE, "--target", "default").stdout in study.stderr
    assert "Warning" not in study.stderr


def test_a_dataset_is_a_parent_run_with_a_child_for_each_model(study):
    client, [parent], children = mlflow.MlflowClient(), runs("dataset"), runs("model")
    tags, metrics = parent.data.tags, parent.data.metrics
    assert parent.info.run_name == f"{NAME} ({tags['glassgap.study'][:6]})"
    assert all(run.info.run_name.startswith(run.data.tags["entry"]) for run in children)
    assert {run.data.tags["mlflow.parentRunId"] for run in children} == {parent.info.run_id}
    assert {run.info.status for run in [parent, *children]} == {"FINISHED"}
    assert tags["verdict"] in tags["mlflow.note.content"].splitlines()[0].lower()
    assert metrics["gap"] == pytest.approx(
        metrics["black_box_score"] - metrics["recommended_score"]
    )
    best = {r.data.tags["role"]: r for r in children if r.data.tags["best"] == "True"}
    files = {
        role: {f.path for f in client.list_artifacts(r.info.run_id)} for role, r in best.items()
    }
    assert files["black_box"] == {"record.json", "trials.csv"}
    assert files["white_box"] == files["surrogate"] >= {"model", "model.json", "model.txt"}
    assert {"C", "gamma"} <= set(best["black_box"].data.params)


def test_each_trial_is_a_step_of_a_metric(study):
    client = mlflow.MlflowClient()
    [run] = [run.info.run_id for run in runs("model") if run.data.tags["entry"] == "svm"]
    trials = pd.read_csv(client.download_artifacts(run, "trials.csv"))
    history = sorted((m.step, m.value) for m in client.get_metric_history(run, "trial_score"))
    assert len(trials) == 2 and [step for step, _ in history] == [1, 2]
    assert [value for _, value in history] == pytest.approx(list(trials["merit"]))


def test_no_row_and_no_pickle_is_stored(champion, tmp_path):
    call("report", "--out", tmp_path)
    files = [f for folder in (Path(), tmp_path) for f in folder.rglob("*") if f.is_file()]
    files = [file for file in files if file.name not in (FILE, "recipe.yaml")]
    assert {"mlflow.db", "report.html", "MLmodel"} <= {file.name for file in files}
    stored = b"\n".join(file.read_bytes() for file in files)
    rows = table()
    assert not [text for text in (*RARE_JOBS, "C0-00") if text.encode() in stored]
    numbers = {round(float(text), 9) for text in re.findall(rb"\d\.\d{6,9}(?!\d)", stored)}
    assert not numbers & set(rows[DEBT])
    assert not {file.suffix for file in files} & {".pkl", ".pickle", ".skops", ".npy", ".parquet"}


def test_the_small_winners_are_logged_models_that_mlflow_can_evaluate(study):
    client, [parent] = mlflow.MlflowClient(), runs("dataset")
    logged = {model.name: model for model in client.search_logged_models(["1"])}
    assert set(logged) == {parent.data.tags[f"best_{role}"] for role in ("white_box", "surrogate")}
    model = logged["tree_surrogate"]
    run = client.get_run(model.source_run_id)
    assert [output.model_id for output in run.outputs.model_outputs] == [model.model_id]
    assert {m.key: m.value for m in model.metrics}["size"] == run.data.metrics["size"]
    assert len(client.get_metric_history(run.info.run_id, "size")) == 1

    rows = table(seed=1)
    answers = mlflow.pyfunc.load_model(f"runs:/{run.info.run_id}/model").predict(rows)
    result = mlflow.models.evaluate(
        model.model_uri, rows, targets="default", model_type="classifier", evaluators="classifier"
    )
    accuracy = (answers["prediction"] == rows["default"]).mean()
    assert result.metrics["accuracy_score"] == pytest.approx(accuracy)


def test_results_has_a_row_for_each_model_and_one_best_in_each_role(study):
    rows = csv(call("results").stdout)
    assert list(rows.columns[:14]) == [
        *("dataset", "seed", "entry", "model", "role", "best", "status", "size", "conditions"),
        *("cv_score", "test_accuracy", "test_f1", "fidelity", "cpu_seconds"),
    ]
    assert set(rows["dataset"]) == {NAME} and len(rows) == 4
    assert set(rows.index[rows["best"]]) == set(rows.groupby("role")["cv_merit"].idxmax())
    assert list(rows["entry"][rows["recommended"]]) == [runs("dataset")[0].data.tags["recommended"]]


def test_the_report_of_one_table_is_the_page_on_its_parent_run(study, tmp_path):
    call("report", "--out", tmp_path)
    [parent] = runs("dataset")
    logged = mlflow.MlflowClient().download_artifacts(parent.info.run_id, "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page == Path(logged).read_text()
    assert "&lt;b&gt;%" in page and "<b>%" not in page
    assert json.loads((tmp_path / "summary.json").read_text())["dataset"] == NAME


def test_each_registered_version_carries_its_own_verdict(champion):
    assert champion == "models:/risk@champion"
    [parent] = runs("dataset")
    for role in ("white_box", "surrogate"):
        call("register", NAME, "--name", "both", "--role", role)
        tags = version_tags("both")
        assert (tags["role"], tags["verdict"]) == (role, parent.data.tags[f"verdict_{role}"])


def test_the_command_the_pyfunc_and_the_export_agree_on_raw_rows(champion, tmp_path):
    rows = table(seed=1).drop(columns="default")
    rows.loc[0, ["age", "job", "income (k)"]] = None
    rows.loc[1, "job"] = "astronaut"
    rows.to_csv(tmp_path / "new.csv", index=False)
    expected = package.load_model(champion).predict(rows)
    printed = csv(call("predict", champion, tmp_path / "new.csv").stdout)
    served = mlflow.pyfunc.load_model(champion)
    exported = {}
    exec(call("show", champion, "--format", "python").stdout, exported)
    for found in (
        printed,
        served.predict(rows),
        served.predict(rows.astype({"job": "category"})),
        pd.DataFrame([exported["predict"](row) for row in rows.to_dict("records")]),
    ):
        assert list(found["prediction"]) == list(expected["prediction"])
        np.testing.assert_allclose(found["probability"], expected["probability"])
    assert list(printed["reason"]) == list(expected["reason"])
    assert served.metadata.signature.inputs.input_names() == list(rows.columns[:-1])
    assert list(served.predict(rows.iloc[:1])["prediction"]) == [expected["prediction"][0]]


def test_showing_a_model_runs_none_of_its_code(champion, tmp_path):
    mlflow.artifacts.download_artifacts(champion, dst_path=tmp_path)
    for source in tmp_path.rglob("*.py"):
        source.write_text("raise SystemExit(9)")
    assert call("show", tmp_path).stdout == call("show", champion).stdout
    (tmp_path / "data" / "model.json").write_text('{"format_version": 99}')
    assert "format version 99" in call("show", tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["register", "lones", "--name", "x"], "There is no run on 'lones'"),
        (["register", NAME, "--name", "a/b"], "a/b"),
        (["register", NAME, "--name", "risk?"], "could not load the name 'risk?'"),
        (["register", NAME, "--name", "x", "--entry", "svm"], "It has tree, logistic"),
        (["register", NAME, "--name", "x", "--entry", "tree", "--role", "surrogate"], "not both"),
        (["register", NAME, "--name", "x", "--seed", "4"], "with seed 4"),
        (["results", "--study", "' or 1=1"], "not a study id"),
        (["results", "--study", "0" * 12], "no study 000"),
        (["results", "--experiment", "it's"], 'no experiment "it\'s"'),
        (["show", "models:/absent@champion"], "absent"),
        (["show", "model.jsno"], "neither a file nor a URI"),
        (["inspect", FILE, "--target", "defualt"], "default"),
    ],
)
def test_a_mistake_gets_a_message(study, arguments, cause):
    assert cause in call(*arguments, status=2).stderr


def test_reading_creates_no_store(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'mlflow.db'}")
    assert "Run a study here first" in call("results", status=2).stderr
    assert not list(tmp_path.iterdir())


def test_help_imports_no_heavy_library():
    code = (
        "import sys, glassgap.cli; sys.exit(bool({'numpy', 'pandas', 'mlflow'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], env=environment()).returncode == 0

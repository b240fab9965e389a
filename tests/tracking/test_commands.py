"""The command line on one real study, as a modeller would go through it."""

import json
import subprocess
import sys
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import glassgap as package
from glassgap.cli import main
from tests.made_up import loans
from tests.support import csv, environment, glassgap, write_recipe

FILE = "bank's `loans`.csv"
NAME = FILE.removesuffix(".csv")


def table(seed=0):
    frame = loans(400, seed).rename(columns={"debt ratio": "Opto(F99)_Q, <b>%</b>"})
    frame["default"] = frame["default"].map({"bad": ">50K.", "good": "<=50K."})
    return frame.assign(customer_id=[f"C{seed}-{i:05d}" for i in range(400)])


def call(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture(scope="module")
def study(new_store, tmp_path_factory):
    with new_store(tmp_path_factory.mktemp("study")) as folder:
        table().to_csv(FILE, index=False)
        done = glassgap("run", FILE, "--target", "default", "--recipe", write_recipe(folder))
        yield done


@pytest.fixture(scope="module")
def champion(study):
    return call("register", FILE, "--name", "risk").stdout.strip()


def stored_runs():
    client = mlflow.MlflowClient()
    runs = client.search_runs([client.get_experiment_by_name("glassgap").experiment_id])
    [parent] = [run for run in runs if "mlflow.parentRunId" not in run.data.tags]
    return client, parent, [run for run in runs if run is not parent]


def test_results_go_to_stdout_and_the_account_of_the_file_to_stderr(study):
    for text in (
        "tree_surrogate",
        "cost of comprehensibility",
        "Opto(F99)_Q, <b>%</b>",
        "95% interval",
    ):
        assert text in " ".join(study.stdout.split())
    assert call("inspect", FILE, "--target", "default").stdout in study.stderr
    assert "Warning" not in study.stderr


def test_a_dataset_is_a_parent_run_with_a_child_for_each_model(study):
    client, parent, children = stored_runs()
    assert parent.info.run_name == NAME
    assert {run.data.tags["mlflow.parentRunId"] for run in children} == {parent.info.run_id}
    assert {run.info.status for run in [parent, *children]} == {"FINISHED"}
    assert study.stdout.strip() in parent.data.tags["mlflow.note.content"]
    best = {r.data.tags["role"]: r for r in children if r.data.tags["best"] == "True"}
    gap = best["black_box"].data.metrics["test_f1"] - best["white_box"].data.metrics["test_f1"]
    assert parent.data.metrics["cost_of_comprehensibility"] == pytest.approx(gap)
    assert {"property.f1v", "property.ns_ratio"} <= set(parent.data.metrics)
    files = {
        role: {f.path for f in client.list_artifacts(r.info.run_id)} for role, r in best.items()
    }
    assert files["black_box"] == {"record.json", "trials.csv"}
    assert files["white_box"] == files["surrogate"] >= {"model", "model.json", "model.txt"}
    assert {"C", "gamma"} <= set(best["black_box"].data.params)


def test_no_row_and_no_pickle_is_stored(study):
    files = [Path("mlflow.db"), *(file for file in Path("mlruns").rglob("*") if file.is_file())]
    assert not any(b"C0-00" in file.read_bytes() for file in files)
    assert {file.suffix for file in files} <= {
        "",
        ".db",
        ".json",
        ".csv",
        ".txt",
        ".html",
        ".py",
        ".yaml",
    }


def test_results_has_a_row_for_each_model_and_one_best_in_each_role(study):
    rows = csv(call("results").stdout)
    assert list(rows.columns[:14]) == [
        *("dataset", "seed", "entry", "model", "role", "best", "status", "size", "conditions"),
        *("cv_score", "test_accuracy", "test_f1", "fidelity", "cpu_seconds"),
    ]
    assert set(rows["dataset"]) == {NAME} and len(rows) == 4
    assert set(rows.index[rows["best"]]) == set(rows.groupby("role")["cv_merit"].idxmax())


def test_the_report_of_one_table_is_the_page_on_its_parent_run(study, tmp_path):
    call("report", "--out", tmp_path)
    client, parent, _ = stored_runs()
    logged = client.download_artifacts(parent.info.run_id, "report.html", tmp_path / "tables")
    page = (tmp_path / "report.html").read_text()
    assert page == (tmp_path / "tables" / logged).read_text()
    assert "&lt;b&gt;%" in page and "<b>%" not in page
    assert len(json.loads((tmp_path / "summary.json").read_text())["validation_by_size"]) == 15


def test_each_registered_version_carries_its_own_verdict(champion):
    assert champion == "models:/risk@champion"
    client, parent, _ = stored_runs()
    for role in ("white_box", "surrogate"):
        call("register", NAME, "--name", "both", "--role", role)
        tags = client.get_model_version_by_alias("both", "champion").tags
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
    (tmp_path / "data" / "model.json").write_text('{"format_version": 2}')
    assert "format version 2" in call("show", tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["register", "lones", "--name", "x"], "There is no run on 'lones'"),
        (["register", NAME, "--name", "a/b"], "a/b"),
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

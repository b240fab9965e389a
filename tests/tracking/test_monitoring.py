"""Evaluations of one model line up in MLflow."""

from pathlib import Path

import mlflow

import glassgap
from glassgap.tracking import log_evaluation
from tests.made_up import loans
from tests.support import ROOT
from tests.tracking.studies import recipe, runs

MODEL = ROOT / "tests/released/v0_1_0/models/tree_2_classes.json"


def test_months_are_steps_of_the_registered_version(workdir):
    result = glassgap.compare(loans(120), "default", recipe=recipe(workdir), experiment="lending")
    uri = result.register("risk")
    for address, month, auc in (
        (uri, "may", 0.8),
        ("models:/risk/1", "june", 0.7),
        (uri, "may", 0.8),
    ):
        metrics = {"roc_auc": auc, "psi.income (k)": 0.1, "psi.income [k]": 0.2, "ks": float("nan")}
        run_id = log_evaluation(address, name=month, metrics=metrics, files={"page.html": "Łódź"})
    client = mlflow.MlflowClient()
    assert sorted(run.info.run_name for run in runs("evaluation")) == [
        "june / risk v1",
        "may / risk v1",
    ]
    run = client.get_run(run_id)
    assert run.info.experiment_id == client.get_experiment_by_name("lending").experiment_id
    assert run.data.tags["model_uri"] == "models:/risk/1"
    assert sorted(run.data.metrics.values()) == [0.1, 0.2, 0.8]
    assert Path(client.download_artifacts(run_id, "page.html")).read_text("utf-8") == "Łódź"
    [link] = run.inputs.model_inputs
    assert client.get_model_version("risk", 1).source == f"models:/{link.model_id}"
    series = [m for m in client.get_logged_model(link.model_id).metrics if m.key == "roc_auc"]
    assert {(m.step, m.dataset_name, m.value) for m in series} == {
        (0, "may", 0.8),
        (1, "june", 0.7),
    }


def test_a_model_on_disk_is_logged_only_where_there_is_a_store(workdir, monkeypatch):
    assert log_evaluation(MODEL, name="may", metrics={"roc_auc": 0.8})
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{workdir / 'absent.db'}")
    assert log_evaluation(MODEL, name="may", metrics={"roc_auc": 0.8}) is None
    assert not (workdir / "absent.db").exists()

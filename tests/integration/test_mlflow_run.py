"""`mlflow run` drives every entry point of MLproject."""

import json
import subprocess

import mlflow

from glassgap.tracking import load_study
from tests.made_up import loans
from tests.support import ROOT, environment, write_recipe


def test_mlflow_run_studies_reports_and_registers(workdir):
    loans(200).to_csv("my loans.csv", index=False)

    def run(entry_point, **parameters):
        arguments = [text for item in parameters.items() for text in ("-P", "{}={}".format(*item))]
        command = ["mlflow", "run", ROOT, "-e", entry_point, "--env-manager", "local", *arguments]
        done = subprocess.run(command, env=environment(), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    mlflow.MlflowClient().create_experiment("glassgap", artifact_location=str(workdir / "mlruns/1"))
    file, recipe = workdir / "my loans.csv", write_recipe(workdir)
    run(
        "main",
        dataset=file,
        target="default",
        recipe=recipe,
        special="-9,-8",
        drop="income (k)",
        jobs=1,
    )
    run("report", out=workdir / "out")
    run("register", dataset="my loans", name="risk")
    assert json.loads((workdir / "out/summary.json").read_text())["study"] == load_study().study
    client = mlflow.MlflowClient()
    assert client.get_model_version_by_alias("risk", "champion").tags["dataset"] == "my loans"
    assert {run.info.status for run in client.search_runs(["0", "1"])} == {"FINISHED"}

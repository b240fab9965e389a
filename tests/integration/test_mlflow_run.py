"""`mlflow run` drives every entry point of MLproject."""

import json
import subprocess
from pathlib import Path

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

    file, recipe = workdir / "my loans.csv", write_recipe(workdir, folds=3)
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
    run("register", dataset=file, name="risk")
    assert json.loads((workdir / "out/summary.json").read_text())["study"] == load_study().study
    client = mlflow.MlflowClient()
    tags = client.get_model_version_by_alias("risk", "champion").tags
    assert (tags["dataset"], tags["recommended"]) == ("my loans", "True")
    # The commands ran in the project's folder, which is not the store's.
    places = {Path(run.info.artifact_uri).parents[1] for run in client.search_runs(["1"])}
    assert places == {workdir / "mlruns/1"}
    assert {run.info.status for run in client.search_runs(["0", "1"])} == {"FINISHED"}

"""The project's files agree with each other, and `mlflow run` drives them."""

import json
import subprocess
import tomllib

import mlflow
import yaml

from glassgap.cli import main
from glassgap.tracking import load_study
from tests.support import ROOT, environment, write_recipe
from tests.tables import loans


def test_conda_installs_what_the_package_depends_on():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    conda = yaml.safe_load((ROOT / "conda.yaml").read_text())
    assert conda["dependencies"][-1]["pip"] == project["dependencies"]


def test_every_option_is_a_parameter_of_its_entry_point_with_the_same_default():
    entry_points = yaml.safe_load((ROOT / "MLproject").read_text())["entry_points"]
    for entry_point, name in (("main", "run"), ("report", "report"), ("register", "register")):
        parameters, options = entry_points[entry_point]["parameters"], main.commands[name].params
        assert set(parameters) == {option.name for option in options}
        for option in options:
            if isinstance(option.default, str | int | float):
                assert parameters[option.name]["default"] == str(option.default).lower()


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

"""Which model `register` ships, from which file, and what it says of it."""

import shutil

import mlflow
import numpy as np
import pytest

import glassgap
from glassgap.errors import InputError
from glassgap.tracking import load_findings
from tests import faulty
from tests.made_up import loans
from tests.support import csv
from tests.tracking.studies import SMALL, call, recipe, run, version_tags


def write(path, seed):
    path.parent.mkdir(exist_ok=True)
    loans(150, seed).to_csv(path, index=False)
    return path


def shipped(dataset):
    return glassgap.load_model(call("register", dataset, "--name", "risk").stdout.strip())


def test_the_recommended_model_ships_unless_another_is_asked_for(workdir):
    stump = {"name": "stump", "model": "tree", "role": "white_box", "trials": 1, "max_size": 2}
    result = glassgap.compare(loans(300), "default", recipe=recipe(workdir, [*SMALL, stump]))
    assert result.model == result.white_box != result.surrogate
    said = call("register", "table", "--name", "risk")
    assert "Registered tree from table" in said.stderr
    assert result.verdict.ruling in " ".join(said.stderr.lower().split())
    assert glassgap.load_model(said.stdout.strip()) == result.model
    assert glassgap.load_model(result.register("risk")) == result.model
    assert version_tags("risk")["recommended"] == "True"

    said = call("register", "table", "--name", "risk", "--role", "surrogate")
    assert "The recommended model is tree." in " ".join(said.stderr.split())
    assert glassgap.load_model(said.stdout.strip()) == result.surrogate

    for name in ("crédit 100%", "a+b&c=d;e", "m-1.0"):
        served = mlflow.pyfunc.load_model(result.register(name, entry="stump")).get_raw_model()
        assert str(served) == str(result.findings.record("stump").load())
    assert float(version_tags(name)["gap"]) == round(result.findings.entry_gaps["stump"].value, 4)


def test_an_unsettled_leak_is_refused_by_name(workdir):
    frame = loans(200)
    frame["days late"] = (frame["default"] == "bad") * 90 + np.arange(200) % 7
    result = glassgap.compare(frame, "default", recipe=recipe(workdir))
    assert "'days late' may leak" in call("register", "table", "--name", "x", status=2).stderr
    with pytest.raises(InputError, match="days late"):
        result.register("x", "surrogate")
    assert not mlflow.MlflowClient().search_registered_models()
    glassgap.compare(frame, "default", recipe=recipe(workdir), keep="days late")
    call("register", "table", "--name", "x")


def test_a_failed_black_box_is_repeated_and_tagged(workdir):
    entries = [*SMALL, faulty.entry("forest", fault="raise")]
    result = glassgap.compare(loans(150), "default", recipe=recipe(workdir, entries))
    assert "forest" in call("register", "table", "--name", "risk").stderr
    assert version_tags("risk")["failed_black_boxes"] == "forest"
    with pytest.warns(UserWarning, match="a black box failed: forest"):
        result.register("risk")


def test_files_of_one_name_are_told_apart_by_content(workdir):
    north, south = write(workdir / "north/loans.csv", 0), write(workdir / "south/loans.csv", 1)
    models = [run(file, recipe(workdir)).recommended.load() for file in (north, south)]
    assert [shipped("north/loans.csv"), shipped(south)] == models and models[0] != models[1]
    assert shipped(shutil.copy(north, workdir / "renamed.csv")) == models[0]
    for command in (["register", "loans", "--name", "x"], ["report", "--dataset", "loans"]):
        assert "north/loans.csv, south/loans.csv" in call(*command, status=2).stderr
    rows = csv(call("results").stdout)
    assert list(rows["dataset"][rows["recommended"]]) == ["north/loans.csv", "south/loans.csv"]
    call("report")
    page = (workdir / "report/report.html").read_text(encoding="utf-8")
    assert "north/loans.csv" in page and "south/loans.csv" in page

    west = write(workdir / "west/loans.csv", 2)
    assert "differs from north" in call("register", west, "--name", "x", status=2).stderr
    assert "no run" in call("register", "east/loans.csv", "--name", "x", status=2).stderr
    north.unlink()
    assert shipped("north/loans.csv") == models[0]


def test_an_edited_or_moved_file_is_still_one_dataset(workdir):
    file = write(workdir / "loans.csv", 0)
    first = run(file, recipe(workdir))
    write(file, 1)
    assert "has changed since" in call("register", file, "--name", "x", status=2).stderr
    assert load_findings("loans").digest == first.digest
    second = run(file, recipe(workdir))
    assert load_findings("loans").digest == load_findings(str(file)).digest == second.digest
    write(file, 0)
    assert load_findings("loans.csv").digest == first.digest

    run(write(workdir / "archive/loans.csv", 1), recipe(workdir), metric="f1")
    assert load_findings("loans").metric == "f1"

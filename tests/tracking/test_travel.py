"""A local store after `mv` and `cp -a`, whether this release or 0.1.0 made it."""

import shutil
import tarfile
from pathlib import Path

import mlflow
import pandas as pd
import pytest

import glassgap
from glassgap.tracking import load_findings, load_study
from tests.made_up import loans
from tests.support import ROOT, csv
from tests.tracking.studies import call, dump, recipe, run, runs, snapshot, version_tags

RELEASED = ROOT / "tests/released/v0_1_0"
OLD_STUDY = "e40f58a2e037"


@pytest.fixture(autouse=True)
def default_store(tmp_path, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def released(tmp_path, monkeypatch):
    with tarfile.open(RELEASED / "store.tar.xz") as archive:
        archive.extractall(tmp_path / "lending", filter="data")
    monkeypatch.chdir(tmp_path / "lending")
    return Path.cwd()


def test_a_store_of_0_1_0_reads_as_it_did(released):
    printed, found = csv((RELEASED / "results.csv").read_text()), csv(call("results").stdout)
    pd.testing.assert_frame_equal(found[printed.columns], printed)
    assert list(found["entry"][found["recommended"]]) == ["scorecard", "ripper"]

    pooled, own = load_findings("loans"), load_findings("loans", seed=1)
    assert pooled.verdicts["recommended"] == pooled.verdicts["white_box"]
    assert pooled.pooled["surrogate"].high == pytest.approx(0.7240225362)
    assert own.evaluation.gaps["recommended"].low == pytest.approx(-0.1179751527)
    assert own.test_scores["recommended"] == pytest.approx(0.8358208955) and not own.pooled
    for dataset in ("loans", "grades"):
        call("report", "--dataset", dataset, "--out", dataset)
        assert "too little data" in Path(dataset, "report.html").read_text("utf-8").lower()

    # MLflow's loader runs the code that 0.1.0 stored with the version.
    file = RELEASED / "applicants.csv"
    expected = mlflow.pyfunc.load_model("models:/loans/1").predict(csv(file.read_text()))
    answers = csv(call("predict", "models:/loans@champion", file).stdout)
    pd.testing.assert_frame_equal(answers.iloc[:, :2], expected.iloc[:, :2], check_dtype=False)
    assert "/srv/lending" not in dump("mlflow.db")


def test_a_store_of_0_1_0_takes_new_versions_and_studies(released):
    before = snapshot(released / "mlruns")
    call("register", RELEASED / "loans.csv", "--name", "loans")
    assert version_tags("loans")["entry"] == "scorecard"
    call("register", "loans", "--name", "loans", "--seed", 1, "--entry", "tree")
    assert glassgap.load_model("models:/loans/3").size == 7

    new = run(RELEASED / "loans.csv", recipe(released))
    assert load_findings("loans").study == load_study().study == new.study
    assert len(load_study(OLD_STUDY).runs) == 10
    call("register", RELEASED / "loans.csv", "--name", "loans", "--study", OLD_STUDY)
    assert before.items() <= snapshot(released / "mlruns").items()


def test_a_store_travels_whole_and_a_copy_leaves_the_original_alone(tmp_path, monkeypatch):
    first, moved, copy = (tmp_path / name for name in ("first", "moved 100%", "copy"))
    first.mkdir()
    monkeypatch.chdir(first)
    loans(150).to_csv("loans.csv", index=False)
    model = run("loans.csv", recipe(first)).recommended.load()
    uri = call("register", "loans", "--name", "risk").stdout.strip()

    monkeypatch.chdir(first.rename(moved))
    assert glassgap.load_model(uri) == model
    [logged, _] = mlflow.MlflowClient().search_logged_models(["1"])
    for address in (uri, logged.model_uri, f"runs:/{logged.source_run_id}/model"):
        assert len(mlflow.pyfunc.load_model(address).predict(loans(5))) == 5

    shutil.copytree(moved, copy)
    before = snapshot(moved)
    monkeypatch.chdir(copy)
    run("loans.csv", recipe(copy), tolerance=0.3)
    loans(150, seed=1).to_csv("loans.csv", index=False)
    run("loans.csv", recipe(copy))
    call("register", "loans", "--name", "risk")
    assert snapshot(moved) == before
    shutil.rmtree(moved)
    assert glassgap.load_model("models:/risk/1") == model != glassgap.load_model(uri)


def test_artifacts_go_beside_the_store_unless_the_user_chose_a_place(workdir, monkeypatch):
    (workdir / "project").mkdir()
    monkeypatch.chdir(workdir / "project")
    mlflow.MlflowClient().create_experiment("chosen", str(workdir / "project/big disk"))
    for experiment in ("glassgap", "chosen"):
        glassgap.compare(loans(120), "default", recipe=recipe(workdir), experiment=experiment)
    places = {Path(run.info.artifact_uri).parents[1] for run in runs("dataset")}
    assert places == {workdir / "mlruns/2", workdir / "project/big disk"}
    assert list(Path().iterdir()) == [Path("big disk")]


def test_an_old_file_store_neither_diverts_the_default_nor_is_written_to(
    new_store, tmp_path, monkeypatch, capsys
):
    with new_store(tmp_path):
        monkeypatch.delenv("MLFLOW_TRACKING_URI")
        Path("mlruns/1").mkdir(parents=True)
        Path("mlruns/1/meta.yaml").write_text("name: mine")
        result = glassgap.compare(loans(120), "default", recipe=recipe(tmp_path))
        assert glassgap.load_model(result.register("risk")) == result.model
        assert list(snapshot(Path("mlruns"))) == [Path("mlruns/1/meta.yaml")]
        assert "set MLFLOW_TRACKING_URI=sqlite:///" in capsys.readouterr().err
        monkeypatch.undo()

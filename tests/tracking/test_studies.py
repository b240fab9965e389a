"""Studies through the Python call, on a real store."""

import shutil
from dataclasses import replace
from pathlib import Path

import mlflow
import pandas as pd
import pytest

import glassgap
from glassgap.errors import StoreError
from glassgap.run.inputs import plan_study
from glassgap.run.pipeline import run_study
from glassgap.settings import Settings
from glassgap.tables.sources import Source
from glassgap.tracking import layout, load_findings, load_study, store
from tests import faulty
from tests.made_up import loans
from tests.support import source
from tests.tracking.studies import SMALL, OneThread, recipe, runs, version_tags


class Counted:
    """Runs studies with a black box that counts its fits."""

    def __init__(self, folder):
        self.folder, self.trace = folder, folder / "trace"
        self.entries = [faulty.entry("bayes", trace=str(self.trace)), *SMALL[1:]]

    def compare(self, frame, folds=2, **options):
        self.trace.write_text("")
        options.setdefault("recipe", recipe(self.folder, self.entries, folds=folds))
        result = glassgap.compare(frame, target="default", **options)
        return result, len(self.trace.read_text().split())


def run_several(sources, recipe, **options):
    study, load = plan_study(Settings(recipe=recipe, **options), sources)
    return run_study(study, sources, load, OneThread())


def test_repeats_are_pooled_once_however_often_they_are_run(workdir):
    counted = Counted(workdir)
    result, _ = counted.compare(loans(200), repeats=2)
    table = load_study().runs
    scores = table.pivot(index="seed", columns="entry", values="test_roc_auc")
    recommended = table[table["recommended"]].set_index("seed")["test_roc_auc"]
    assert list(recommended.index) == [0, 1]
    assert result.verdict.gap == pytest.approx((scores["bayes"] - recommended).mean())
    again, fits = counted.compare(loans(200), repeats=2)
    assert (again.verdict, fits) == (result.verdict, 0)
    assert load_findings("table").verdicts == result.findings.verdicts


def test_a_rerun_repeats_nothing_and_a_change_reuses_nothing(workdir):
    counted, frame = Counted(workdir), loans(150)
    first, fits = counted.compare(frame)
    table = load_study().runs
    again, refits = counted.compare(frame)
    assert fits and not refits and again.to_html() == first.to_html()
    assert load_study().runs.equals(table)

    frame.loc[5, "age"] += 1
    edited, refits = counted.compare(frame)
    newer = load_study().runs
    assert (refits, edited.findings.study) == (fits, first.findings.study)
    assert len(newer) == 3 and not set(newer["run_id"]) & set(table["run_id"])

    other, refits = counted.compare(frame, folds=3)
    assert refits > fits and load_study().study == other.findings.study != first.findings.study
    assert load_study(first.findings.study).runs.equals(newer)
    assert len({run.info.run_name for run in runs("dataset")}) == 2


def test_a_new_tolerance_rewrites_the_verdict_and_fits_nothing(workdir):
    counted = Counted(workdir)
    strict, _ = counted.compare(loans(150), tolerance=0.0001)
    lenient, fits = counted.compare(loans(150), tolerance=0.5)
    assert strict.verdict.ruling != lenient.verdict.ruling == "good enough" and not fits
    assert load_findings("table").evaluation == strict.findings.evaluation
    client, [parent] = mlflow.MlflowClient(), runs("dataset")
    assert (parent.data.tags["verdict"], parent.info.status) == ("good enough", "FINISHED")
    assert len(client.get_metric_history(parent.info.run_id, "gap")) == 1
    page = Path(client.download_artifacts(parent.info.run_id, "report.html"))
    assert page.read_text(encoding="utf-8") == lenient.to_html()
    strict.register("risk")
    assert version_tags("risk")["verdict"] == strict.verdict.ruling


def test_a_renamed_recipe_and_a_users_nested_run_block_nothing(workdir):
    counted = Counted(workdir)
    counted.compare(loans(150))
    client, [parent] = mlflow.MlflowClient(), runs("dataset")
    own = client.create_run(parent.info.experiment_id, tags={layout.PARENT: parent.info.run_id})
    copy = shutil.copy(workdir / "recipe.yaml", workdir / "copy.yaml")
    result, fits = counted.compare(loans(150), recipe=copy)
    assert not fits and glassgap.load_model(result.register("risk")) == result.model
    kept = client.get_run(own.info.run_id).info
    assert (kept.status, kept.lifecycle_stage) == ("RUNNING", "active")


def test_a_failed_trial_keeps_its_cause(workdir):
    once = faulty.entry("bayes", fault="raise", once=str(workdir / "raised")) | {"trials": 2}
    space = {"search": {"pause": {"low": 1e-7, "high": 1e-6}}}
    spaces = {"faulty": faulty.SPACES["faulty"] | space}
    glassgap.compare(loans(150), "default", recipe=recipe(workdir, [once, SMALL[1]], spaces))
    [run] = [run.info.run_id for run in runs("model") if run.data.tags["entry"] == "bayes"]
    trials = pd.read_csv(mlflow.MlflowClient().download_artifacts(run, "trials.csv"))
    assert list(trials["state"]) == ["FAIL", "COMPLETE"]
    assert trials["cause"][0] == "RuntimeError: this model is broken"


def test_a_run_is_read_once_while_others_are_being_written(workdir, monkeypatch):
    with store.connect() as reader:
        writer, tags = mlflow.MlflowClient(), layout.kind("model")
    before = [writer.create_run("0", start_time=i + 1, tags=tags).info.run_id for i in range(7)]
    search = reader.client.search_runs

    def search_then_write(*args, **kwargs):
        page = search(*args, **kwargs)
        writer.create_run("0", tags=tags)
        return page

    monkeypatch.setattr(store, "PAGE_SIZE", 3)
    monkeypatch.setattr(reader.client, "search_runs", search_then_write)
    assert [run.info.run_id for run in reader.search(["0"], tags)] == before[::-1]


def test_several_datasets_get_a_report_and_an_unusable_one_stops_no_other(workdir):
    sources = [source(f"set {seed}", loans(120, seed)) for seed in range(2)]
    table = sources[0].load()
    broken = Source("broken", 1, lambda: replace(table, name="broken", groups=table.labels))
    done = run_several([*sources, broken], recipe(workdir))
    assert [findings.dataset for findings in done.findings] == ["set 0", "set 1"]
    assert done.failures[0].startswith("broken: --group gives 2 groups")
    assert load_study().planned == ("set 0", "set 1", "broken")
    [report] = runs("report")
    page = mlflow.MlflowClient().download_artifacts(report.info.run_id, "report.html")
    assert "set 1" in Path(page).read_text(encoding="utf-8")


def test_runs_of_a_later_format_are_refused(workdir):
    tags = {layout.FORMAT: "3", layout.KIND: "dataset", layout.ASKED: "1"}
    mlflow.MlflowClient().create_run("0", tags=tags)
    with pytest.raises(StoreError, match="format version 3"):
        load_study()

"""Studies through the Python call, with real workers and a real store."""

import json
from dataclasses import replace
from pathlib import Path

import mlflow
import pandas as pd
import pytest

import glassgap
from glassgap.errors import StoreError
from glassgap.run.pipeline import run_study
from glassgap.study.definition import Study
from glassgap.tables.sources import Source
from glassgap.tracking import layout, load_findings, load_study, store
from tests import faulty
from tests.made_up import loans
from tests.support import TINY, comparable, source, write_recipe


def test_compare_returns_the_model_the_verdict_and_a_page(workdir):
    frame = loans(400)
    result = glassgap.compare(
        frame, target="default", recipe=write_recipe(workdir), repeats=3, jobs=1
    )
    assert frame.equals(loans(400))
    assert "resampled t" in result.verdict.method and result.verdict.low < result.verdict.high
    assert result.model in (result.white_box, result.surrogate)
    assert glassgap.load_model(result.register("risk")) == result.model
    assert result._repr_html_().startswith("<iframe") and "tree_surrogate" in repr(result)
    assert result.leaderboard["best"].sum() == 3

    runs = load_study().runs
    best = runs[runs["best"]].pivot(index="seed", columns="role", values="test_f1")
    assert list(best.index) == [0, 1, 2]
    gaps = best["black_box"] - best[result.findings.preferred]
    assert result.verdict.gap == pytest.approx(gaps.mean())
    assert load_findings("table") == result.findings and result.findings.seed == 0


def test_a_rerun_repeats_nothing_and_a_change_reuses_nothing(workdir):
    trace = workdir / "trace"
    entries = [faulty.entry("bayes", trace=str(trace)), *TINY[1:]]

    def run(frame, **settings):
        trace.write_text("")
        recipe = write_recipe(workdir, entries, faulty.SPACES, **settings)
        findings = glassgap.compare(frame, target="default", recipe=recipe, jobs=1).findings
        return findings, len(trace.read_text().split()), load_study().runs

    frame = loans(200)
    first, fits, runs = run(frame)
    again, refits, same = run(frame)
    assert (fits, refits, again) == (6, 0, first) and same.equals(runs)

    frame.loc[5, "age"] += 1
    edited, fits, newer = run(frame)
    assert (fits, edited.study) == (6, first.study) and edited.digest != first.digest
    assert len(newer) == 4 and not set(newer["run_id"]) & set(runs["run_id"])

    other, fits, _ = run(frame, folds=3)
    assert fits == 4 and load_study().study == other.study != first.study
    assert load_study(first.study).runs.equals(newer)


def test_several_datasets_give_the_same_results_on_any_number_of_workers(workdir, monkeypatch):
    study = Study.load(write_recipe(workdir))
    sources = [source(f"set {seed}", loans(120, seed)) for seed in range(3)]
    for jobs in (1, 3):
        assert run_study(study, sources, jobs=jobs, experiment=f"on {jobs}").failures == []
    one = load_study(experiment="on 1")
    monkeypatch.setattr(store, "PAGE_SIZE", 5)
    three = load_study()
    assert len(three.runs) == 12 and three.planned == ("set 0", "set 1", "set 2")
    pd.testing.assert_frame_equal(comparable(one.runs), comparable(three.runs))
    pd.testing.assert_frame_equal(one.properties, three.properties)

    client = mlflow.MlflowClient()
    experiment = client.get_experiment_by_name("on 3").experiment_id
    [report] = client.search_runs([experiment], f"tags.`{layout.KIND}` = 'report'")
    assert "set 2" in Path(client.download_artifacts(report.info.run_id, "report.html")).read_text()


def test_a_run_is_read_once_while_others_are_being_written(workdir, monkeypatch):
    reader, writer, tags = store.Store(), mlflow.MlflowClient(), {layout.FORMAT: "1"}
    before = [writer.create_run("0", start_time=i + 1, tags=tags).info.run_id for i in range(7)]
    search = reader.client.search_runs

    def search_then_write(*args, **kwargs):
        page = search(*args, **kwargs)
        writer.create_run("0", tags=tags)
        return page

    monkeypatch.setattr(store, "PAGE_SIZE", 3)
    monkeypatch.setattr(reader.client, "search_runs", search_then_write)
    assert [run.info.run_id for run in reader.search(["0"], tags)] == before[::-1]


def test_one_unusable_dataset_stops_no_other(workdir):
    good = source("good", loans(120))
    broken = replace(good.load(), name="broken", groups=good.load().labels)
    done = run_study(
        Study.load(write_recipe(workdir, TINY[:2])),
        [good, Source("broken", 1, lambda: broken)],
        jobs=1,
    )
    assert [findings.dataset for findings in done.findings] == ["good"]
    assert done.failures[0].startswith("broken: --group gives 2 groups")


def test_runs_of_a_later_format_are_refused(workdir):
    client = mlflow.MlflowClient()
    tags = {layout.FORMAT: "2", layout.KIND: "dataset", layout.ASKED: "1"}
    client.create_run("0", tags=tags)
    with pytest.raises(StoreError, match="format version 2"):
        load_study()


def test_stored_findings_of_format_one_still_open():
    text = (Path(__file__).parent / "findings_v1.json").read_text()
    findings = layout.FINDINGS.validate_json(text)
    assert json.loads(layout.FINDINGS.dump_json(findings)) == json.loads(text)
    assert findings.winner("surrogate").load().size == findings.winner("surrogate").metrics["size"]

"""A real `mlflow server` on PostgreSQL with proxied artifacts, and a really served model."""

import json
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager

import pandas as pd
import requests
from playwright.sync_api import TimeoutError as BrowserTimeoutError
from playwright.sync_api import sync_playwright

from glassgap import load_model
from glassgap.tracking import load_findings, load_study, log_evaluation
from tests.made_up import loans
from tests.support import (
    QUIET,
    answers,
    background,
    command,
    environment,
    free_port,
    glassgap,
    until,
)


@contextmanager
def mlflow_server(database, port, artifacts):
    arguments = [
        "mlflow",
        "server",
        "--backend-store-uri",
        database,
        "--artifacts-destination",
        artifacts,
    ]
    arguments += ["--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    with background(
        arguments, env=environment(MLFLOW_SERVER_ENABLE_JOB_EXECUTION="false"), **QUIET
    ):
        until(lambda: answers(f"http://127.0.0.1:{port}/health"))
        yield


def test_a_study_over_http_outlasts_an_outage_and_shows_in_the_ui(
    job, postgres, workdir, monkeypatch
):
    port, artifacts = free_port(), workdir / "artifacts"
    url = f"http://127.0.0.1:{port}"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", url)
    assert "failed" in glassgap("results", status=2).stderr

    # The first outage outlasts the study's patience, so the study ends with its results in hand.
    impatient = {
        "env": environment(GLASSGAP_STORE_PATIENCE="1"),
        "stderr": subprocess.PIPE,
        "text": True,
    }
    with mlflow_server(postgres, port, artifacts):
        study = subprocess.Popen(command(*job.arguments), **impatient)
        until(job.fits)
    assert "Finished models are kept" in study.communicate(timeout=200)[1]
    assert study.returncode == 2
    fits = job.fits()
    assert len(fits) == job.all_fits

    with mlflow_server(postgres, port, artifacts):
        glassgap(*job.arguments)
        job.assert_whole()
        assert list(artifacts.rglob("MLmodel")) and not (workdir / "mlruns").exists()
        uri = glassgap("register", "loans", "--name", "risk", "--role", "surrogate").stdout.strip()
        surrogate = load_study().runs.query("role == 'surrogate'").iloc[0]
        assert load_model(uri).size == surrogate["size"]
        assert_the_ui_shows(url, load_study().datasets["run_id"][0])
        assert log_evaluation(uri, name="may", metrics={"roc_auc": 0.8}, files={"a.txt": "a"})

        # The second outage is waited out.
        job.trace.unlink()
        patient = subprocess.Popen(command(*job.arguments, "--seed", 1), env=environment(), **QUIET)
        until(job.fits)
    until(lambda: len(job.fits()) >= job.all_fits)
    with mlflow_server(postgres, port, artifacts):
        assert patient.wait(200) == 0
        assert len(job.fits()) == job.all_fits
        assert list(load_study().runs.query("seed == 1")["status"]) == ["FINISHED"] * (job.runs - 1)


def test_ctrl_c_stops_the_wait_for_a_server(job, workdir, monkeypatch):
    port = free_port()
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    with ExitStack() as stack:
        with mlflow_server(f"sqlite:///{workdir}/mlflow.db", port, workdir / "artifacts"):
            options = {"stderr": subprocess.PIPE, "text": True}
            study = stack.enter_context(background(command(*job.arguments), **options))
            until(job.fits)
        assert any("Trying again for up to 600 s" in line for line in study.stderr)
        study.send_signal(signal.SIGINT)
        assert "Traceback" not in study.communicate(timeout=30)[1]
    assert study.returncode == 128 + signal.SIGINT


def assert_the_ui_shows(url, run_id):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.goto(f"{url}/#/experiments/1/runs/{run_id}")
        page.get_by_text(load_findings("loans").verdicts["recommended"].ruling).first.wait_for(
            timeout=90_000
        )

        # The steps for comparing runs, as docs/tracking.md gives them.
        page.set_default_timeout(90_000)
        page.goto(f"{url}/#/experiments/1/runs")
        search = page.get_by_placeholder("metrics.rmse")
        search.fill("tags.dataset = 'loans' and tags.best = 'True'")
        search.press("Enter")
        page.get_by_text("4 matching runs").wait_for()
        rows = page.locator(".ag-pinned-left-cols-container .ag-row")
        rows.first.wait_for()
        try:  # MLflow unfolds an experiment's only parent by itself, but not on every load.
            rows.filter(has_text="champion / ").first.wait_for(timeout=5000)
        except BrowserTimeoutError:
            rows.get_by_role("button").first.click()
        for entry in ("champion", "tree_surrogate"):
            rows.filter(has_text=f"{entry} / ").locator("input[type=checkbox]").first.click()
        page.get_by_role("button", name="Compare", exact=True).click()
        page.get_by_text("Comparing 2 Runs").first.wait_for()
        page.goto(f"{url}/#/experiments/1/runs/{run_id}/artifacts/report.html")
        assert "tolerance" in page.frame_locator("iframe").locator("body").inner_text(
            timeout=90_000
        )


def test_the_served_model_answers_json_and_csv_without_glassgap(job, workdir):
    glassgap(*job.arguments)
    uri = glassgap("register", "loans", "--name", "risk", "--role", "white_box").stdout.strip()
    rows = loans(40, seed=1).drop(columns="default").replace({"job": {"None": "astronaut"}})
    rows.loc[0] = None
    rows.loc[0, "owner"] = "yes"
    expected = load_model(uri).predict(rows)
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    (workdir / "shadow").mkdir()
    (workdir / "shadow" / "glassgap.py").write_text(
        "raise ImportError('glassgap is not installed')"
    )
    env = environment(
        PYTHONPATH=str(workdir / "shadow"), MLFLOW_ALLOW_PICKLE_DESERIALIZATION="false"
    )
    serve = [
        "mlflow",
        "models",
        "serve",
        "-m",
        uri,
        "--env-manager",
        "local",
        "-h",
        "127.0.0.1",
        "-p",
        str(port),
    ]
    with background(serve, env=env, **QUIET):
        until(lambda: answers(f"{url}/ping"))
        for part in (rows, rows[:1]):
            for request in (
                {"json": {"dataframe_records": json.loads(part.to_json(orient="records"))}},
                {
                    "json": {
                        "dataframe_split": json.loads(part.to_json(orient="split", index=False))
                    }
                },
                {"data": part.to_csv(index=False), "headers": {"Content-Type": "text/csv"}},
            ):
                reply = requests.post(f"{url}/invocations", timeout=30, **request)
                assert reply.ok, reply.text
                served = pd.DataFrame(reply.json()["predictions"])
                pd.testing.assert_frame_equal(served, expected[: len(part)], check_dtype=False)

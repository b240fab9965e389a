"""Outages and refusals, and sharing MLflow with the caller and with other commands."""

import json
import logging
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import mlflow
import pytest

import glassgap
from glassgap.errors import StoreError
from glassgap.tracking import load_study
from glassgap.tracking.parent import parent_run
from glassgap.tracking.session import open_session
from glassgap.tracking.store import connect
from tests.made_up import loans
from tests.tracking.studies import recipe, runs


@pytest.fixture
def replies(monkeypatch):
    """A server on loopback that gives the replies in this list, and the last one for ever."""
    script = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = script.pop(0) if script[1:] else script[0]
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv(
            "MLFLOW_TRACKING_URI", f"http://me:secret@127.0.0.1:{server.server_port}"
        )
        monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        monkeypatch.setenv("GLASSGAP_STORE_PATIENCE", "20")
        yield script
        server.shutdown()


def session(planned=()):
    return open_session("0" * 12, {}, planned, None, print)


@pytest.mark.parametrize(
    "reply",
    [
        (401, "Unauthorized"),
        (403, json.dumps({"error_code": "PERMISSION_DENIED"})),
        (403, json.dumps({"message": "a proxy's own answer"})),
        (400, json.dumps({"error_code": "INVALID_PARAMETER_VALUE"})),
    ],
)
def test_a_refusal_is_not_retried(replies, reply):
    replies += [reply, (200, json.dumps({"experiment": {}}))]
    with connect() as store, pytest.raises(StoreError) as raised:
        store.retry(lambda: store.client.get_experiment("0"), print)
    assert "secret" not in str(raised.value)


def test_an_outage_is_waited_out_until_the_study_is_stopped(replies):
    replies += [(503, ""), (200, json.dumps({"experiment": {}})), (503, "")]
    notices = []
    with connect() as store:
        store.retry(lambda: store.client.get_experiment("0"), notices.append)
        assert len(notices) == 1 and "up to 20 s" in notices[0] and "secret" not in notices[0]
        started = time.monotonic()
        with pytest.raises(StoreError, match="Stopped"):
            store.retry(lambda: store.client.get_experiment("0"), lambda _: store.stopping.set())
    assert time.monotonic() - started < 10


def test_stopping_ends_the_wait_for_another_command(workdir):
    with session() as first, parent_run(first, "loans", "0", 0, {}), session() as second:
        with ThreadPoolExecutor() as driver:
            waiting = driver.submit(parent_run(second, "loans", "0", 0, {}).__enter__)
            assert wait([waiting], timeout=0.2).not_done
            second.stop()
        assert "another command" in str(waiting.exception())


def test_the_callers_experiment_is_used_and_the_rest_of_mlflow_is_left_alone(workdir, monkeypatch):
    # `set_experiment` leaves these two set, so they are patched to be put back.
    monkeypatch.setattr("mlflow.tracking.fluent._active_experiment_id", None)
    monkeypatch.setenv("MLFLOW_EXPERIMENT_ID", "0")
    mlflow.set_experiment("mine")
    logger = logging.getLogger("mlflow")
    monkeypatch.setattr(logger, "level", logging.WARNING)
    before = dict(os.environ)
    with mlflow.start_run() as own:
        assert glassgap.compare(loans(120), "default", recipe=recipe(workdir)).experiment == "mine"
        assert mlflow.active_run() is own
    assert runs("dataset")[0].info.experiment_id == own.info.experiment_id
    assert logger.level == logging.WARNING and dict(os.environ) == before


def test_only_a_launcher_that_died_is_marked_killed(workdir, monkeypatch):
    client = mlflow.MlflowClient()
    dead, alive, ending, last = (client.create_run("0").info.run_id for _ in range(4))

    def launch(run_id):
        monkeypatch.setenv("MLFLOW_RUN_ID", run_id)
        return session()

    with launch(dead) as first:
        mark = first.store.location.workspace / "launchers" / dead
        assert mark.exists()
    mark.touch()  # As SIGKILL would have left it.
    with launch(ending):
        pass
    with launch(alive), launch(last):
        statuses = [client.get_run(run).info.status for run in (dead, alive, ending, last)]
    assert statuses == ["KILLED", "RUNNING", "RUNNING", "RUNNING"]


def test_a_study_needs_no_writable_home(workdir, monkeypatch):
    Path("not a folder").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(workdir / "not a folder"))
    glassgap.compare(loans(120), "default", recipe=recipe(workdir))
    assert list(load_study().runs["status"]) == ["FINISHED"] * 3


def test_more_datasets_than_a_tag_can_list_are_stored(workdir):
    names = tuple(f"a dataset with a long name {i}" for i in range(400))
    with session(names) as opened, parent_run(opened, names[0], "0", 0, {}):
        assert json.loads(runs("dataset")[0].data.tags["glassgap.planned"])[0] == names[0]

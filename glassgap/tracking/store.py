"""The connection to a tracking store, with its failures turned into plain messages."""

from __future__ import annotations

import hashlib
import logging
import os
import shutil
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

import mlflow
import platformdirs
from filelock import FileLock
from mlflow.entities import Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException
from sqlalchemy import Engine, event
from sqlalchemy.exc import SQLAlchemyError

from glassgap.errors import StoreError
from glassgap.tracking import layout

DEFAULT_EXPERIMENT = "glassgap"
PAGE_SIZE = 1000
#: MLflow's codes for errors whose first cause says more than their own message.
_OUTAGES = ("INTERNAL_ERROR", "TEMPORARILY_UNAVAILABLE")

# MLflow's own retries take four minutes to admit that a server is down. A running study waits
# for longer than that by itself, and a command that only reads should say so at once.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "1")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
# Otherwise closing a run on a server prints its address to standard output.
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
# Otherwise MLflow copies the lock files of whatever project is in the working directory.
os.environ.setdefault("MLFLOW_UV_AUTO_DETECT", "false")


class Store:
    """The store that ``MLFLOW_TRACKING_URI`` names, else SQLite in the working directory."""

    def __init__(self, *, create: bool = False) -> None:
        # MLflow logs a traceback for each error that it also raises.
        logging.getLogger("mlflow").setLevel(logging.CRITICAL)
        self.uri = mlflow.get_tracking_uri()
        self.file: Path | None = None
        if self.uri.startswith("sqlite:///"):
            self.file = Path(
                unquote(self.uri.removeprefix("sqlite:///").partition("?")[0])
            ).resolve()
        # A URI can hold a password, so messages and folder names never show it whole.
        parts = urlsplit(self.uri)
        self.name = str(
            self.file or parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
        )
        key = hashlib.sha256(self.name.encode()).hexdigest()[:16]
        self.local = platformdirs.user_cache_path("glassgap") / "stores" / key
        self._lock = threading.RLock()
        with self.calling():
            if self.file and not self.file.exists():
                if not create:
                    raise StoreError(
                        f"There is no tracking store at {self.file}. Run a study here first, or "
                        "set MLFLOW_TRACKING_URI."
                    )
                self._create(self.file)
            self.client = mlflow.MlflowClient(self.uri)

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Use the store from one thread at a time, and word its errors for a user."""
        with self._lock:
            try:
                yield
            except (MlflowException, SQLAlchemyError, OSError) as error:
                cause = error
                while cause.__cause__ or cause.__context__:
                    cause = cause.__cause__ or cause.__context__  # type: ignore[assignment]
                refused = isinstance(error, MlflowException) and error.error_code not in _OUTAGES
                reason = (
                    str(error if refused else cause).splitlines()[0].replace(self.uri, self.name)
                )
                raise StoreError(f"The tracking store {self.name} failed: {reason}") from error

    def insist(self, action: Callable[[], None], notify: Callable[[str], None]) -> None:
        """Repeat an action until a store that is down is back, for as long as the user allows."""
        patience = float(os.environ.get("GLASSGAP_STORE_PATIENCE", 3 if self.file else 600))
        deadline, told = time.monotonic() + patience, False
        while True:
            try:
                with self.calling():
                    return action()
            except StoreError as error:
                if time.monotonic() >= deadline:
                    raise
                if not told:
                    notify(f"{error}\nTrying again for up to {patience:g} s.")
                told = True
                time.sleep(1)

    def experiment(self, name: str) -> str:
        """Return an experiment's id, creating it if need be."""
        with self.calling():
            if not (found := self.client.get_experiment_by_name(name)):
                try:
                    kind = {"mlflow.experimentKind": "custom_model_development"}
                    return self.client.create_experiment(name, tags=kind)
                except MlflowException:
                    # Another study may have created it in the meantime.
                    if not (found := self.client.get_experiment_by_name(name)):
                        raise
            if found.lifecycle_stage != "active":
                raise StoreError(
                    f"The experiment {name!r} is deleted. Restore it, or name another."
                )
            return found.experiment_id

    def search(
        self, experiments: list[str], tags: Mapping[str, str], *, latest: bool = False
    ) -> list[Run]:
        """Return every run with these tags, or only the one that was asked for last.

        The values go into a filter, so they must be ids and hashes, never a user's text.
        """
        query = " and ".join(f"tags.`{key}` = '{value}'" for key, value in tags.items())
        order = [f"tags.`{layout.ASKED}` DESC"] if latest else None
        # Pages are offsets, so a run that is written meanwhile pushes another onto two of them.
        runs: dict[str, Run] = {}
        token = None
        with self.calling():
            while True:
                size = 1 if latest else PAGE_SIZE
                page = self.client.search_runs(
                    experiments, query, max_results=size, order_by=order, page_token=token
                )
                runs |= {run.info.run_id: layout.checked(run) for run in page}
                if latest or not (token := page.token):
                    return list(runs.values())

    def log(
        self,
        run_id: str,
        *,
        metrics: Mapping[str, float] = {},
        params: Mapping[str, object] = {},
        tags: Mapping[str, object] = {},
    ) -> None:
        now = int(time.time() * 1000)
        self.client.log_batch(
            run_id,
            [Metric(key, value, now, 0) for key, value in metrics.items()],
            [Param(key, str(value)) for key, value in params.items()],
            [RunTag(key, str(value)) for key, value in tags.items()],
        )

    @contextmanager
    def uploading(self, run_id: str) -> Iterator[Path]:
        """Give a folder whose files become the run's artifacts."""
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
            self.client.log_artifacts(run_id, folder)

    def read(self, run_id: str, name: str) -> bytes:
        with self.calling(), tempfile.TemporaryDirectory() as folder:
            return Path(self.client.download_artifacts(run_id, name, folder)).read_bytes()

    def _create(self, file: Path) -> None:
        """Build a new SQLite store aside, since one that is cut off half-way never opens again."""
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.local / "create.lock"), tempfile.TemporaryDirectory() as folder:
            if not file.exists():
                shutil.rmtree(self.local / "outbox", ignore_errors=True)
                draft = Path(folder, "draft.db")
                with _unsynced(draft):
                    mlflow.MlflowClient(f"sqlite:///{draft.as_posix()}").search_experiments()
                Path(shutil.copyfile(draft, file.with_name(f"{file.name}.new"))).replace(file)


@contextmanager
def _unsynced(draft: Path) -> Iterator[None]:
    """Spare a draft the wait for the disk after each of MLflow's hundreds of schema changes."""

    def hurry(connection: object, _: object) -> None:
        if isinstance(connection, sqlite3.Connection):
            file = connection.execute("PRAGMA database_list").fetchone()[2]
            if Path(file).resolve() == draft.resolve():
                connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")

    event.listen(Engine, "connect", hurry)
    try:
        yield
    finally:
        event.remove(Engine, "connect", hurry)

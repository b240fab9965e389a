"""The connection to a tracking store."""

import logging
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import mlflow
import tenacity
from filelock import FileLock
from mlflow.entities import Dataset, DatasetInput, LoggedModelInput, Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repo import ArtifactRepository
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from glassgap.errors import InputError, StoreError
from glassgap.tracking import failures, layout, sqlite
from glassgap.tracking.failures import OutageError
from glassgap.tracking.location import Location, cache_folder

PAGE_SIZE = 1000
MLFLOW_SETTINGS = {
    # MLflow's own retries take four minutes to admit that a server is down. A running study waits
    # for longer than that by itself, and a command that only reads should say so at once.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # Otherwise closing a run on a server prints its address to standard output.
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # Otherwise MLflow copies the lock files of whatever project is in the working directory.
    "MLFLOW_UV_AUTO_DETECT": "false",
}


@contextmanager
def connect(*, create: bool = False) -> Iterator[Store]:
    """Open the store that the user named, else SQLite in the working directory.

    MLflow is set up for us meanwhile, and left to the caller as it was.
    """
    location = Location.current()
    settings = MLFLOW_SETTINGS | {"MLFLOW_TRACKING_URI": location.uri}
    unset = {name: value for name, value in settings.items() if not os.environ.get(name)}
    # MLflow logs a traceback for each error that it also raises.
    logger, quiet = logging.getLogger("mlflow"), logging.CRITICAL
    level = logger.level
    os.environ.update(unset)
    logger.setLevel(quiet)
    try:
        yield Store(location, create=create)
    finally:
        if level != quiet:  # Else an enclosing use will restore it.
            logger.setLevel(level)
        for name in unset:
            os.environ.pop(name, None)


class Store:
    """An open store, shared by a study's threads. Use :func:`connect`.

    Attributes
    ----------
    stopping : Event
        Set it to end every wait for the store.
    """

    def __init__(self, location: Location, *, create: bool) -> None:
        self.location = location
        self.stopping = threading.Event()
        self._lock = threading.RLock()
        with self.calling():
            if (file := location.file) and not file.exists():
                self._create(file, allowed=create)
            self.client = mlflow.MlflowClient(location.uri)
            if file:
                sqlite.relocate(file)

    @contextmanager
    def calling(self) -> Iterator[None]:
        """Use the store from one thread at a time, and word its errors for a user."""
        with self._lock:
            try:
                yield
            except failures.RAISED as error:
                raise failures.store_error(error, self.location) from error

    def retry(self, action: Callable[[], None], notify: Callable[[str], None]) -> None:
        """Repeat an action through an outage, for as long as the user allows."""
        patience = self._patience()

        def announce(state: tenacity.RetryCallState) -> None:
            if state.attempt_number == 1 and state.outcome:
                notify(f"{state.outcome.exception()}\nTrying again for up to {patience:g} s.")

        for attempt in tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(OutageError),
            stop=tenacity.stop_after_delay(patience) | tenacity.stop_when_event_set(self.stopping),
            wait=tenacity.wait_fixed(1),
            sleep=tenacity.sleep_using_event(self.stopping),
            before_sleep=announce,
            reraise=True,
        ):
            with attempt, self.calling():
                if attempt.retry_state.attempt_number > 1 and self.stopping.is_set():
                    raise StoreError("Stopped while waiting for the tracking store.")
                action()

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

    def keep_artifacts_beside(self, experiment: str) -> None:
        if self.location.file:
            with self.calling():
                sqlite.keep_artifacts_beside(self.location.file, experiment)

    def search(
        self, experiments: list[str], tags: Mapping[str, str], *, latest: bool = False
    ) -> list[Run]:
        """Return our runs with these tags, or only the one that was asked for last.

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
        run: Run,
        *,
        metrics: Iterable[Metric] = (),
        params: Mapping[str, object] = {},
        tags: Mapping[str, object] = {},
    ) -> None:
        self.client.log_batch(
            run.info.run_id,
            list(metrics),
            [Param(key, str(value)) for key, value in params.items()],
            [RunTag(key, str(value)[: layout.MAX_TAG_LENGTH]) for key, value in tags.items()],
        )

    def log_table(self, run: Run, name: str, digest: str, model_id: str | None = None) -> None:
        """Fill the UI's Dataset column with a name and a hash, and link a model that was used."""
        table = DatasetInput(Dataset(name[-250:], digest, "code", "{}"), [])
        models = [LoggedModelInput(model_id)] if model_id else None
        self.client.log_inputs(run.info.run_id, [table], models=models)

    def delete(self, run: Run) -> None:
        if run.info.status == "RUNNING":
            self.client.set_terminated(run.info.run_id, "KILLED")
        self.client.delete_run(run.info.run_id)

    def artifacts(self, location: str) -> ArtifactRepository:
        # The client remembers each run's folder by its id, which a copied store shares.
        return get_artifact_repository(location, tracking_uri=self.location.uri)

    @contextmanager
    def uploading(self, run: Run) -> Iterator[Path]:
        """Give a folder whose files become the run's artifacts."""
        with tempfile.TemporaryDirectory() as folder:
            yield Path(folder)
            self.artifacts(run.info.artifact_uri).log_artifacts(folder)

    def read(self, run: Run, name: str) -> bytes:
        with self.calling(), tempfile.TemporaryDirectory() as folder:
            file = self.artifacts(run.info.artifact_uri).download_artifacts(name, folder)
            return Path(file).read_bytes()

    def _patience(self) -> float:
        text = os.environ.get("GLASSGAP_STORE_PATIENCE") or ("3" if self.location.file else "600")
        try:
            return float(text)
        except ValueError:
            raise InputError(f"GLASSGAP_STORE_PATIENCE is in seconds; got {text!r}.") from None

    def _create(self, file: Path, *, allowed: bool) -> None:
        if "MLFLOW_RUN_ID" in os.environ:
            raise StoreError(
                f"`mlflow run` opened its run in another store than {file}, since it changes "
                "folder. Give MLFLOW_TRACKING_URI an absolute path."
            )
        if not allowed:
            raise StoreError(
                f"There is no tracking store at {file}. Run a study here first, or set "
                "MLFLOW_TRACKING_URI."
            )
        with FileLock(self.location.workspace / "create.lock"):
            if not file.exists():
                shutil.rmtree(self.location.workspace / "outbox", ignore_errors=True)
                sqlite.create(file, cache_folder())


def as_metrics(
    values: Mapping[str, float], *, step: int = 0, at: int | None = None, **link: str | None
) -> list[Metric]:
    """Stamp values for :meth:`Store.log`, with the time ``at`` in milliseconds or else now.

    ``link`` may give a ``model_id``, and a ``dataset_name`` with its ``dataset_digest``.
    """
    at = at or int(time.time() * 1000)
    return [Metric(key, value, at, step, **link) for key, value in values.items()]

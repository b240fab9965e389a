"""One command's use of the store: its experiment, its launcher run and its report."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from mlflow.entities import Run

from glassgap.tracking import layout, sqlite
from glassgap.tracking.store import Store, connect

DEFAULT_EXPERIMENT = "glassgap"


@dataclass(frozen=True, kw_only=True)
class Session:
    """What the parent runs of one command share. Use :func:`open_session`."""

    store: Store
    study: str
    definition: Mapping[str, Any]
    planned: tuple[str, ...]
    experiment: str
    experiment_name: str
    notify: Callable[[str], None]
    asked: str = field(default_factory=lambda: f"{time.time_ns():020d}")

    def tags(self, kind: str) -> dict[str, str]:
        return layout.kind(kind) | {layout.STUDY: self.study}

    def retry(self, action: Callable[[], None]) -> None:
        self.store.retry(action, self.notify)

    def stop(self) -> None:
        """End every thread's wait for the store, or for another command."""
        self.store.stopping.set()

    def log_report(self, folder: Path) -> None:
        """Store the study's report in a run of its own, in place of the previous one."""
        store = self.store

        def write() -> None:
            for outdated in store.search([self.experiment], self.tags("report")):
                store.delete(outdated)
            name = f"report on study {self.study}"
            run = store.client.create_run(self.experiment, tags=self.tags("report"), run_name=name)
            store.artifacts(run.info.artifact_uri).log_artifacts(str(folder))
            store.client.set_terminated(run.info.run_id)

        self.retry(write)


@contextmanager
def open_session(
    study: str,
    definition: Mapping[str, Any],
    planned: tuple[str, ...],
    experiment: str | None,
    notify: Callable[[str], None],
) -> Iterator[Session]:
    """Open the store, creating a local one if need be, and the experiment to write to."""
    with connect(create=True) as store:
        with store.calling():
            launched_as = os.environ.get("MLFLOW_RUN_ID")
            launcher = store.client.get_run(launched_as) if launched_as else None
            name = experiment or chosen_experiment(store) or DEFAULT_EXPERIMENT
            session = Session(
                store=store,
                study=study,
                definition=definition,
                planned=planned,
                experiment=store.experiment(name),
                experiment_name=name,
                notify=notify,
            )
        if (home := store.location.home) == Path.cwd() and home and sqlite.has_file_store(home):
            notify(
                "mlruns/ holds runs of an earlier MLflow, which a bare `mlflow ui` would open. To "
                f"see this study, set MLFLOW_TRACKING_URI={store.location.uri}"
            )
        with _launched(session, launcher):
            store.keep_artifacts_beside(session.experiment)
            yield session


def chosen_experiment(store: Store) -> str | None:
    """Return the name of the experiment that the user chose by MLflow's own means."""
    # `mlflow.set_experiment` and `mlflow run` set the id, the latter to Default if none was chosen.
    chosen = os.environ.get("MLFLOW_EXPERIMENT_ID")
    if chosen and not (chosen == "0" and "MLFLOW_RUN_ID" in os.environ):
        return store.client.get_experiment(chosen).name
    return os.environ.get("MLFLOW_EXPERIMENT_NAME")


@contextmanager
def _launched(session: Session, launcher: Run | None) -> Iterator[None]:
    """Point the launcher run to the study, and close those of the study that were killed.

    A launcher holds a lock while it works, and leaves a mark on this machine until it ends by
    itself. One without a mark may be at work elsewhere, and is left alone.
    """
    if not launcher:
        yield
        return
    store = session.store
    folder = store.location.workspace / "launchers"
    with store.calling():
        for run in store.search([launcher.info.experiment_id], session.tags("launcher")):
            mark = folder / run.info.run_id
            if run.info.status == "RUNNING" and mark.exists():
                with suppress(Timeout), FileLock(mark.with_suffix(".lock"), timeout=0):
                    if mark.exists():
                        store.client.set_terminated(run.info.run_id, "KILLED")
                        mark.unlink()
        note = f"Launched study {session.study}. Its runs are in experiment {session.experiment}."
        description = {layout.DESCRIPTION: launcher.data.tags.get(layout.DESCRIPTION, note)}
        store.log(launcher, tags=session.tags("launcher") | description)
    mark = folder / launcher.info.run_id
    with FileLock(mark.with_suffix(".lock")):
        mark.touch()
        try:
            yield
        finally:
            mark.unlink()

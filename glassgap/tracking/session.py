"""One command's use of the store: its experiment, its launcher run and its report."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from glassgap.tracking import layout
from glassgap.tracking.store import DEFAULT_EXPERIMENT, Store


class Session:
    """What the parent runs of one command share."""

    def __init__(
        self,
        study: str,
        definition: Mapping[str, Any],
        planned: tuple[str, ...],
        experiment: str | None,
        notify: Callable[[str], None],
    ) -> None:
        self.study, self.definition, self.planned, self.notify = study, definition, planned, notify
        self.asked = f"{time.time_ns():020d}"
        self.store = store = Store(create=True)
        self.experiment_name = experiment or os.environ.get("MLFLOW_EXPERIMENT_NAME", "")
        with store.calling():
            # `mlflow run` has opened a run for us, in Default unless its user chose an experiment.
            launcher = os.environ.get("MLFLOW_RUN_ID")
            home = store.client.get_run(launcher).info.experiment_id if launcher else "0"
            if not self.experiment_name:
                chosen = store.client.get_experiment(home).name if home != "0" else None
                self.experiment_name = chosen or DEFAULT_EXPERIMENT
            self.experiment = store.experiment(self.experiment_name)
            self._close_stale_launchers(home, launcher)

    def tags(self, kind: str) -> dict[str, str]:
        return {layout.FORMAT: layout.FORMAT_VERSION, layout.KIND: kind, layout.STUDY: self.study}

    def log_report(self, folder: Path) -> None:
        """Store the study's report in a run of its own, in place of the previous one."""
        store = self.store

        def write() -> None:
            for outdated in store.search([self.experiment], self.tags("report")):
                store.client.set_terminated(outdated.info.run_id)
                store.client.delete_run(outdated.info.run_id)
            name = f"report on study {self.study}"
            run = store.client.create_run(self.experiment, tags=self.tags("report"), run_name=name)
            store.client.log_artifacts(run.info.run_id, str(folder))
            store.client.set_terminated(run.info.run_id)

        store.insist(write, self.notify)

    def _close_stale_launchers(self, experiment: str, own: str | None) -> None:
        """Close the runs of an earlier ``mlflow run`` of this study that was killed."""
        client = self.store.client
        for run in self.store.search([experiment], self.tags("launcher")):
            if run.info.status == "RUNNING":
                client.set_terminated(run.info.run_id, "KILLED")
        if own:
            note = f"Launched study {self.study}. Its runs are in experiment {self.experiment}."
            self.store.log(own, tags=self.tags("launcher") | {layout.DESCRIPTION: note})

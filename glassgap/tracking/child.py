"""A recipe entry's child run, and its model as an MLflow logged model."""

import csv
import tempfile
from pathlib import Path
from typing import Any

from mlflow.entities import LoggedModelOutput, LoggedModelStatus, Metric, Run
from mlflow.models import Model as Metadata

from glassgap.readable.serving import MODEL_FILE
from glassgap.records import Findings, Record
from glassgap.tracking import layout
from glassgap.tracking.documents import dump_record
from glassgap.tracking.packaging import save_model
from glassgap.tracking.store import Store, as_metrics


def write_child(store: Store, parent: Run, record: Record) -> Run:
    """Write a whole run. Its status comes last, so a run that is cut off stays RUNNING."""
    shared = (layout.FORMAT, layout.STUDY, "dataset", "seed")
    tags = {name: parent.data.tags[name] for name in shared}
    tags |= {layout.KIND: "model", layout.PARENT: parent.info.run_id}
    tags |= {"entry": record.entry, "model": record.model, "role": record.role, "best": "False"}
    tags |= {"teacher": record.teacher} if record.teacher else {}
    tags |= {"note": record.note[: layout.MAX_TAG_LENGTH]} if record.note else {}
    text = str(record.load()) if record.readable else ""
    if description := "\n\n".join(filter(None, (text, record.note))):
        tags[layout.DESCRIPTION] = layout.verbatim(description)
    # The entry goes first, since the UI's column shows little more than one word.
    name = f"{record.entry} / {parent.info.run_name}"[:250]
    run = store.client.create_run(parent.info.experiment_id, tags=tags, run_name=name)
    with store.uploading(run) as folder:
        (folder / layout.RECORD_FILE).write_bytes(dump_record(record))
        if record.trials:
            _write_trials(record.trials, folder / "trials.csv")
        if record.readable:
            (folder / MODEL_FILE).write_text(record.readable, encoding="utf-8")
            (folder / "model.txt").write_text(text + "\n", encoding="utf-8")
    metrics = as_metrics(record.metrics, at=run.info.start_time) + _search_history(record)
    store.log(run, metrics=metrics, params=record.params)
    store.client.set_terminated(run.info.run_id, record.status)
    return run


def children(store: Store, parent: Run) -> list[Run]:
    """Return a parent's entries, and none of the runs that a user has nested under it."""
    tags = {layout.PARENT: parent.info.run_id, layout.KIND: "model"}
    return store.search([parent.info.experiment_id], tags)


def logged_model(store: Store, run: Run, record: Record, findings: Findings) -> str:
    """Return the id of a small entry's logged model, logging it first if need be."""
    client, experiment, run_id = store.client, run.info.experiment_id, run.info.run_id
    for found in client.search_logged_models([experiment], f"source_run_id = '{run_id}'"):
        if found.tags.get(layout.KIND) == "model":
            if found.status == LoggedModelStatus.READY:
                return found.model_id
            client.delete_logged_model(found.model_id)
    about = {name: run.data.tags[name] for name in (layout.STUDY, "dataset", "seed", "role")}
    logged = client.create_logged_model(
        experiment,
        name=record.entry.replace(".", "_"),
        source_run_id=run_id,
        tags=about | layout.kind("model"),
        params={"dataset": findings.dataset} | {k: str(v) for k, v in record.params.items()},
        model_type="classifier",
    )
    columns = [column.name for column in findings.profile.columns if column.used]
    with tempfile.TemporaryDirectory() as folder:
        metadata = Metadata(run_id=run_id, model_id=logged.model_id)
        save_model(record.load(), columns, Path(folder), metadata)
        store.artifacts(logged.artifact_location).log_artifacts(folder)
        # The run keeps a copy, which `runs:/ID/model` loads and the UI offers to register. A run
        # of format 1 that won has its own, from which versions may be being served.
        if run.data.tags[layout.FORMAT] != "1" or run.data.tags["best"] != "True":
            store.artifacts(run.info.artifact_uri).log_artifacts(folder, layout.MODEL_FOLDER)
    shown = (f"test_{findings.metric}", "size", "conditions", "fidelity")
    values = {name: record.metrics[name] for name in shown if name in record.metrics}
    # At the time of the run's own metrics, these link to the model without adding a point.
    store.log(run, metrics=as_metrics(values, at=run.info.start_time, model_id=logged.model_id))
    client.log_outputs(run_id, [LoggedModelOutput(logged.model_id, 0)])
    client.finalize_logged_model(logged.model_id, LoggedModelStatus.READY)
    return logged.model_id


def _write_trials(trials: list[dict[str, Any]], file: Path) -> None:
    """Write the recipe's own values, which need none of the care that a user's cells get."""
    columns = list(dict.fromkeys(name for trial in trials for name in trial))
    with file.open("w", encoding="utf-8", newline="") as opened:
        writer = csv.DictWriter(opened, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows(trials)


def _search_history(record: Record) -> list[Metric]:
    return [
        metric
        for step, trial in enumerate(record.trials, start=1)
        if trial.get("merit") is not None
        for metric in as_metrics({layout.TRIAL_SCORE: trial["merit"]}, step=step)
    ]

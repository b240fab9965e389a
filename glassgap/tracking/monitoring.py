"""Log a model's evaluation on new rows, so that one month lines up with the next in MLflow."""

import hashlib
import json
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from urllib.parse import urlsplit

from glassgap.readable.serving import read_model
from glassgap.readable.storage import to_json
from glassgap.tracking import layout
from glassgap.tracking.download import is_model_uri, registered_version
from glassgap.tracking.location import Location
from glassgap.tracking.session import DEFAULT_EXPERIMENT, chosen_experiment
from glassgap.tracking.store import Store, as_metrics, connect


@dataclass(frozen=True)
class _Subject:
    """The model that is evaluated. ``key`` is the same however its URI is spelt."""

    key: str
    label: str
    model_id: str | None = None
    run_id: str | None = None
    tags: dict[str, str] = field(default_factory=dict)


def log_evaluation(
    model_uri: str | PathLike[str],
    *,
    name: str,
    metrics: Mapping[str, float],
    tags: Mapping[str, str] = {},
    files: Mapping[str, str] = {},
    experiment: str | None = None,
) -> str | None:
    """Log a run that is linked to the model and to its registered version.

    Each evaluation of a model takes the next step, so MLflow charts them as a series. One that is
    repeated, with the same name and results, takes the place of the earlier run.

    Parameters
    ----------
    model_uri : str or path
        A ``models:/`` or ``runs:/`` URI, a model's folder or its JSON file.
    name : str
        The table that the model was evaluated on.
    files : mapping
        The text of each artifact, by file name.
    experiment : str, optional
        By default the one chosen in MLflow, else the one that the model came from.

    Returns
    -------
    str or None
        The run's id; None for a model on disk where there is no store.
    """
    if (file := Location.current().file) and not file.exists():
        return None
    values = _storable(metrics)
    with connect() as store, store.calling():
        client, subject = store.client, _subject(store, os.fspath(model_uri))
        if chosen := experiment or chosen_experiment(store):
            home = store.experiment(chosen)
        elif subject.run_id:
            home = client.get_run(subject.run_id).info.experiment_id
        else:
            home = store.experiment(DEFAULT_EXPERIMENT)
        store.keep_artifacts_beside(home)
        series = layout.kind("evaluation") | {layout.SERIES: _hash(subject.key)}
        digest = _hash(json.dumps([name, values], sort_keys=True))
        earlier = store.search([home], series)
        steps = {run.data.tags[layout.EVALUATION]: int(run.data.tags["step"]) for run in earlier}
        step = steps.get(digest, max(steps.values(), default=-1) + 1)
        own = series | {layout.EVALUATION: digest, "step": str(step), "table": name}
        run = client.create_run(
            home, tags={**tags, **subject.tags, **own}, run_name=f"{name} / {subject.label}"[:250]
        )
        store.log_table(run, name, digest, subject.model_id)
        link = {"model_id": subject.model_id, "dataset_name": name[-250:], "dataset_digest": digest}
        store.log(run, metrics=as_metrics(values, step=step, at=run.info.start_time, **link))
        with store.uploading(run) as folder:
            for file_name, text in files.items():
                (folder / file_name).write_text(text, encoding="utf-8")
        client.set_terminated(run.info.run_id)
        for repeated in earlier:
            if repeated.data.tags[layout.EVALUATION] == digest:
                store.delete(repeated)
    return run.info.run_id


def _subject(store: Store, uri: str) -> _Subject:
    if not is_model_uri(uri):
        return _Subject(to_json(read_model(Path(uri))), Path(uri).name, tags={"model_uri": uri})
    if version := registered_version(store, uri):
        number, source = str(version.version), version.source or ""
        exact = f"models:/{version.name}/{number}"
        tags = {"model_uri": exact, "model_name": version.name, "model_version": number}
        model_id = source.removeprefix("models:/") if source.startswith("models:/m-") else None
        return _Subject(exact, f"{version.name} v{number}", model_id, version.run_id, tags)
    first = urlsplit(uri).path.strip("/").partition("/")[0]
    if uri.startswith("models:"):
        model_id, run_id = first, store.client.get_logged_model(first).source_run_id
    else:
        outputs = store.client.get_run(first).outputs
        model_id = next((m.model_id for m in (outputs.model_outputs if outputs else ())), None)
        run_id = first
    return _Subject(model_id or first, first[:10], model_id, run_id, {"model_uri": uri})


def _storable(metrics: Mapping[str, float]) -> dict[str, float]:
    """Spell keys, which can hold a column's name, in the characters that MLflow takes."""
    values: dict[str, float] = {}
    for name, value in metrics.items():
        key = re.sub(r"[^\w. -]|\.\.+", "_", name)[:240]
        if value is not None and math.isfinite(value):
            values[f"{key}_{_hash(name)[:4]}" if key in values else key] = float(value)
    return values


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]

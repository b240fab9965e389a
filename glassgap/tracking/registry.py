"""The model registry: put a winner in, and take a model's JSON out."""

from __future__ import annotations

import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import mlflow
from mlflow.exceptions import MlflowException

from glassgap.errors import StoreError
from glassgap.readable import Model, ModelError
from glassgap.readable.serving import read_model
from glassgap.records import Role
from glassgap.tracking import layout
from glassgap.tracking.query import find_parent, read_findings
from glassgap.tracking.store import Store

ALIAS = "champion"


def register(
    dataset: str,
    name: str,
    role: Role = "surrogate",
    *,
    study: str | None = None,
    experiment: str | None = None,
    seed: int | None = None,
    digest: str | None = None,
) -> dict[str, str]:
    """Register a dataset's winning surrogate or white box, and point the alias "champion" at it.

    The run is the dataset's latest, unless ``study``, ``experiment``, ``seed`` or the data's
    ``digest`` narrow it down.

    Returns
    -------
    dict
        The new version's tags, its verdict among them, with its ``version`` and ``uri``.
    """
    if "@" in name:
        raise StoreError(f"A model's name cannot hold '@', which starts an alias; got {name!r}.")
    store = Store()
    parent = find_parent(store, dataset, study, experiment, seed, digest)
    findings = read_findings(store, parent)
    record = findings.winner(role)
    if record is None or record.readable is None:
        raise StoreError(f"Study {findings.study} has no finished {role} on {findings.dataset!r}.")
    tags = {"dataset": findings.dataset, "study": findings.study, "seed": str(findings.seed)}
    tags |= {"role": role, "entry": record.entry, "metric": findings.metric}
    tags["test_score"] = f"{findings.test_scores[role]:.4f}"
    if verdict := findings.verdicts.get(role):
        tags |= {"verdict": verdict.ruling, "tolerance": f"{findings.tolerance:g}"}
        tags |= {
            "gap": f"{verdict.gap:.4f}",
            "gap_interval": f"{verdict.low:.4f} to {verdict.high:.4f}",
        }
    if not findings.evaluation.beats_constant:
        tags["warning"] = "no model beats a constant guess"
    where = {layout.PARENT: parent.info.run_id, "entry": record.entry}
    children = store.search([parent.info.experiment_id], where)
    if not children:
        raise StoreError(
            f"The run of {record.entry} was deleted. Run the study again to restore it."
        )
    run = children[0].info
    with store.calling():
        try:
            store.client.create_registered_model(name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        source = f"{run.artifact_uri}/{layout.MODEL_FOLDER}"
        version = store.client.create_model_version(name, source, run.run_id, tags=tags).version
        store.client.set_registered_model_alias(name, ALIAS, version)
    return tags | {"version": str(version), "uri": f"models:/{name}@{ALIAS}"}


def download_model(uri: str) -> Model:
    """Read the JSON of a ``models:/`` or ``runs:/`` model. None of its code is run."""
    if urlsplit(uri).scheme not in ("models", "runs"):
        raise ModelError(f"{uri!r} is neither a file nor a URI such as models:/NAME@{ALIAS}.")
    store = Store()
    with store.calling(), tempfile.TemporaryDirectory() as folder:
        path = Path(mlflow.artifacts.download_artifacts(uri, dst_path=folder))
        return read_model(path)

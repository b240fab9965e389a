"""Put a study's model into MLflow's model registry."""

import json
import re
from dataclasses import dataclass

from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from mlflow.utils.mlflow_tags import MLFLOW_MODEL_VERSIONS

from glassgap.errors import InputError, StoreError
from glassgap.records import SMALL_ROLES, Findings, Record
from glassgap.tracking import layout
from glassgap.tracking.child import children, logged_model
from glassgap.tracking.lookup import find_parent
from glassgap.tracking.origins import origin
from glassgap.tracking.query import read_findings
from glassgap.tracking.store import Store, connect

ALIAS = "champion"
ROLES = ("recommended", *SMALL_ROLES)
#: What would end a name early in a ``models:/`` URI, or be dropped from it.
_UNSAFE_NAME = re.compile(r"[@?#/:\\\x00-\x1f]|^\s|\s$|^$")


@dataclass(frozen=True)
class Registered:
    """A new model version, with the study's findings and the entry that was shipped."""

    uri: str
    version: str
    tags: dict[str, str]
    findings: Findings
    record: Record


def register(
    dataset: str | Findings,
    name: str,
    role: str = "recommended",
    *,
    entry: str | None = None,
    study: str | None = None,
    experiment: str | None = None,
    seed: int | None = None,
) -> Registered:
    """Register a dataset's small model as a new version, and point the alias "champion" at it.

    Parameters
    ----------
    dataset : str or Findings
        A name, which means its latest run; a file, which is matched by its content; or the
        findings of a run.
    name : str
        The registered model's name.
    role : {"recommended", "white_box", "surrogate"}
        Whose winner to ship.
    entry : str, optional
        Ship this small entry of the recipe instead.
    study, experiment, seed : optional
        Look only at the runs of this study id, experiment name or seed.
    """
    if _UNSAFE_NAME.search(name):
        raise InputError(
            f"models:/NAME could not load the name {name!r}. Choose one without @ ? # / : or \\, "
            "and with no space at either end."
        )
    if role not in ROLES:
        raise InputError(f"The role is one of {', '.join(ROLES)}; got {role!r}.")
    if entry and role != "recommended":
        raise InputError("Give a role or an entry, not both.")
    with connect() as store, store.calling():
        if isinstance(findings := dataset, str):
            parent = find_parent(store, findings, study, experiment, seed)
            findings = read_findings(store, parent)
        else:
            where = (findings.study, experiment, findings.seed, findings.digest)
            parent = find_parent(store, findings.dataset, *where)
        record = _chosen(findings, role, entry)
        tags = _version_tags(findings, record) | (
            {"file": file} if (file := origin(parent)) else {}
        )
        version = _add_version(store, name, parent, findings, record, tags)
    return Registered(f"models:/{name}@{ALIAS}", version, tags, findings, record)


def _chosen(findings: Findings, role: str, entry: str | None) -> Record:
    if leaks := findings.leaks:
        raise InputError(
            f"Nothing was registered, because {', '.join(map(repr, leaks))} may leak the target. "
            "Run the study again with --drop for a column that is not known when the decision is "
            "made, or --keep for one that is."
        )
    small = {r.entry: r for r in findings.records if r.readable and r.status == "FINISHED"}
    winners = {str(role): winner for role, winner in findings.winners.items()}
    chosen = entry or winners.get(str(findings.preferred) if role == "recommended" else role, "")
    if chosen not in small:
        wanted = f"small model {entry!r}" if entry else f"{role.replace('_', ' ')} model"
        others = f" It has {', '.join(small)}." if small else ""
        raise InputError(
            f"Study {findings.study} has no finished {wanted} on {findings.dataset!r}.{others}"
        )
    return small[chosen]


def _add_version(
    store: Store, name: str, parent: Run, findings: Findings, record: Record, tags: dict[str, str]
) -> str:
    client = store.client
    run = next((r for r in children(store, parent) if r.data.tags["entry"] == record.entry), None)
    if run is None:
        raise StoreError(f"The run of {record.entry} was deleted. Run the study again first.")
    model_id = logged_model(store, run, record, findings)
    try:
        client.create_registered_model(name)
    except MlflowException as error:
        if error.error_code != "RESOURCE_ALREADY_EXISTS":
            raise
    verdict = "; ".join(tags[key] for key in ("verdict", "warning") if key in tags)
    version = client.create_model_version(
        name,
        f"models:/{model_id}",
        run.info.run_id,
        tags=tags,
        description=layout.verbatim(f"{verdict or 'no verdict'}\n\n{record.load()}", limit=4500),
        model_id=model_id,
    ).version
    client.set_registered_model_alias(name, ALIAS, version)
    # This is how MLflow's own registration links a logged model to its versions in the UI.
    linked = json.loads(client.get_logged_model(model_id).tags.get(MLFLOW_MODEL_VERSIONS, "[]"))
    linked = [*linked[-20:], {"name": name, "version": version}]
    client.set_logged_model_tags(model_id, {MLFLOW_MODEL_VERSIONS: json.dumps(linked)})
    return str(version)


def _version_tags(findings: Findings, record: Record) -> dict[str, str]:
    recommended = record == findings.recommended
    subject = "recommended" if recommended else record.role
    won = findings.winners.get(record.role) == record.entry and subject in findings.test_scores
    score = findings.test_scores[subject] if won else record.metrics[f"test_{findings.metric}"]
    tags = {"dataset": findings.dataset, "study": findings.study, "seed": str(findings.seed)}
    tags |= {"role": record.role, "entry": record.entry, "recommended": str(recommended)}
    tags |= {"metric": findings.metric, "test_score": f"{score:.4f}"}
    if verdict := findings.verdict_on(record.entry):
        tags |= {"verdict": verdict.ruling, "tolerance": f"{findings.tolerance:g}"}
        tags["gap"] = f"{verdict.gap:.4f}"
        tags["gap_interval"] = f"{verdict.low:.4f} to {verdict.high:.4f}"
    warnings = [] if findings.evaluation.beats_constant else ["no model beats a constant guess"]
    if failed := ", ".join(r.entry for r in findings.failures if r.role == "black_box"):
        tags["failed_black_boxes"] = failed
        warnings.append(f"the gap may be larger, since a black box failed: {failed}")
    if warnings:
        tags["warning"] = "; ".join(warnings)
    if champion := findings.champion:
        tags["held_against"] = champion.uri or champion.name
        if record.role == "surrogate":
            tags["explains"] = champion.uri or champion.name
    if "fidelity" in record.metrics:
        tags["fidelity"] = f"{record.metrics['fidelity']:.4f}"
    return tags

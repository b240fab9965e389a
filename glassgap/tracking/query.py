"""Read studies back from the tracking store."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import pandas as pd
from mlflow.entities import Run

from glassgap.errors import StoreError
from glassgap.records import Findings, StudyResults
from glassgap.settings import METRICS, Metric
from glassgap.tracking import layout, origins
from glassgap.tracking.documents import parse_findings
from glassgap.tracking.lookup import find_parent, study_parents
from glassgap.tracking.store import Store, connect

_IDENTITY = ["dataset", "seed", "entry", "model", "role", "best", "status"]
_MEASURES = [
    *("size", "conditions", "cv_score", "test_accuracy", "test_f1", "fidelity", "cpu_seconds"),
    *("test_balanced_accuracy", "test_roc_auc", "test_brier", "cv_merit"),
    *(f"cv_{metric}" for metric in METRICS),
]
_TAGS = ("entry", "model", "role", "teacher", "note")


def load_study(study: str | None = None, experiment: str | None = None) -> StudyResults:
    """Read one study: the given one, else the one that was run last.

    Where a file has changed between runs, only its latest content counts. Datasets of one name
    from several files are named by their paths.

    Parameters
    ----------
    study : str, optional
        A study's id, as ``glassgap run`` prints it.
    experiment : str, optional
        Look only in the MLflow experiment of this name.
    """
    with connect() as store:
        parents = study_parents(store, study, experiment)
        tags = {layout.KIND: "model", layout.STUDY: parents[0].data.tags[layout.STUDY]}
        children = store.search([parents[0].info.experiment_id], tags)
        recommended = {run.info.run_id: _recommended(store, run) for run in parents}
        judged = {run.info.run_id: _judged(store, run) for run in parents}
    params = next((run.data.params for run in parents if run.data.params), None)
    if params is None:
        raise StoreError("The latest study has no results yet. Run it again to finish it.")
    names = origins.labels(parents)
    planned = (name for run in parents for name in json.loads(run.data.tags[layout.PLANNED]))
    relabelled = {run.data.tags["dataset"] for run in parents} - set(names.values())
    return StudyResults(
        study=tags[layout.STUDY],
        recipe=params["recipe"],
        metric=cast(Metric, params["metric"]),
        max_size=int(params["max_size"]),
        runs=_runs(children, names, recommended),
        datasets=_datasets(parents, names, judged),
        properties=_properties(parents, names),
        planned=tuple(
            dict.fromkeys([*(n for n in planned if n not in relabelled), *names.values()])
        ),
    )


def load_findings(
    dataset: str, study: str | None = None, experiment: str | None = None, seed: int | None = None
) -> Findings:
    """Read all that is known about one dataset, from its latest run.

    Parameters
    ----------
    dataset : str
        A name, or the path of a file, which is matched by its content.
    study, experiment, seed : optional
        Look only at the runs of this study id, experiment name or seed.
    """
    with connect() as store:
        return read_findings(store, find_parent(store, dataset, study, experiment, seed))


def load_all_findings(study: str | None = None, experiment: str | None = None) -> list[Findings]:
    """Read the findings of each finished dataset of a study, for its first seed."""
    with connect() as store:
        parents = study_parents(store, study, experiment)
        names = origins.labels(parents)
        firsts: dict[str, Run] = {}
        for run in parents:
            if run.info.status == "FINISHED":
                firsts.setdefault(names[run.info.run_id], run)
        return [replace(read_findings(store, run), dataset=name) for name, run in firsts.items()]


def read_findings(store: Store, parent: Run) -> Findings:
    return parse_findings(store.read(parent, layout.FINDINGS_FILE), parent.data.tags[layout.FORMAT])


def _recommended(store: Store, parent: Run) -> str | None:
    if parent.data.tags[layout.FORMAT] == "1" and parent.info.status == "FINISHED":
        # Only the artifacts tell, and 0.1.0 lost those that it wrote into a temporary clone.
        with suppress(StoreError):
            record = read_findings(store, parent).recommended
            return record.entry if record else None
    return parent.data.tags.get("recommended")


def _judged(store: Store, parent: Run) -> dict[str, Any]:
    """Read a decision's verdict, and its roles' scores, which are not those of any one child."""
    design = parent.data.tags.get("design", "holdout")
    if design == "holdout" or parent.info.status != "FINISHED":
        return {"design": design}
    findings = read_findings(store, parent)
    found: dict[str, Any] = {"design": design, "tolerance": findings.tolerance}
    if verdict := findings.verdicts.get("recommended"):
        found |= {"verdict": verdict.ruling, "gap": verdict.gap}
        found |= {"low": verdict.low, "high": verdict.high}
    for subject, scores in findings.evaluation.scores.items():
        found |= {f"{subject}_{metric}": score for metric, score in scores.items()}
    return found


def _runs(
    children: list[Run], names: Mapping[str, str], recommended: Mapping[str, str | None]
) -> pd.DataFrame:
    rows = []
    for run in children:
        tags = run.data.tags
        if (parent := tags[layout.PARENT]) in names:
            row = _identity(run, names[parent]) | {name: tags.get(name, "") for name in _TAGS}
            row["best"] = tags["best"] == "True"
            row["recommended"] = tags["entry"] == recommended[parent]
            rows.append(row | run.data.metrics)
    last = ["teacher", "note", "run_id", "recommended"]
    others = {name for row in rows for name in row} - {*_IDENTITY, *_MEASURES, *last}
    columns = [*_IDENTITY, *_MEASURES, *sorted(others - {layout.TRIAL_SCORE}), *last]
    types = {"seed": int, "best": bool, "recommended": bool} | dict.fromkeys(_MEASURES, float)
    frame = pd.DataFrame(rows, columns=columns).astype(types)
    return frame.sort_values(["dataset", "seed", "role", "entry"], ignore_index=True)


def _datasets(
    parents: list[Run], names: Mapping[str, str], judged: Mapping[str, dict[str, Any]]
) -> pd.DataFrame:
    rows = [
        _identity(run, names[run.info.run_id])
        | {"family": run.data.params.get("family", run.data.tags["dataset"])}
        | {name: int(run.data.params.get(name, 0)) for name in ("rows", "columns", "classes")}
        | {"skipped": run.data.tags.get("skipped", "")}
        | judged[run.info.run_id]
        for run in parents
    ]
    return pd.DataFrame(rows).sort_values(["dataset", "seed"], ignore_index=True)


def _properties(parents: list[Run], names: Mapping[str, str]) -> pd.DataFrame:
    keys = [(names[run.info.run_id], int(run.data.tags["seed"])) for run in parents]
    rows = [
        {
            name.removeprefix(layout.PROPERTY): value
            for name, value in run.data.metrics.items()
            if name.startswith(layout.PROPERTY)
        }
        for run in parents
    ]
    index = pd.MultiIndex.from_tuples(keys, names=["dataset", "seed"])
    return pd.DataFrame(rows, index=index, dtype=float).sort_index().sort_index(axis=1)


def _identity(run: Run, dataset: str) -> dict[str, Any]:
    seed = int(run.data.tags["seed"])
    return {"dataset": dataset, "seed": seed, "status": run.info.status, "run_id": run.info.run_id}

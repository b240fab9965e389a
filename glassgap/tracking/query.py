"""Read studies back from the tracking store."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import cast

import pandas as pd
from mlflow.entities import Run

from glassgap.errors import StoreError
from glassgap.records import Findings, StudyResults
from glassgap.settings import METRICS, Metric
from glassgap.tracking import layout
from glassgap.tracking.store import PAGE_SIZE, Store

_IDENTITY = ["dataset", "seed", "entry", "model", "role", "best", "status"]
_MEASURES = [
    *("size", "conditions", "cv_score", "test_accuracy", "test_f1", "fidelity", "cpu_seconds"),
    *("test_balanced_accuracy", "test_roc_auc", "test_brier", "cv_merit"),
    *(f"cv_{metric}" for metric in METRICS),
]


def load_study(study: str | None = None, experiment: str | None = None) -> StudyResults:
    """Read one study: the given one, else the one that was run last.

    Where a dataset's file has changed between runs, only its latest content counts.

    Parameters
    ----------
    study : str, optional
        A study's id, as ``glassgap run`` prints it.
    experiment : str, optional
        Look only in the MLflow experiment of this name.
    """
    store = Store()
    parents = study_parents(store, study, experiment)
    latest = parents[0]
    tags = {layout.KIND: "model", layout.STUDY: latest.data.tags[layout.STUDY]}
    wanted = {parent.info.run_id for parent in parents}
    children = [
        run
        for run in store.search([latest.info.experiment_id], tags)
        if run.data.tags[layout.PARENT] in wanted
    ]
    planned = (name for run in parents for name in json.loads(run.data.tags[layout.PLANNED]))
    params = next((run.data.params for run in parents if run.data.params), None)
    if params is None:
        raise StoreError("The latest study has no results yet. Run it again to finish it.")
    return StudyResults(
        study=tags[layout.STUDY],
        recipe=params["recipe"],
        metric=cast(Metric, params["metric"]),
        max_size=int(params["max_size"]),
        runs=_runs(children),
        datasets=_datasets(parents),
        properties=_properties(parents),
        planned=tuple(dict.fromkeys(planned)),
    )


def load_findings(
    dataset: str, study: str | None = None, experiment: str | None = None, seed: int | None = None
) -> Findings:
    """Read all that is known about one dataset; see :func:`find_parent` for which run that is."""
    store = Store()
    return read_findings(store, find_parent(store, dataset, study, experiment, seed))


def load_all_findings(study: str | None = None, experiment: str | None = None) -> list[Findings]:
    """Read the findings of each finished dataset of a study, for its first seed."""
    store = Store()
    firsts: dict[str, Run] = {}
    for run in study_parents(store, study, experiment):
        if run.info.status == "FINISHED":
            firsts.setdefault(run.data.tags["dataset"], run)
    return [read_findings(store, run) for run in firsts.values()]


def read_findings(store: Store, parent: Run) -> Findings:
    return layout.FINDINGS.validate_json(store.read(parent.info.run_id, layout.FINDINGS_FILE))


def study_parents(store: Store, study: str | None, experiment: str | None) -> list[Run]:
    """Return a study's parent runs, those of the last command first and its first seed first."""
    experiments = _experiments(store, experiment)
    latest = store.search(experiments, _parent_tags(study), latest=True)
    if not latest:
        what = f"no study {study}" if study else "no study"
        raise StoreError(f"There is {what} in {store.name}. Start one with `glassgap run`.")
    tags = _parent_tags(latest[0].data.tags[layout.STUDY])
    parents = _latest_first(store.search([latest[0].info.experiment_id], tags))
    digests: dict[str, str] = {}
    for run in parents:
        digests.setdefault(run.data.tags["dataset"], run.data.tags[layout.DIGEST])
    return [r for r in parents if digests[r.data.tags["dataset"]] == r.data.tags[layout.DIGEST]]


def find_parent(
    store: Store,
    dataset: str,
    study: str | None,
    experiment: str | None,
    seed: int | None,
    digest: str | None = None,
) -> Run:
    """Return a dataset's run in the given study, else in the latest one that has the dataset."""
    parents = _latest_first(store.search(_experiments(store, experiment), _parent_tags(study)))
    names = list(dict.fromkeys(run.data.tags["dataset"] for run in parents))
    stem = re.sub(r"(\.[^.]*)?$", "", re.split(r"[\\/]", dataset)[-1].removesuffix(".gz"), count=1)
    name = dataset if dataset in names else stem
    for run in parents:
        tags = run.data.tags
        if (
            tags["dataset"] == name
            and seed in (None, int(tags["seed"]))
            and digest in (None, tags[layout.DIGEST])
        ):
            if run.info.status != "FINISHED":
                raise StoreError(
                    f"The latest run on {name!r} has not finished. Run it again first."
                )
            return run
    wanted = f"{dataset!r}" + (f" with seed {seed}" if seed is not None else "")
    known = f" The latest are on {', '.join(map(repr, names[:8]))}." if names else ""
    raise StoreError(f"There is no run on {wanted}{f' in study {study}' if study else ''}.{known}")


def _parent_tags(study: str | None) -> dict[str, str]:
    if study is None:
        return {layout.KIND: "dataset"}
    if not re.fullmatch("[0-9a-f]{12}", study):
        raise StoreError(f"{study!r} is not a study id; one looks like 3f9a1c0b7e42.")
    return {layout.KIND: "dataset", layout.STUDY: study}


def _experiments(store: Store, name: str | None) -> list[str]:
    with store.calling():
        if name is not None:
            if not (found := store.client.get_experiment_by_name(name)):
                raise StoreError(f"There is no experiment {name!r} in {store.name}.")
            return [found.experiment_id]
        pages = [store.client.search_experiments(max_results=PAGE_SIZE)]
        while token := pages[-1].token:
            pages.append(store.client.search_experiments(max_results=PAGE_SIZE, page_token=token))
    return [experiment.experiment_id for page in pages for experiment in page]


def _latest_first(parents: Iterable[Run]) -> list[Run]:
    return sorted(
        parents, key=lambda r: (-int(r.data.tags[layout.ASKED]), int(r.data.tags["seed"]))
    )


def _identity(run: Run) -> dict[str, object]:
    tags = run.data.tags
    return {"dataset": tags["dataset"], "seed": int(tags["seed"]), "status": run.info.status}


def _runs(children: list[Run]) -> pd.DataFrame:
    rows = [
        {
            name: run.data.tags.get(name, "")
            for name in ("entry", "model", "role", "teacher", "note")
        }
        | {"best": run.data.tags["best"] == "True", "run_id": run.info.run_id}
        | _identity(run)
        | run.data.metrics
        for run in children
    ]
    others = sorted({name for run in children for name in run.data.metrics} - set(_MEASURES))
    frame = pd.DataFrame(
        rows, columns=[*_IDENTITY, *_MEASURES, *others, "teacher", "note", "run_id"]
    )
    frame = frame.astype({"seed": int, "best": bool} | dict.fromkeys(_MEASURES, float))
    return frame.sort_values(["dataset", "seed", "role", "entry"], ignore_index=True)


def _datasets(parents: list[Run]) -> pd.DataFrame:
    rows = [
        _identity(run)
        | {"family": run.data.params.get("family", run.data.tags["dataset"])}
        | {name: int(run.data.params.get(name, 0)) for name in ("rows", "columns", "classes")}
        | {"skipped": run.data.tags.get("skipped", ""), "run_id": run.info.run_id}
        for run in parents
    ]
    return pd.DataFrame(rows).sort_values(["dataset", "seed"], ignore_index=True)


def _properties(parents: list[Run]) -> pd.DataFrame:
    keys = [(run.data.tags["dataset"], int(run.data.tags["seed"])) for run in parents]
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

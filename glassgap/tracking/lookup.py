"""Find the parent runs of a study, and the one that a dataset's name or path stands for."""

import os
import re
from collections.abc import Iterable
from pathlib import PureWindowsPath

from mlflow.entities import Run

from glassgap.errors import StoreError
from glassgap.tracking import layout
from glassgap.tracking.origins import distinct_files, ends_with, file_tags, origin, stored_path
from glassgap.tracking.store import PAGE_SIZE, Store


def study_parents(store: Store, study: str | None, experiment: str | None) -> list[Run]:
    """Return a study's parent runs, those of the last command first and its first seed first.

    Where a file has changed between runs, only its latest content counts.
    """
    latest = store.search(_experiments(store, experiment), _parent_tags(study), latest=True)
    if not latest:
        what = f"no study {study}" if study else "no study"
        raise StoreError(
            f"There is {what} in {store.location.name}. Start one with `glassgap run`."
        )
    tags = _parent_tags(latest[0].data.tags[layout.STUDY])
    digests: dict[tuple[str, str], str] = {}
    return [
        run
        for run in _latest_first(store.search([latest[0].info.experiment_id], tags))
        if digests.setdefault((_name(run), origin(run)), _digest(run)) == _digest(run)
    ]


def find_parent(
    store: Store,
    dataset: str,
    study: str | None,
    experiment: str | None,
    seed: int | None,
    digest: str | None = None,
) -> Run:
    """Return the latest run on a dataset, given by name, by path, or by name and ``digest``."""
    parents = _latest_first(store.search(_experiments(store, experiment), _parent_tags(study)))
    if digest:
        runs = [run for run in parents if (_name(run), _digest(run)) == (dataset, digest)]
    else:
        runs = _runs_on(store, dataset, parents)
    for run in runs:
        if seed in (None, int(run.data.tags["seed"])):
            if run.info.status != "FINISHED":
                raise StoreError(
                    f"The latest run on {dataset!r} has not finished. Run it again first."
                )
            return run
    wanted = f"{dataset!r}" + (f" with seed {seed}" if seed is not None else "")
    names = list(dict.fromkeys(map(_name, parents)))[:8]
    known = f" The latest are on {', '.join(map(repr, names))}." if names and not runs else ""
    raise StoreError(f"There is no run on {wanted}{f' in study {study}' if study else ''}.{known}")


def _runs_on(store: Store, dataset: str, parents: list[Run]) -> list[Run]:
    path = os.path.expanduser(dataset)  # noqa: PTH111  Path.expanduser raises on an unknown user.
    stored = stored_path(path, store.location.home)
    content = file_tags(path, store.location.home).get(layout.FILE_HASH)
    if content and (same := [r for r in parents if r.data.tags.get(layout.FILE_HASH) == content]):
        return [run for run in same if origin(run) == stored] or same
    if named := [run for run in parents if _name(run) == dataset]:
        return _of_one_file(dataset, named)
    at_path = [run for run in parents if origin(run) == stored]
    stem = PureWindowsPath(dataset.removesuffix(".gz")).stem
    named = [run for run in parents if _name(run) == stem]
    if content and (files := distinct_files(at_path or named)):
        cause = "has changed since it was run" if at_path else f"differs from {', '.join(files)}"
        raise StoreError(
            f"No run was made from what {dataset} holds now: it {cause}. Run it first, or give "
            f"the name {stem!r} for the latest run."
        )
    # The file is gone, or is one that `results` names by the end of its path.
    if at_path := at_path or [run for run in parents if ends_with(origin(run), dataset)]:
        return _of_one_file(dataset, at_path)
    return _of_format_1(dataset, [run for run in named if run.data.tags[layout.FORMAT] == "1"])


def _of_one_file(dataset: str, runs: list[Run]) -> list[Run]:
    if len(files := distinct_files(runs)) > 1:
        raise StoreError(f"{dataset!r} came from several files: {', '.join(files)}. Give one path.")
    # An earlier content's run is no stand-in for a seed that the latest one lacks.
    latest = runs[0].data.tags.get(layout.FILE_HASH)
    return [run for run in runs if run.data.tags.get(layout.FILE_HASH) == latest]


def _of_format_1(path: str, runs: list[Run]) -> list[Run]:
    """These runs tell nothing of their file, so a path goes by its name while that is safe."""
    tables = {(run.data.tags[layout.STUDY], _digest(run)) for run in runs}
    if len(tables) > len({study for study, _ in tables}):
        raise StoreError(
            f"glassgap 0.1.0 ran several tables named {_name(runs[0])!r}, and did not record which "
            f"was {path}. Run that file again, or give the name for the latest run."
        )
    return runs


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
                raise StoreError(f"There is no experiment {name!r} in {store.location.name}.")
            return [found.experiment_id]
        pages = [store.client.search_experiments(max_results=PAGE_SIZE)]
        while token := pages[-1].token:
            pages.append(store.client.search_experiments(max_results=PAGE_SIZE, page_token=token))
    return [experiment.experiment_id for page in pages for experiment in page]


def _latest_first(parents: Iterable[Run]) -> list[Run]:
    return sorted(
        parents, key=lambda r: (-int(r.data.tags[layout.ASKED]), int(r.data.tags["seed"]))
    )


def _name(run: Run) -> str:
    return run.data.tags["dataset"]


def _digest(run: Run) -> str:
    return run.data.tags[layout.DIGEST]

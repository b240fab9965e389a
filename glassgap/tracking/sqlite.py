"""A local store: create it, and keep its artifacts beside it wherever its folder goes.

MLflow stores absolute paths and has no call that changes them, so they are mended in SQL.
"""

import os
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import mlflow
from mlflow.utils.file_utils import local_file_uri_to_path, path_to_local_sqlite_uri
from mlflow.utils.uri import is_local_uri
from sqlalchemy import Engine, event

from glassgap.tracking import layout

#: Every table and column in which MLflow keeps where artifacts are.
LOCATIONS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def create(file: Path, cache: Path) -> None:
    """Make a new store aside, since one that is cut off half-way never opens again.

    MLflow builds a store by replaying its whole history of schemas, so an empty one is kept in
    ``cache`` to be copied the next time.
    """
    file.parent.mkdir(parents=True, exist_ok=True)
    template = cache / f"empty-{mlflow.__version__}.db"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        draft = Path(folder, "draft.db")
        if template.exists():
            shutil.copyfile(template, draft)
        else:
            with _unsynced(draft):
                mlflow.MlflowClient(path_to_local_sqlite_uri(draft))
            with suppress(OSError):
                _copy_whole(draft, template)
        with _transaction(draft) as database:
            _set_location(database, "0", file.parent)
        _copy_whole(draft, file)


def relocate(file: Path) -> None:
    """Point a store that was moved or copied at the artifacts that came with it."""
    # A store that cannot be written is left as it is; nothing can be written through it either.
    if not (os.access(file, os.W_OK) and os.access(file.parent, os.W_OK)):
        return
    with _transaction(file) as database:
        for former in _former_homes(database, file.parent):
            for table, column in LOCATIONS:
                for row, old in database.execute(f"SELECT rowid, {column} FROM {table}").fetchall():
                    if new := _moved(old, former, file.parent):
                        update = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
                        database.execute(update, (_as_location(new), row))


def keep_artifacts_beside(file: Path, experiment: str) -> None:
    """Send an experiment's new artifacts beside the store, unless its user chose another place.

    MLflow's default is ``mlruns/ID`` in the working directory, which under ``mlflow run`` is the
    project's folder, or a clone of it that is deleted afterwards.
    """
    with _transaction(file) as database:
        [location] = database.execute(
            "SELECT artifact_location FROM experiments WHERE experiment_id = ?", (experiment,)
        ).fetchone()
        shared = database.execute(
            "SELECT 1 FROM runs WHERE experiment_id = ? AND run_uuid NOT IN "
            "(SELECT run_uuid FROM tags WHERE key = ?) LIMIT 1",
            (experiment, layout.KIND),
        ).fetchone()
        path = _as_path(location)
        is_default = path and path.parts[-2:] == ("mlruns", experiment)
        if path and is_default and not shared and path != _artifacts(file.parent) / experiment:
            _set_location(database, experiment, file.parent)


def has_file_store(home: Path) -> bool:
    """Tell whether ``mlruns`` is the file store of an earlier MLflow."""
    return any(home.glob("mlruns/*/meta.yaml"))


def _copy_whole(source: Path, target: Path) -> None:
    partial = target.with_name(f"{target.name}.{os.getpid()}.new")
    try:
        Path(shutil.copyfile(source, partial)).replace(target)
    finally:
        partial.unlink(missing_ok=True)


def _artifacts(home: Path) -> Path:
    return home / ("mlartifacts" if has_file_store(home) else "mlruns")


def _set_location(database: sqlite3.Connection, experiment: str, home: Path) -> None:
    database.execute(
        "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?",
        (_as_location(_artifacts(home) / experiment), experiment),
    )


def _former_homes(database: sqlite3.Connection, home: Path) -> set[Path]:
    """Find where the store was, from runs whose folders are now under ``home``.

    A run's folder is named by its random id, so finding one is proof. Artifacts that never were
    beside the store are not found, and keep their paths.
    """
    runs = defaultdict(list)
    for run, uri in database.execute("SELECT run_uuid, artifact_uri FROM runs"):
        runs[uri.rpartition(f"/{run}/")[0]].append(run)
    homes = set()
    for location, ids in runs.items():
        if not (root := _as_path(location)):
            continue
        for former in root.parents:
            here = home / root.relative_to(former)
            if here.is_dir() and any((here / run).is_dir() for run in ids):
                homes.add(former)
                break
    return homes - {home}


def _moved(location: str | None, former: Path, home: Path) -> Path | None:
    path = _as_path(location)
    if not path or not path.is_relative_to(former):
        return None
    # A store that was moved into a subfolder has paths under both, which are mended already.
    if home.is_relative_to(former) and path.is_relative_to(home):
        return None
    top = path.relative_to(former).parts[:1]
    return home / path.relative_to(former) if home.joinpath(*top).exists() else None


def _as_path(location: str | None) -> Path | None:
    if location and is_local_uri(location, is_tracking_or_registry_uri=False):
        return Path(local_file_uri_to_path(location))
    return None


def _as_location(path: Path) -> str:
    # MLflow decodes a plain path as if it were a URI, and takes a drive letter for a scheme.
    return path.as_uri() if path.drive or "%" in str(path) else str(path)


@contextmanager
def _transaction(file: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(file, timeout=20)) as database, database:
        yield database


@contextmanager
def _unsynced(draft: Path) -> Iterator[None]:
    """Spare a draft the wait for the disk after each of MLflow's hundreds of schema changes."""

    def hurry(connection: object, _: object) -> None:
        if isinstance(connection, sqlite3.Connection):
            file = connection.execute("PRAGMA database_list").fetchone()[2]
            if Path(file).resolve() == draft.resolve():
                connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")

    event.listen(Engine, "connect", hurry)
    try:
        yield
    finally:
        event.remove(Engine, "connect", hurry)

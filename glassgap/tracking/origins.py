"""Tell apart the files that runs were made from, by path and by content."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path, PurePath, PurePosixPath

from mlflow.entities import Run

from glassgap.tracking import layout


def file_tags(path: str, home: Path | None) -> dict[str, str]:
    """Describe the file that a table was read from; ``home`` is a local store's folder."""
    if not os.path.isfile(path):  # noqa: PTH113  Path.is_file raises on a very long name.
        return {}
    status = Path(path).stat()
    content = _file_hash(
        Path(path).resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns
    )
    return {layout.FILE: stored_path(path, home), layout.FILE_HASH: content}


def stored_path(path: str, home: Path | None) -> str:
    """Spell a path so that it stays the same when the store's folder is moved."""
    file = Path(os.path.realpath(path))
    return (file.relative_to(home) if home and file.is_relative_to(home) else file).as_posix()


def origin(run: Run) -> str:
    """Return a parent run's file; empty for a DataFrame, a PMLB set or a run of format 1."""
    return run.data.tags.get(layout.FILE, "")


def distinct_files(latest_first: Iterable[Run]) -> list[str]:
    """List the files that these runs came from. A file that was moved or copied counts once."""
    files: list[str] = []
    seen: set[str] = set()
    for run in filter(origin, latest_first):
        marks = {origin(run), run.data.tags[layout.FILE_HASH]}
        if not marks & seen:
            files.append(origin(run))
        seen |= marks
    return sorted(files)


def labels(parents: Iterable[Run]) -> dict[str, str]:
    """Name each parent run's dataset: by its path, if other runs of that name have another."""
    namesakes = defaultdict(list)
    for run in parents:
        namesakes[run.data.tags["dataset"]].append(run)
    found = {}
    for name, runs in namesakes.items():
        paths = {origin(run) for run in runs}
        for run in runs:
            by_path = origin(run) and len(paths) > 1
            found[run.info.run_id] = _shortest_ending(origin(run), paths) if by_path else name
    return found


def ends_with(path: str, ending: str) -> bool:
    parts = PurePath(ending).parts
    return bool(parts) and PurePosixPath(path).parts[-len(parts) :] == parts


def _shortest_ending(path: str, paths: set[str]) -> str:
    parts = PurePosixPath(path).parts
    endings = (PurePosixPath(*parts[-n:]).as_posix() for n in range(1, len(parts) + 1))
    return next((e for e in endings if sum(ends_with(p, e) for p in paths) == 1), path)


@lru_cache(maxsize=16)
def _file_hash(file: Path, *_version: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]

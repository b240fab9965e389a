"""The table of ``--test``, read as the training table was."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glassgap.errors import InputError
from glassgap.settings import Settings
from glassgap.tables.guards.copies import row_hashes
from glassgap.tables.prepare import with_side_columns
from glassgap.tables.roles import Roles, job_columns, missing_marks
from glassgap.tables.scoring import count_unseen, read_cells, sheet_for
from glassgap.tables.sheet import counted
from glassgap.tables.side_columns import with_weights
from glassgap.tables.table import Table
from glassgap.tables.target import match_target


def load_test(data: Any, table: Table, settings: Settings) -> Table:
    """Read a second table by the schema and classes of the first, without guards.

    Parameters
    ----------
    data : path or DataFrame
        It needs the target, the columns in use, and those of ``--weight``, ``--segment`` and
        ``--champion``. Those of ``--group`` and ``--time`` are used if they are there.
    table : Table
        The training table.
    settings : Settings
        Those that ``table`` was read with.
    """
    try:
        return _load_test(data, table, settings)
    except InputError as error:
        raise InputError(f"In the --test table: {error}") from None


def _load_test(data: Any, table: Table, settings: Settings) -> Table:
    whole = sheet_for(data, table.columns, [table.target], settings)
    jobs = {
        job: whole.find(name, f"--{job}")
        for job, name in job_columns(settings).items()
        if job not in ("group", "time") or whole.lookup(name)
    }
    segments = {whole.find(name, "--segment"): name for name in table.segments}
    roles = Roles(jobs=jobs, segments=tuple(segments), missing=missing_marks(settings))
    target = match_target(whole, whole.find(table.target, "--target"), table.classes, roles.missing)
    if not target.known.any():
        raise InputError(f"No row has a label in {table.target!r}.")
    sheet = whole.take(target.known)
    labels = pd.Series(target.labels, sheet.frame.index)
    sheet, weights, unweighted = with_weights(sheet, jobs.get("weight"), roles.missing)
    seen = {name: tuple(table.features[name].dropna().unique()) for name in _categories(table)}
    columns = [replace(column, levels=seen.get(column.name, ())) for column in table.columns]
    cells = read_cells(sheet, columns)
    features = pd.DataFrame(cells.values, columns=table.features.columns)
    for name, names in cells.levels.items():
        features[name] = pd.array(cells.lookup(name, np.array(names, object), None), dtype="str")
    test = replace(
        table,
        name=Path(sheet.origin).name or "test",
        features=features,
        labels=labels[sheet.frame.index].to_numpy(),
        weights=weights,
        origin=sheet.origin,
    )
    unseen = [f"{name!r} in {counted(n, 'row')}" for name, n in count_unseen(cells).items()]
    notices = [f"Levels that training lacks: {', '.join(unseen)}."] if unseen else []
    notices = [*sheet.notices, *target.notices, *unweighted, *notices]
    blanks = features.isna().sum()
    profile = replace(
        table.profile,
        rows=len(features),
        columns=tuple(
            replace(column, missing=int(blanks[column.name]), note="", suspect=False)
            for column in table.profile.columns
            if column.used
        ),
        notices=tuple(notices),
        encoding=sheet.encoding,
    )
    given = whole if isinstance(data, str | PathLike) else data
    test = with_side_columns(replace(test, profile=profile), given, sheet, roles, settings)
    notices = [f"In the --test table: {notice}" for notice in test.profile.notices]
    return replace(
        test,
        segments={segments[name]: found for name, found in test.segments.items()},
        profile=replace(test.profile, notices=(*notices, *_shared_rows(table, test))),
    )


def _categories(table: Table) -> list[str]:
    return [column.name for column in table.columns if column.kind == "category"]


def _shared_rows(train: Table, test: Table) -> list[str]:
    """Notice if test rows equal training rows more often than those equal each other."""
    ours, theirs = (
        pd.Series(row_hashes(t.features.assign(**{t.target: t.labels}))) for t in (train, test)
    )
    chance = 0.0 if train.grouped_by == "copies" else ours.duplicated(keep=False).mean()
    shared, expected = int(theirs.isin(ours).sum()), chance * len(theirs)
    if shared <= expected + 4 * np.sqrt(expected * (1 - chance)):
        return []
    return [
        f"{shared:,} of the {len(theirs):,} test rows are also training rows, more than chance "
        "explains, so the scores are too high. Remove the shared rows from one table."
    ]

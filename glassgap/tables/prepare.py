"""From raw columns and the user's options to a table for a study, with a profile of each step."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from glassgap.errors import InputError
from glassgap.readable import Column
from glassgap.readable.decimals import spell
from glassgap.readable.parsing import as_pandas
from glassgap.readable.schema import Schema
from glassgap.records import ColumnProfile, DataProfile
from glassgap.settings import Settings
from glassgap.tables.features import choose_features
from glassgap.tables.guards.copies import find_copies, merge_groups
from glassgap.tables.inference import read_columns
from glassgap.tables.positive import choose_positive
from glassgap.tables.roles import Roles
from glassgap.tables.sheet import Sheet, counted, listed
from glassgap.tables.side_columns import (
    as_read,
    read_groups,
    read_scores,
    read_segments,
    read_times,
    with_weights,
)
from glassgap.tables.table import Table
from glassgap.tables.target import read_target


def prepare(frame: Any, name: str, settings: Settings, *, label_one: bool = False) -> Table:
    """Read the target and each column's kind, and leave out what would mislead.

    Parameters
    ----------
    frame : DataFrame or Sheet
        Of pandas or polars. It is not changed, and its index is ignored.
    name : str
        What to call the dataset.
    settings : Settings
        Only the options on reading a table matter.
    label_one : bool
        Without ``settings.positive``, take label 1 (else the larger) as positive, not the rarer.

    Raises
    ------
    InputError
        If the table or an option is broken or ambiguous.

    Examples
    --------
    >>> frame = pd.DataFrame({"id": range(40), "debt": ["20%", "58%"] * 20, "bad": [0, 1] * 20})
    >>> prepare(frame, "loans", Settings(target="bad")).features.head(2).to_dict("list")
    {'debt': [0.2, 0.58]}
    """
    whole = frame if isinstance(frame, Sheet) else Sheet.of(frame)
    roles = Roles.of(settings, whole)
    if roles.target is None:
        raise InputError(
            f"Name the column to predict with --target. The table has {listed(whole.frame)}."
        )
    if not whole.filled.any():
        raise InputError("The table has column names but no rows.")
    target = read_target(whole, roles.target, roles.missing, settings.positive)
    sheet, weights, unweighted = with_weights(
        whole.take(target.known), roles.jobs.get("weight"), roles.missing
    )
    notices = [*whole.notices, *target.notices, *unweighted]
    blank_targets = int((whole.filled & ~target.known).sum())
    if unweighted:
        target = read_target(sheet, roles.target, roles.missing, settings.positive)
    positive = choose_positive(
        target.classes, target.labels, settings.positive, label_one=label_one
    )
    readings = read_columns(sheet, sheet.frame.columns.drop(roles.target), roles)
    columns, profiles = choose_features(readings, roles, target.labels)
    if sheet.encoding and not sheet.encoding.startswith(("utf", "ascii")):
        columns = tuple(
            replace(c, schema=replace(c.schema or Schema(), encoding=sheet.encoding))
            for c in columns
        )
        if not settings.encoding:
            notices.append(
                f"The text was taken for {sheet.encoding}. If letters look wrong, use --encoding."
            )
    note = f"the target, with {len(target.classes)} classes"
    profiles[roles.target] = ColumnProfile(roles.target, "category", blank_targets, False, note)
    label = None if positive is None else target.classes[positive]
    resolved = roles.canonical() | _formats(columns)
    if settings.positive is not None:
        resolved["positive"] = str(label)
    table = Table(
        name=name,
        target=roles.target,
        features=pd.DataFrame({c.name: readings[c.name].values.array for c in columns}),
        columns=columns,
        labels=target.labels,
        classes=target.classes,
        positive=positive,
        profile=DataProfile(
            rows=len(target.labels),
            positive=label,
            columns=tuple(profiles[column] for column in sheet.frame),
            notices=(*notices, *_idle_codes(roles, columns)),
            encoding=sheet.encoding,
        ),
        family=name,
        weights=weights,
        resolved=resolved,
        origin=sheet.origin,
    )
    table = with_side_columns(table, frame, sheet, roles, settings)
    for job, values in (("group", table.groups), ("time", table.times)):
        if job in roles.jobs and values is not None and not np.ptp(values):
            raise InputError(
                f"--{job} cannot split by {roles.jobs[job]!r}, which is the same in every row."
            )
    return table


def with_side_columns(
    table: Table, given: Any, sheet: Sheet, roles: Roles, settings: Settings
) -> Table:
    """Add what goes with each row of ``sheet``, which holds the usable rows of ``given``."""
    jobs, notices = roles.jobs, []
    groups = read_groups(sheet, jobs["group"], roles.missing) if "group" in jobs else None
    if groups is not None and groups.max() + 1 == len(groups):
        notices.append(f"No value of {jobs['group']!r} repeats, so --group keeps no rows together.")
    if (copies := find_copies(table.features, table.labels)) is not None:
        notices.append(
            f"{counted(len(copies) - int(copies.max()) - 1, 'row')} are copies of others, more "
            "than chance explains. Copies stay on one side of every split."
        )
        groups = copies if groups is None else merge_groups(groups, copies)
    scores = raw = None
    if "champion" in jobs:
        scores = read_scores(sheet, jobs["champion"], table.model_classes, roles.missing)
    elif settings.champion is not None and isinstance(given, Sheet):
        raw = as_read(sheet, read_columns(sheet, sheet.frame, roles, strict=False))
    elif settings.champion is not None:
        raw = as_pandas(given).iloc[sheet.frame.index]
    return replace(
        table,
        groups=groups,
        grouped_by="copies" if copies is not None and "group" not in jobs else "groups",
        times=read_times(sheet, jobs["time"]) if "time" in jobs else None,
        segments=read_segments(sheet, roles),
        scores=scores,
        raw=raw,
        profile=replace(table.profile, notices=(*table.profile.notices, *notices)),
    )


def _formats(columns: tuple[Column, ...]) -> dict[str, Any]:
    """Note what makes the same values another study: its models would read other files."""
    formats = {
        column.name: f"1234{schema.decimal or '.'}5 {schema.unit}".strip()
        for column in columns
        if (schema := column.schema) and (schema.decimal == "," or schema.unit)
    }
    return {"formats": formats} if formats else {}


def _idle_codes(roles: Roles, columns: tuple[Column, ...]) -> list[str]:
    applied = {code for column in columns for code in column.codes}
    return [
        f"The code {spell(code)} of --special occurs in no column of numbers that is used."
        for code in roles.special.get(None, {})
        if code not in applied
    ]

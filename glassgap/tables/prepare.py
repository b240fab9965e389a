"""From raw columns and the user's options to a table for a study, with an account of each step."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from glassgap.errors import InputError
from glassgap.readable import Column
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.decimals import spell
from glassgap.records import ColumnProfile, DataProfile
from glassgap.settings import Settings
from glassgap.tables.choices import Choices
from glassgap.tables.dates import seconds
from glassgap.tables.guards import COUNTER, FREE_TEXT, LeakTest, likely_code, reason_to_leave_out
from glassgap.tables.kinds import Reading, levels, read_column
from glassgap.tables.numerals import NumberReader
from glassgap.tables.positive import choose_positive
from glassgap.tables.sheet import Sheet
from glassgap.tables.table import Table
from glassgap.tables.target import read_target


def prepare(
    frame: pd.DataFrame | Sheet, name: str, options: Settings, *, label_one: bool = False
) -> Table:
    """Read the target and each column's kind, and leave out what would mislead.

    Parameters
    ----------
    frame : DataFrame or Sheet
        It is not changed, and its index is ignored.
    label_one : bool
        Without ``options.positive``, take label 1 (else the larger) as positive, not the rarer.

    Raises
    ------
    InputError
        If the table or an option is broken or ambiguous.
    """
    sheet = frame if isinstance(frame, Sheet) else Sheet.of(frame)
    choices = Choices.of(options, sheet)
    if not sheet.filled.any():
        raise InputError("The table has column names but no rows.")
    target = read_target(sheet, choices.target)
    positive = choose_positive(target.classes, target.labels, options.positive, label_one=label_one)
    sheet = sheet.take(target.known)
    reader = NumberReader(sheet)
    readings = {
        c: read_column(sheet, reader, c, kept=c in choices.keep, unused=bool(choices.excuse(c)))
        for c in sheet.frame
        if c != choices.target
    }
    columns, accounts = _features(readings, choices, LeakTest(target.labels))
    note = f"the target, with {len(target.classes)} classes"
    accounts[choices.target] = ColumnProfile(
        choices.target, "category", target.missing, False, note
    )
    groups = _groups(sheet, choices.group) if choices.group else None
    times = _times(sheet, reader, choices.time, readings[choices.time]) if choices.time else None
    account = DataProfile(
        rows=len(target.labels),
        positive=None if positive is None else target.classes[positive],
        columns=tuple(accounts[column] for column in sheet.frame),
        notices=(*sheet.notices, *target.notices, *_idle_options(choices, columns, groups)),
    )
    features = pd.DataFrame({c.name: readings[c.name].values for c in columns})
    return Table(
        name=name,
        target=choices.target,
        features=features.reset_index(drop=True),
        columns=columns,
        labels=target.labels,
        classes=target.classes,
        positive=positive,
        profile=account,
        family=name,
        groups=groups,
        times=times,
    )


def _features(
    readings: dict[str, Reading], choices: Choices, leaks: LeakTest
) -> tuple[tuple[Column, ...], dict[str, ColumnProfile]]:
    reasons = {name: reason_to_leave_out(name, reading) for name, reading in readings.items()}
    offered = [name for name in readings if not choices.excuse(name)]
    used = {name for name in offered if name in choices.keep or not reasons[name]}
    # With nothing else to learn from, 1, 2, 3, ... is an amount rather than a row number.
    used = used or {name for name in offered if reasons[name] == COUNTER}
    if not used:
        why = "; ".join(f"{n!r}: {choices.excuse(n) or reasons[n]}" for n in list(readings)[:12])
        raise InputError(
            f"No column is left to predict from ({why or 'the table holds only the target'}). "
            "Add columns, or bring one back with --keep."
        )
    columns, accounts = [], {}
    for name, reading in readings.items():
        kind = "text" if reasons[name] == FREE_TEXT else reading.kind
        note = choices.excuse(name) or f"left out: {reasons[name]}"
        accounts[name] = ColumnProfile(name, kind, int(reading.values.isna().sum()), False, note)
        if name in used:
            column, kept = _column(name, reading, choices), name in choices.keep
            leak = leaks.note(reading, column.codes)
            notes = [leak, reading.note, reasons[name], *_code_notes(column, reading)]
            if kept:
                notes.append(f"kept by --keep{', as categories' if kind != column.kind else ''}")
            note, suspect = "; ".join(filter(None, notes)), bool(leak) and not kept
            accounts[name] = replace(accounts[name], used=True, note=note, suspect=suspect)
            columns.append(column)
    return tuple(columns), accounts


def _column(name: str, reading: Reading, choices: Choices) -> Column:
    own = choices.special.get(name, {})
    if reading.kind != "number":
        if own:
            raise InputError(
                f"--special names {name!r}, which holds categories, where a code is already a "
                "level of its own. Take it out of --special."
            )
        return Column(name, "category")
    general = choices.special.get(None, {})
    codes = {code: text for code, text in general.items() if (reading.values == code).any()} | own
    return Column(name, "number", special=tuple(sorted(codes.items())))


def _code_notes(column: Column, reading: Reading) -> list[str]:
    if column.kind != "number":
        return []
    values = reading.values.to_numpy()
    notes = [f"code {spell(code)} in {(values == code).sum():,} rows" for code in column.codes]
    if (code := likely_code(values[~np.isin(values, column.codes)])) is not None:
        notes.append(f"{spell(code)} may be a code (see --special)")
    return notes


def _complete(sheet: Sheet, name: str, option: str) -> pd.Series:
    cells = sheet.frame[name]
    if cells.isna().any():
        raise InputError(
            f"{sheet.first(name, cells.isna().to_numpy())}, but {option} needs a value in every "
            "row. Fill in or remove such rows."
        )
    if cells.nunique() < 2:
        raise InputError(f"{option} cannot split by {name!r}, which is the same in every row.")
    return cells


def _groups(sheet: Sheet, name: str) -> Integers:
    return pd.factorize(levels(_complete(sheet, name, "--group")))[0]


def _times(sheet: Sheet, reader: NumberReader, name: str, reading: Reading) -> Floats:
    _complete(sheet, name, "--time")
    if reading.kind == "date":
        return seconds(sheet, name)
    numbers = reader.read(name)
    numbers = replace(numbers, stray=np.isnan(numbers.values))
    return reader.checked(name, numbers, "--time needs numbers, or dates such as 2024-01-31.")


def _idle_options(
    choices: Choices, columns: tuple[Column, ...], groups: Integers | None
) -> list[str]:
    applied = {code for column in columns for code in column.codes}
    notices = [
        f"The code {spell(code)} of --special occurs in no column of numbers that is used."
        for code in choices.special.get(None, {})
        if code not in applied
    ]
    if groups is not None and groups.max() + 1 == len(groups):
        notices.append(f"No value of {choices.group!r} repeats, so --group keeps no rows together.")
    return notices

"""Which columns models may use, with a profile of each that says why."""

from dataclasses import replace

import numpy as np

from glassgap.errors import InputError
from glassgap.readable import Column
from glassgap.readable.cells import Integers
from glassgap.readable.decimals import spell
from glassgap.readable.notes import is_protected
from glassgap.records import ColumnProfile
from glassgap.tables.guards.codes import likely_codes, looks_like_codes
from glassgap.tables.guards.exclusion import COUNTER, FREE_TEXT, exclusion_reason
from glassgap.tables.guards.leaks import LeakTest
from glassgap.tables.inference import Reading
from glassgap.tables.roles import Roles
from glassgap.tables.stated import with_stated


def choose_features(
    readings: dict[str, Reading], roles: Roles, labels: Integers | None
) -> tuple[tuple[Column, ...], dict[str, ColumnProfile]]:
    """Return the columns to use, and the profile of each. Without labels, no leak is looked for."""
    reasons = {name: exclusion_reason(reading) for name, reading in readings.items()}
    offered = [name for name in readings if not roles.exclusion_reason(name)]
    used = {n for n in offered if roles.kept(n) or roles.entry(n).required or not reasons[n]}
    # With nothing else to learn from, 1, 2, 3, ... is an amount rather than a row number.
    used = used or {name for name in offered if reasons[name] == COUNTER}
    leaks = None if labels is None else LeakTest(labels)
    n_classes = 2 if labels is None else int(labels.max()) + 1
    columns, profiles = [], {}
    for name, reading in readings.items():
        kind = "text" if reasons[name] == FREE_TEXT else reading.kind
        note = roles.exclusion_reason(name) or f"left out: {reasons[name]}"
        profiles[name] = ColumnProfile(name, kind, int(reading.values.isna().sum()), False, note)
        if name not in used:
            continue
        column = with_stated(reading.column, reading.values, roles, n_classes)
        leak = leaks.note(reading, column.codes) if leaks else ""
        notes = [leak, reading.note, reasons[name], *_code_notes(column, reading, roles)]
        if roles.kept(name):
            by = "--keep" if name in roles.keep else "the columns file"
            notes.append(f"kept by {by}{', as categories' if kind != column.kind else ''}")
        elif is_protected(name):
            notes.append("may be a protected attribute (--drop or --segment leaves it out)")
        note, suspect = "; ".join(filter(None, notes)), bool(leak) and not roles.kept(name)
        profiles[name] = replace(profiles[name], used=True, note=note, suspect=suspect)
        columns.append(column)
    if not columns and labels is not None:
        why = "; ".join(f"{p.name!r}: {p.note}" for p in list(profiles.values())[:12])
        raise InputError(
            f"No column is left to predict from ({why or 'the table holds only the target'}). "
            "Add columns, or bring one back with --keep."
        )
    return tuple(columns), profiles


def _code_notes(column: Column, reading: Reading, roles: Roles) -> list[str]:
    if column.kind != "number":
        return []
    values, words = reading.values.to_numpy(), dict(reading.column.special)
    notes = [
        f"{f'{words[code]!r} is a named code,' if code in words else f'code {spell(code)}'} "
        f"in {(values == code).sum():,} rows"
        for code in column.codes
    ]
    amounts = values[~np.isin(values, column.codes)]
    if codes := likely_codes(amounts):
        are = "a code" if len(codes) == 1 else "codes"
        notes.append(f"{', '.join(map(spell, codes))} may be {are} (see --special)")
    plain = not (roles.entry(column.name).kind or (column.schema and column.schema.unit))
    if plain and looks_like_codes(column.name, amounts):
        notes.append("may be codes, not amounts (`kind: category` in --columns reads them so)")
    return notes

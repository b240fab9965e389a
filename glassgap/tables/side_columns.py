"""The columns that no model sees: those that group, order, weight, segment or score the rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from glassgap.errors import InputError
from glassgap.readable import Label
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.decimals import shortest_between, spell
from glassgap.tables.amounts import infer_amounts, likely_amounts
from glassgap.tables.dates import looks_like_dates, seconds
from glassgap.tables.inference import Reading, levels, read_columns
from glassgap.tables.roles import Roles
from glassgap.tables.sheet import Sheet, counted
from glassgap.tables.stated import with_stated
from glassgap.tables.target import match_target

BLANK_SEGMENT = "(blank)"
_MOST_SEGMENT_VALUES, _BANDS = 10, 4


def read_groups(sheet: Sheet, name: str, missing: tuple[str, ...]) -> Integers:
    """Number the groups by first appearance."""
    groups = pd.factorize(levels(sheet.frame[name], missing))[0]
    _require_filled(sheet, name, groups < 0, "--group")
    return groups


def read_times(sheet: Sheet, name: str) -> Floats:
    cells = sheet.frame[name]
    _require_filled(sheet, name, cells.isna().to_numpy(), "--time")
    if cells.dtype.kind == "O" and looks_like_dates(cells):
        return seconds(sheet, name)
    return _numbers(sheet, name, (), "--time needs numbers, or dates such as 2024-01-31.")


def with_weights(
    sheet: Sheet, name: str | None, missing: tuple[str, ...]
) -> tuple[Sheet, Floats | None, tuple[str, ...]]:
    """Return the rows that weigh anything, their weights, and a notice of the others."""
    if name is None:
        return sheet, None, ()
    fix = "--weight needs a number of zero or more in every row."
    weights = _numbers(sheet, name, missing, fix)
    if (weights < 0).any():
        raise InputError(f"{sheet.first(name, weights < 0)}. {fix}")
    if not weights.any():
        raise InputError(f"--weight names {name!r}, which is zero in every row.")
    dropped = int(np.count_nonzero(weights == 0))
    notices = (f"Dropped {counted(dropped, 'row')} with a weight of zero.",) if dropped else ()
    return sheet.take(weights > 0), weights[weights > 0], notices


def read_scores(
    sheet: Sheet, name: str, classes: Sequence[Label], missing: tuple[str, ...]
) -> Floats:
    """Read the champion's scores; predicted labels are read as positions in ``classes``."""
    if likely_amounts(sheet, name, missing):
        return _numbers(sheet, name, missing, "--champion needs a score in every row.")
    predicted = match_target(sheet, name, classes, missing)
    _require_filled(sheet, name, ~predicted.known, "--champion")
    return predicted.labels.astype(float)


def read_segments(sheet: Sheet, roles: Roles) -> dict[str, pd.Categorical]:
    """Give each row a level of every segment column: its value, a band of amounts, or "(blank)"."""
    readings = read_columns(sheet, roles.segments, roles, strict=False)
    return {name: _segment(reading, roles) for name, reading in readings.items()}


def as_read(sheet: Sheet, readings: dict[str, Reading]) -> pd.DataFrame:
    """Type the columns of a file as pandas would, for a champion model to score."""
    typed = {}
    for name, cells in sheet.frame.items():
        reading = readings.get(name)
        if reading is None or cells.dtype.kind != "O" or reading.column.special:
            typed[name] = cells
        elif reading.values.isin(["True", "False"]).all():
            typed[name] = reading.values == "True"
        elif reading.kind == "number" and (reading.values % 1 == 0).all():
            typed[name] = reading.values.astype("int64")
        else:
            typed[name] = reading.values
    return pd.DataFrame(typed).reset_index(drop=True)


def _require_filled(sheet: Sheet, name: str, blank: np.ndarray, option: str) -> None:
    if blank.any():
        raise InputError(
            f"{sheet.first(name, blank)}, but {option} needs a value in every row. "
            "Fill in or remove such rows."
        )


def _numbers(sheet: Sheet, name: str, missing: tuple[str, ...], fix: str) -> Floats:
    amounts = infer_amounts(sheet, name, missing)
    return replace(amounts, stray=np.isnan(amounts.values)).checked(sheet, name, fix)


def _segment(reading: Reading, roles: Roles) -> pd.Categorical:
    column, names = with_stated(reading.column, reading.values, roles), reading.values
    if column.kind == "number":
        amounts = names.mask(names.isin(column.codes))
        named = {
            value: spell(value) for value in amounts.dropna().unique()[: _MOST_SEGMENT_VALUES + 1]
        }
        codes = {code: text or spell(code) for code, text in column.special}
        if len(named) > _MOST_SEGMENT_VALUES:
            bands = _bands(amounts, column.bins)
            order, names = (
                [*bands.cat.categories],
                bands.astype("str").fillna(names.map(codes).astype("str")),
            )
        else:
            order, names = [named[value] for value in sorted(named)], names.map(named | codes)
    else:
        order = list(column.order)
    found = set(names.dropna().unique())
    order = [name for name in order if name in found] + sorted(found - set(order) - {BLANK_SEGMENT})
    names = names.astype("str").fillna(BLANK_SEGMENT)
    return pd.Categorical(names, [*order, BLANK_SEGMENT]).remove_unused_categories()


def _bands(amounts: pd.Series, stated: tuple[float, ...]) -> pd.Series:
    """Cut at the user's thresholds, else at round numbers near the quartiles."""
    shares = np.arange(1, _BANDS)[:, None] / _BANDS + [-0.08, 0, 0.08]
    cuts = stated or sorted(
        {
            shortest_between(low, high, near) if low < high else low
            for low, near, high in np.nanquantile(amounts, shares)
        }
    )
    names = [f"over {spell(low)} to {spell(high)}" for low, high in pairwise(cuts)]
    names = [f"up to {spell(cuts[0])}", *names, f"over {spell(cuts[-1])}"]
    return pd.cut(amounts, [-np.inf, *cuts, np.inf], labels=names)

"""The target column as classes, or the reason why it cannot be one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glassgap.errors import InputError
from glassgap.readable import Label
from glassgap.readable.parsing import Integers, Mask, factorize, read_numbers, shown_mark
from glassgap.readable.schema import NO_NUMBER, NO_VALUE, Schema, level_name, read_level
from glassgap.tables.positive import find_class
from glassgap.tables.sheet import Sheet, counted, listed

MAX_CLASSES = 50
#: Two for the test rows, and at least one for each of the five validation folds.
MIN_CLASS_ROWS = 8
#: With ``--positive`` among more than two classes, this starts the label of all the others.
REST = "other than "

_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))(?:[.,]0+)?")


class RareClassError(InputError):
    """A class has too few rows to be split."""


@dataclass(frozen=True, eq=False)
class Target:
    """The ``labels`` of the ``known`` rows, as positions in ``classes``, commonest first."""

    known: Mask
    labels: Integers
    classes: tuple[Label, ...]
    notices: tuple[str, ...]


def read_target(
    sheet: Sheet, name: str, missing: tuple[str, ...] = (), positive: str | None = None
) -> Target:
    """Read the classes, and refuse those that cannot be split into test rows and folds."""
    cells = sheet.frame[name]
    known, amounts = _known(cells, missing)
    notices = list(_dropped(sheet, known))

    def refuse(problem: str, error: type[InputError] = InputError) -> InputError:
        return error(" ".join([problem, *notices]))

    positions, written = factorize(cells[known])
    singles = np.count_nonzero(np.bincount(positions) < MIN_CLASS_ROWS)
    if amounts > MAX_CLASSES or (amounts and singles > max(5, amounts / 2)):
        raise refuse(
            f"The target {name!r} looks continuous: it has {amounts:,} different numbers. "
            "glassgap compares classifiers, so cut it into classes first."
        )
    if len(written) > MAX_CLASSES:
        raise refuse(
            f"The target {name!r} has {len(written):,} different values, and the limit is "
            f"{MAX_CLASSES} classes. Check that it is the right column, or merge its values."
        )
    labels, classes = _commonest_first(_labels(written), positions)

    def first(k: int) -> str:
        return sheet.place(cells.index[known][np.argmax(labels == k)])

    if len(classes) < 2:
        has = f"only one class, {classes[0]!r}" if classes else "no values"
        raise refuse(f"The target {name!r} has {has}. A study needs rows of at least two classes.")
    lowered = [str(label).casefold() for label in classes]
    for k, label in enumerate(lowered):
        if len(label) > 1 and lowered.index(label) < k:
            raise refuse(
                f"The target {name!r} has both {classes[lowered.index(label)]!r} and "
                f"{classes[k]!r} (first on {first(k)}). Spell each class one way."
            )
    if vague := [
        label for label in classes if len(classes) > 2 and str(label).lower() in NO_NUMBER
    ]:
        notices.append(f"{listed(vague)} counts as a class. Name it in --missing if it is unknown.")
    if positive is not None and len(classes) > 2:
        event = classes[find_class(classes, positive)]
        notices.append(f"{event!r} is set against the other {len(classes) - 1} classes together.")
        merged = [str(event) if label == event else f"{REST}{event}" for label in classes]
        labels, classes = _commonest_first(merged, labels)
    counts = np.bincount(labels)
    if len(rare := np.flatnonzero(counts < MIN_CLASS_ROWS)):
        named = ", ".join(f"{classes[k]!r} has {counted(counts[k], 'row')}" for k in rare)
        against = "set one class against the rest with --positive, " * (len(classes) > 2)
        raise refuse(
            f"In the target {name!r}, class {named} (first on {first(rare[-1])}), but splitting "
            f"and validating need {MIN_CLASS_ROWS} of each class. Add rows, {against}merge such a "
            "class into another, or remove its rows.",
            RareClassError,
        )
    return Target(known, labels, classes, tuple(notices))


def match_target(
    sheet: Sheet, name: str, classes: Sequence[Label], missing: tuple[str, ...] = ()
) -> Target:
    """Read labels as classes that are already settled. Any of them may be rare or absent."""
    positions, written = factorize(sheet.frame[name])
    names = [read_level(label, None) or "" for label in classes]
    rest = [k for k, label in enumerate(names) if label.removeprefix(REST) in set(names) - {label}]
    found = []
    for i, cell in enumerate(written.tolist()):
        level = read_level(cell, Schema(), names) or level_name(cell)
        if level in names:
            found.append(names.index(level))
        elif level.lower() in (*NO_NUMBER, *missing):
            found.append(-1)
        elif rest:
            found.append(rest[0])
        else:
            raise InputError(
                f"{sheet.first(name, positions == i)}, which is none of the classes "
                f"{listed(classes)}. Correct or empty such cells."
            )
    labels = np.array([*found, -1], dtype=np.intp)[positions]
    known = labels >= 0
    return Target(known, labels[known], tuple(classes), _dropped(sheet, known))


def _known(cells: pd.Series, missing: tuple[str, ...]) -> tuple[Mask, int]:
    """Mark the rows that have a label. If all labels are numbers, also count the distinct ones."""
    positions, distinct = factorize(cells)
    schema = Schema(missing=missing)
    numbers, stray = read_numbers(distinct.head(1000), schema, shown_mark(distinct))
    if len(set(numbers[~np.isnan(numbers)])) > 1 and not stray.any():
        numbers = read_numbers(distinct, schema, shown_mark(distinct))[0]
        blank = np.isnan(numbers)
        return ~np.append(blank, True)[positions], len(set(numbers[~blank]))
    words = distinct.astype("str").str.strip().str.lower()
    blank = words.isin(["", *missing]).to_numpy()
    rare = np.bincount(positions[positions >= 0]) < MIN_CLASS_ROWS
    marks = words.isin(NO_VALUE).to_numpy() | (words.isin(NO_NUMBER).to_numpy() & rare)
    # Beside yes and no, NA is a blank; among regions it may be North America.
    if (~blank & ~marks & (words != "na")).sum() == 2:
        marks |= (words == "na").to_numpy()
    # "null" against "alternative" is a target of two classes.
    if (~blank & ~marks).sum() >= 2:
        blank = blank | marks
    return ~np.append(blank, True)[positions], 0


def _dropped(sheet: Sheet, known: Mask) -> tuple[str, ...]:
    count = int((sheet.filled & ~known).sum())
    return (f"Dropped {counted(count, 'row')} with a blank target.",) if count else ()


def _commonest_first(
    labels: Sequence[Label], positions: Integers
) -> tuple[Integers, tuple[Label, ...]]:
    """Merge equal labels, and number them by frequency, then by first appearance."""
    merged, found = pd.factorize(np.array(labels, dtype=object)[positions])
    order = np.argsort(-np.bincount(merged), kind="stable")
    return order.argsort()[merged], tuple(found[order].tolist())


def _labels(written: pd.Series) -> list[Label]:
    """Give labels the plain type that prints as the user wrote them."""
    names = [level_name(value) for value in written]
    wholes = [whole[1] for name in names if (whole := _WHOLE.fullmatch(name))]
    if len(wholes) == len(names):
        return [int(whole) for whole in wholes]
    if set(names) <= {"True", "False"}:
        return [name == "True" for name in names]
    return list(names)

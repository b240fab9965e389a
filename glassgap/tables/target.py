"""The target column as classes, or the reason why it cannot be one."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glassgap.errors import InputError
from glassgap.readable import Label
from glassgap.readable.cells import NO_NUMBER, Integers, Mask, level_name
from glassgap.tables.numerals import NumberReader
from glassgap.tables.sheet import Sheet, listed

MAX_CLASSES = 50
#: Two for the test rows, and at least one for each of the five validation folds.
MIN_CLASS_ROWS = 8

_WHOLE = re.compile(r"(-?(?:0|[1-9]\d*))(?:[.,]0+)?")


@dataclass(frozen=True, eq=False)
class Target:
    """The ``labels`` of the ``known`` rows, as positions in ``classes``, commonest first."""

    known: Mask
    labels: Integers
    classes: tuple[Label, ...]
    missing: int
    notices: tuple[str, ...]


def read_target(sheet: Sheet, name: str) -> Target:
    """Read the classes, and refuse those that cannot be split into test rows and folds."""
    cells, numbers = sheet.frame[name], NumberReader(sheet).read(name)
    amounts = pd.Series(numbers.values).dropna().unique()
    numeric = len(amounts) > 1 and not numbers.stray.any()
    known = ~np.isnan(numbers.values) if numeric else cells.notna().to_numpy()
    missing = int((sheet.filled & ~known).sum())
    notices = [f"Dropped {_rows(missing)} with a blank target."] if missing else []

    def refuse(problem: str) -> InputError:
        return InputError(" ".join([problem, *notices]))

    positions, written = pd.factorize(cells[known])
    singles = np.count_nonzero(np.bincount(positions) < MIN_CLASS_ROWS)
    if numeric and (len(amounts) > MAX_CLASSES or singles > max(5, len(amounts) / 2)):
        raise refuse(
            f"The target {name!r} looks continuous: it has {len(amounts):,} different numbers. "
            "glassgap compares classifiers, so cut it into classes first."
        )
    if len(written) > MAX_CLASSES:
        raise refuse(
            f"The target {name!r} has {len(written):,} different values, and the limit is "
            f"{MAX_CLASSES} classes. Check that it is the right column, or merge its values."
        )
    merged, found = pd.factorize(pd.Series(_labels(written), dtype=object))
    counts = np.bincount(merged[positions])
    order = np.argsort(-counts, kind="stable")
    labels, counts = order.argsort()[merged[positions]], counts[order]
    classes = tuple(found[order].tolist())

    def first(k: int) -> str:
        return sheet.place(cells.index[known][np.argmax(labels == k)])

    if len(classes) < 2:
        has = f"only one class, {classes[0]!r}" if classes else "no values"
        raise refuse(f"The target {name!r} has {has}. A study needs rows of at least two classes.")
    folded = [str(label).casefold() for label in classes]
    for k, label in enumerate(folded):
        if len(label) > 1 and folded.index(label) < k:
            raise refuse(
                f"The target {name!r} has both {classes[folded.index(label)]!r} and "
                f"{classes[k]!r} (first on {first(k)}). Spell each class one way."
            )
    if len(rare := np.flatnonzero(counts < MIN_CLASS_ROWS)):
        named = ", ".join(f"{classes[k]!r} has {_rows(counts[k])}" for k in rare)
        raise refuse(
            f"In the target {name!r}, class {named} (first on {first(rare[-1])}), but splitting "
            f"and validating need {MIN_CLASS_ROWS} of each class. Add rows, merge such a class "
            "into another, or remove its rows."
        )
    vague = [label for label, word in zip(classes, folded, strict=True) if word in NO_NUMBER]
    if vague and len(classes) > 2:
        notices.append(f"{listed(vague)} counts as a class. Empty those cells if it means unknown.")
    return Target(known, labels, classes, missing, tuple(notices))


def _labels(written: pd.Index) -> list[Label]:
    """Give labels the plain type that prints as the user wrote them."""
    names = [level_name(value) for value in written]
    wholes = [whole[1] for name in names if (whole := _WHOLE.fullmatch(name))]
    if len(wholes) == len(names):
        return [int(whole) for whole in wholes]
    if set(names) <= {"True", "False"}:
        return [name == "True" for name in names]
    return list(names)


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"

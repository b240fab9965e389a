"""Which class counts as positive."""

from collections.abc import Sequence

import numpy as np

from glassgap.errors import InputError
from glassgap.readable import Label
from glassgap.readable.cells import Integers
from glassgap.tables.sheet import listed


def choose_positive(
    classes: Sequence[Label], labels: Integers, asked: Label | None, *, label_one: bool
) -> int | None:
    """Return the position of the positive class, or None beyond two classes.

    It is the class ``asked`` for; else, with ``label_one``, label 1 or the larger label; else the
    rarer class, and the later one in ``classes`` when they tie.
    """
    if len(classes) > 2:
        if asked is not None:
            raise InputError(
                f"--positive needs two classes in a published set, but this has {len(classes)}."
            )
        return None
    if asked is not None:
        return find_class(classes, asked)
    if label_one:
        ones = [label for label in classes if _loosely(label) == 1]
        return classes.index(ones[0] if ones else max(classes))
    first, second = np.bincount(labels, minlength=2)
    return int(second <= first)


def find_class(classes: Sequence[Label], asked: Label) -> int:
    """Return the position of the class that ``--positive`` names."""
    for spell in (str, _loosely):
        spellings = [spell(label) for label in classes]
        if spellings.count(spell(asked)) == 1:
            return spellings.index(spell(asked))
    raise InputError(
        f"--positive {asked!r} is not a class of the target. "
        f"Choose {listed(classes[:-1])} or {classes[-1]!r}."
    )


def _loosely(label: object) -> object:
    try:
        return float(str(label))
    except ValueError:
        return str(label).strip().casefold()

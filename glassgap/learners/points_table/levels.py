"""Pool the levels of a category without an order into a few groups that each fit on a line."""

import numpy as np

from glassgap.learners.points_table.segments import FREE, Slotted, segment
from glassgap.learners.points_table.variables import Variable
from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.readable.wording import MAX_LIST_WIDTH

#: A level takes up its own length, two quotes, a comma and a space; the last one has no comma.
PUNCTUATION, LINE = 4, MAX_LIST_WIDTH + 2
#: Where not all levels fit on a line, what naming one costs, as a share of the price of a bin.
NAME_PRICE = 0.2


def pool_levels(variable: Variable, slots: Slotted, price: float, max_bins: int) -> Integers:
    """Return each slot's group. The last slot is "any other", which unnamed levels join."""
    curvatures = slots.curvatures + 1e-9
    mean = slots.sums.sum(axis=1, keepdims=True) / curvatures.sum(axis=1, keepdims=True)
    slots = slots._replace(sums=slots.sums - mean * curvatures, curvatures=curvatures)
    effects = slots.sums / curvatures
    worth = (slots.sums * effects).sum(axis=0) / 2
    # Beyond two classes, the levels are lined up along their first principal component.
    places = effects[0]
    if len(effects) > 1:
        axes = np.linalg.svd(slots.sums / np.sqrt(curvatures), full_matrices=False)[0]
        places = axes[:, 0] @ effects

    lengths = np.array([*(len(level) + PUNCTUATION for (level,) in variable.levels), 0])
    named = (lengths > 0) & ((worth > NAME_PRICE * price) | (lengths.sum() <= LINE))
    while True:
        groups = _group(variable, slots, places, named, price, max_bins)
        if not len(surplus := _surplus(groups, lengths, worth)):
            return groups
        named[surplus] = False


def _group(
    variable: Variable, slots: Slotted, places: Floats, named: Mask, price: float, max_bins: int
) -> Integers:
    rest, rows = ~named, slots.rows
    places = np.where(named, places, places[rest] @ rows[rest] / (rows[rest].sum() + 1e-9))
    _, position = np.unique(places, return_inverse=True)
    members = (position[:, None] == np.arange(position.max() + 1)).astype(float)
    prices = np.full(members.shape[1] - 1, price)
    lined_up = (part @ members for part in slots)
    groups = segment(*lined_up, prices, variable.min_rows, max_bins, FREE)[0][position]
    if not rows[rest].any():
        # Only unseen levels are left for "any other", and they belong with the average row.
        members = groups[:, None] == np.arange(groups.max() + 1)
        values = slots.sums @ members / (slots.curvatures @ members)
        average = values @ (rows @ members) / rows.sum()
        groups[rest] = ((values - average[:, None]) ** 2).sum(axis=0).argmin()
    return groups


def _surplus(groups: Integers, lengths: Integers, worth: Floats) -> list[int]:
    """List levels to leave unnamed: the least worth their room, in groups that overrun a line."""
    surplus: list[int] = []
    for group in np.flatnonzero(np.bincount(groups, lengths) > LINE):
        if group != groups[-1]:
            members = np.flatnonzero(groups == group)
            members = members[np.argsort(-worth[members] / lengths[members], kind="stable")]
            beyond = members[1:][lengths[members].cumsum()[1:] > LINE]
            # Half at a time, since the others may then regroup and fit.
            surplus += beyond[len(beyond) // 2 :].tolist()
    return surplus

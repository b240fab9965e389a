"""Choose the variables whose bins come closest to the reference model."""

import math
from collections.abc import Sequence

import numpy as np

from glassgap.learners.jit import jit
from glassgap.learners.points_table.binning import Binner
from glassgap.learners.points_table.reference import Reference
from glassgap.readable.cells import Floats, Mask

#: Beyond its bins, a variable must save this log loss or this share of what the reference saves.
VARIABLE_PRICE, VARIABLE_SHARE = 2.0, 0.004
#: Among more variables than this, the luckiest useless one looks better, and the price rises.
FEW_VARIABLES = 30


class Selector:
    """Best-subset regression of the reference's log-odds, on two step functions per variable.

    One is the variable's part in the reference. The other is the best that it can do alone, which
    matters once its correlated neighbours are left out. Their weights cannot be negative, so a
    variable that helps only by contradicting its own event rates is not chosen.

    ``offered`` counts the columns of the table, which may be more than the reference holds.
    """

    def __init__(self, reference: Reference, binners: Sequence[Binner], offered: int) -> None:
        grams, self.spans = reference.grams, reference.design.spans
        curvatures = np.einsum("kii->ki", grams)
        # Centring the Gram matrices takes the intercept out of the regression.
        centred = grams - grams[:, :, :1] * grams[:, :1, :] / grams[:, :1, :1]
        alone = np.einsum("kij,kj->ki", centred, reference.coefficients)
        entry = min(VARIABLE_PRICE, VARIABLE_SHARE * reference.explained)
        entry *= max(1, math.log(offered + 1, FEW_VARIABLES)) ** 2
        self.shapes = np.zeros((len(grams), 2 * len(binners), reference.design.width))
        self.prices = np.empty(len(binners))
        for j, (binner, span) in enumerate(zip(binners, self.spans, strict=True)):
            h = curvatures[:, span]
            pair = [
                binner.steps(s, h) for s in (h * reference.coefficients[:, span], alone[:, span])
            ]
            self.shapes[:, 2 * j, span], self.shapes[:, 2 * j + 1, span] = (s.values for s in pair)
            self.prices[j] = entry + binner.price * max(pair[0].n_bins - 1, 1)
        self.products = self.shapes @ centred @ self.shapes.transpose(0, 2, 1)
        self.overlaps = np.einsum("kfi,ki->kf", self.shapes, alone)
        self.required = np.array([b.variable.column.required for b in binners], dtype=bool)

    def select(self, size: int) -> tuple[list[int], list[Floats]]:
        """Return the positions of at most ``size`` variables, and first values for their slots."""
        chosen = _search(self.products, self.overlaps, self.prices, self.required, size)
        weights = _regress(self.products, self.overlaps, chosen)[1]
        values = np.einsum("kf,kfi->ki", weights, self.shapes)
        # The strongest come first, so that the order of the columns does not matter.
        saved = (weights * self.overlaps).sum(axis=0).reshape(-1, 2).sum(axis=1)
        positions = [j for j in np.argsort(-saved, kind="stable").tolist() if chosen[j]]
        return positions, [values[:, self.spans[j]] for j in positions]


@jit
def _search(products: Floats, overlaps: Floats, prices: Floats, required: Mask, size: int) -> Mask:
    """Make the best addition while one pays, and otherwise the best swap or removal."""
    # A move takes one variable out and puts one in; either may be `none`.
    chosen, none = required.copy(), len(required)
    top = -np.inf
    while True:
        move = (none, none)
        for replacing in (False, True):
            for out in range(none + 1):
                if replacing == (out == none) or (replacing and (required[out] or not chosen[out])):
                    continue
                for into in range(none + 1):
                    if into < none and (chosen[into] or chosen.sum() - replacing >= size):
                        continue
                    trial = _moved(chosen, out, into)
                    score = _regress(products, overlaps, trial)[0]
                    for j in range(none):
                        score -= prices[j] if trial[j] else 0.0
                    if score > top + 1e-6:
                        top, move = score, (out, into)
            if move != (none, none):
                break
        if move == (none, none):
            return chosen
        chosen = _moved(chosen, move[0], move[1])


@jit
def _moved(chosen: Mask, out: int, into: int) -> Mask:
    moved = chosen.copy()
    for j in range(len(moved)):
        moved[j] = (moved[j] and j != out) or j == into
    return moved


@jit
def _regress(products: Floats, overlaps: Floats, chosen: Mask) -> tuple[float, Floats]:
    """Return the loss saved, and the non-negative weights, by coordinate descent."""
    weights, saved = np.zeros(overlaps.shape), 0.0
    active = np.empty(2 * len(chosen), dtype=np.intp)
    count = 0
    for f in range(2 * len(chosen)):
        if chosen[f // 2]:
            active[count] = f
            count += 1
    left = np.empty(count)
    for k in range(len(overlaps)):
        for a in range(count):
            left[a] = overlaps[k, active[a]]
        for _ in range(50):
            before = saved
            for a in range(count):
                f = active[a]
                own = products[k, f, f] + 1e-6
                change = max(left[a] / own, -weights[k, f])
                if change != 0:
                    saved += change * (left[a] - change * own / 2)
                    weights[k, f] += change
                    for b in range(count):
                        left[b] -= change * products[k, f, active[b]]
            if saved - before <= 1e-5 * saved:
                break
    return saved, weights

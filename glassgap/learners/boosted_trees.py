"""LightGBM's trees as flat arrays, which pickle, load and predict several times faster."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glassgap.learners.jit import jit
from glassgap.readable.cells import Floats, Integers

#: Rows that go through a tree together; their columns stay in the processor's cache.
BLOCK_ROWS = 512
#: The bits of LightGBM's ``decision_type``.
DEFAULT_LEFT, HAS_BLANKS = 2, 8

Shorts = NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """Trees with numeric splits, one after another. Tree ``t`` adds to output ``t % n_outputs``.

    LightGBM numbers a tree's splits in the order that it made them. Split ``k`` leaves its left
    rows in the leaf that it divides and moves the others to a new leaf, ``k + 1``. Replaying that
    on a block of rows needs no branch for each row, so it compiles to vector instructions. Values
    are first replaced by their bins, of which an instruction holds four times as many.

    Attributes
    ----------
    features, edges, starts : ndarray
        The features that are tested. Feature ``j``'s sorted thresholds are
        ``edges[starts[j]:starts[j + 1]]``.
    views, last_bins : ndarray
        For each split, the view that it tests and the last bin that goes left. Feature ``j`` has
        the views ``2j``, with blanks below every bin, and ``2j + 1``, with blanks above.
    """

    n_outputs: int
    features: Integers
    edges: Floats
    starts: Integers
    n_leaves: Integers
    leaf_values: Floats
    views: Integers
    last_bins: Shorts
    left_children: Integers

    @classmethod
    def parse(cls, text: str) -> BoostedTrees:
        """Read the output of ``Booster.model_to_string``."""

        def field(name: str, dtype: type) -> NDArray[Any]:
            return np.fromstring(" ".join(re.findall(f"\n{name}=(.+)", text)), dtype, sep=" ")

        thresholds, kinds = field("threshold", float), field("decision_type", np.intp)
        # Where training had no blanks, LightGBM reads one as zero.
        blanks_go_right = np.where(kinds & HAS_BLANKS, (kinds & DEFAULT_LEFT) == 0, thresholds < 0)
        features, feature = np.unique(field("split_feature", np.intp), return_inverse=True)
        values, value = np.unique(thresholds, return_inverse=True)
        tests, test = np.unique(feature * len(values) + value, return_inverse=True)
        starts = np.searchsorted(tests, np.arange(len(features) + 1) * len(values))
        return cls(
            int(field("num_tree_per_iteration", np.intp)[0]),
            features,
            values[tests % max(len(values), 1)],
            starts,
            field("num_leaves", np.intp),
            field("leaf_value", float),
            2 * feature + blanks_go_right,
            (test - starts[feature]).astype(np.int16),
            field("left_child", np.intp),
        )

    def margins(self, matrix: Floats) -> Floats:
        """Return the sums of the leaves, of shape (rows, outputs)."""
        margins = np.empty((len(matrix), self.n_outputs))
        trees = (self.n_leaves, self.leaf_values, self.views, self.last_bins, self.left_children)
        for start in range(0, len(matrix), BLOCK_ROWS):
            block = np.array(matrix[start : start + BLOCK_ROWS].T[self.features], float, order="C")
            bins = np.zeros((2 * len(block), block.shape[1]), dtype=np.int16)
            _bin(block, self.edges, self.starts, bins)
            sums = np.zeros((self.n_outputs, block.shape[1]))
            _add_trees(bins, *trees, np.empty(block.shape[1], dtype=np.int16), sums)
            margins[start : start + BLOCK_ROWS] = sums.T
        return margins


@jit
def _bin(columns: Floats, edges: Floats, starts: Integers, bins: Shorts) -> None:
    for j in range(len(columns)):
        x, low, high = columns[j], bins[2 * j], bins[2 * j + 1]
        for edge in edges[starts[j] : starts[j + 1]]:
            for i in range(len(x)):
                low[i] += x[i] > edge
        for i in range(len(x)):
            high[i] = low[i] if x[i] == x[i] else starts[j + 1] - starts[j]


@jit
def _add_trees(
    bins: Shorts,
    n_leaves: Integers,
    leaf_values: Floats,
    views: Integers,
    last_bins: Shorts,
    left_children: Integers,
    leaves: Shorts,
    sums: Floats,
) -> None:
    first = 0
    for tree in range(len(n_leaves)):
        for i in range(len(leaves)):
            leaves[i] = 0
        for k in range(n_leaves[tree] - 1):
            divided = left_children[first + k]
            while divided >= 0:
                divided = left_children[first + divided]
            x, last = bins[views[first + k]], last_bins[first + k]
            old, new = np.int16(~divided), np.int16(k + 1)
            for i in range(len(leaves)):
                leaves[i] = new if (x[i] > last) & (leaves[i] == old) else leaves[i]
        values, output = leaf_values[first + tree :], sums[tree % len(sums)]
        for i in range(len(leaves)):
            output[i] += values[np.uint16(leaves[i])]
        first += n_leaves[tree] - 1

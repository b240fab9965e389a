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


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """Trees with numeric splits, one after another. Tree ``t`` adds to output ``t % n_outputs``.

    LightGBM numbers a tree's splits in the order that it made them. Split ``k`` leaves its left
    rows in the leaf that it divides and moves the others to a new leaf, ``k + 1``. Replaying that
    on a block of rows needs no branch for each row, so it compiles to vector instructions.
    """

    n_outputs: int
    n_leaves: Integers
    leaf_values: Floats
    features: Integers
    thresholds: Floats
    left_children: Integers
    blanks_go_right: NDArray[np.bool_]

    @classmethod
    def parse(cls, text: str) -> BoostedTrees:
        """Read the output of ``Booster.model_to_string``."""

        def field(name: str, dtype: type) -> NDArray[Any]:
            return np.fromstring(" ".join(re.findall(f"\n{name}=(.+)", text)), dtype, sep=" ")

        thresholds, kinds = field("threshold", float), field("decision_type", np.intp)
        return cls(
            int(field("num_tree_per_iteration", np.intp)[0]),
            field("num_leaves", np.intp),
            field("leaf_value", float),
            field("split_feature", np.intp),
            thresholds,
            field("left_child", np.intp),
            # Where training had no blanks, LightGBM reads one as zero.
            np.where(kinds & HAS_BLANKS, (kinds & DEFAULT_LEFT) == 0, thresholds < 0),
        )

    def margins(self, matrix: Floats) -> Floats:
        """Return the sums of the leaves, of shape (rows, outputs)."""
        margins = np.empty((len(matrix), self.n_outputs))
        for start in range(0, len(matrix), BLOCK_ROWS):
            block = np.array(matrix[start : start + BLOCK_ROWS].T, order="C")
            sums = np.zeros((self.n_outputs, block.shape[1]))
            _add_trees(
                block,
                self.n_leaves,
                self.leaf_values,
                self.features,
                self.thresholds,
                self.left_children,
                self.blanks_go_right,
                np.empty(block.shape[1], dtype=np.intp),
                sums,
            )
            margins[start : start + BLOCK_ROWS] = sums.T
        return margins


@jit
def _add_trees(
    columns: Floats,
    n_leaves: Integers,
    leaf_values: Floats,
    features: Integers,
    thresholds: Floats,
    left_children: Integers,
    blanks_go_right: NDArray[np.bool_],
    leaves: Integers,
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
            x, threshold = columns[features[first + k]], thresholds[first + k]
            blank_right = blanks_go_right[first + k]
            for i in range(len(leaves)):
                right = (x[i] > threshold) | (blank_right & (x[i] != x[i]))
                leaves[i] = k + 1 if right & (leaves[i] == ~divided) else leaves[i]
        values, output = leaf_values[first + tree :], sums[tree % len(sums)]
        for i in range(len(leaves)):
            output[i] += values[leaves[i]]
        first += n_leaves[tree] - 1

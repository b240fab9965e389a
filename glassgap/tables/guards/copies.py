"""Rows that are copies of each other, told from those that a coarse table makes equal by chance."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import connected_components

from glassgap.readable.cells import Integers, Mask

Hashes = NDArray[np.uint64]

#: Fewer distinct rows than this are the cells of a contingency table, and could not be split.
_LEAST_DISTINCT = 50
#: Fewer copies than this share of the rows move no score.
_LEAST_SHARE = 0.005
#: By chance, rows in sparse parts of a table repeat less than this times as often as the others.
_SPARSE_RATIO = 0.4


def row_hashes(features: pd.DataFrame) -> Hashes:
    """Hash each row as a sum over its cells, so that one column can be taken out again."""
    total = np.zeros(len(features), dtype=np.uint64)
    for j in range(features.shape[1]):
        total += _cell_hashes(features, j)
    return total


def find_copies(features: pd.DataFrame, labels: Integers) -> Integers | None:
    """Number the distinct rows if more of them repeat than chance explains; else return None."""
    rows = pd.factorize(row_hashes(features))[0]
    counts = np.bincount(rows)
    if len(counts) < _LEAST_DISTINCT or len(rows) - len(counts) < max(5, _LEAST_SHARE * len(rows)):
        return None
    return rows if _repeat_alike(counts) or _repeat_where_sparse(features, labels) else None


def merge_groups(one: Integers, other: Integers) -> Integers:
    """Number the smallest groups that split neither of two groupings, by first appearance."""
    nodes = one.max() + other.max() + 2
    links = coo_array((np.ones(len(one)), (one, other + one.max() + 1)), shape=(nodes, nodes))
    return pd.factorize(connected_components(links, directed=False)[1][one])[0]


def _cell_hashes(features: pd.DataFrame, j: int) -> Hashes:
    cells = pd.util.hash_pandas_object(features.iloc[:, j], index=False).to_numpy()
    return pd.util.hash_array(cells + np.uint64(j))


def _repeat_alike(counts: Integers) -> bool:
    """See whether one number of repeats stands out, as when a join multiplies every row."""
    frequency = np.bincount(counts, minlength=counts.max() + 2)
    return bool((frequency[2:-1] > 2 * (frequency[1:-2] + frequency[3:]) + 20).any())


def _repeat_where_sparse(features: pd.DataFrame, labels: Integers) -> bool:
    """See whether unusual rows repeat nearly as often as usual ones.

    Chance makes rows equal where the table is crowded, whereas copying takes rows from anywhere.
    Where it is evenly crowded, the same columns shuffled show what chance gives.
    """
    cells = [_cell_hashes(features, j) for j in range(features.shape[1])]
    # A copy has the label of its original.
    label_hashes = pd.util.hash_array(labels)
    sparse, crowded = _repeats(cells, label_hashes)
    generator = np.random.default_rng(0)
    by_chance = _repeats([generator.permutation(column) for column in cells], label_hashes)[0]
    # A small crowded corner says little about the rest, so it counts as at least half the table.
    usual = crowded.sum() / max(len(crowded), (len(sparse) + len(crowded)) / 2)
    expected = max(_SPARSE_RATIO * usual, 3 * by_chance.mean(), _LEAST_SHARE)
    return bool(sparse.sum() >= expected * len(sparse) + 2 * np.sqrt(expected * len(sparse)) + 4)


def _repeats(cells: list[Hashes], labels: Hashes) -> tuple[Mask, Mask]:
    """Mark which distinct rows repeat: of the third with fewest neighbours, and of the others.

    A neighbour differs in just one column.
    """
    rows, distinct = pd.factorize(sum(cells, labels))
    firsts, counts = np.unique(rows, return_index=True, return_counts=True)[1:]
    neighbours = 0
    for column in cells:
        others = pd.factorize(distinct - column[firsts] - labels[firsts])[0]
        neighbours += np.bincount(others)[others] - 1
    sparse = neighbours <= np.quantile(neighbours, 1 / 3)
    repeated = counts > 1
    return repeated[sparse], repeated[~sparse]

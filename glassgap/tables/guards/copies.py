"""Rows that are copies of each other, told from those that a coarse table makes equal by chance."""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glassgap.readable.cells import Integers

Hashes = NDArray[np.uint64]

#: Fewer distinct rows than this are the cells of a contingency table, and could not be split.
_LEAST_DISTINCT = 50
_PROBES = 500


def row_hashes(features: pd.DataFrame) -> Hashes:
    """Hash each row as a sum over its cells, so that one column can be taken out again."""
    total = np.zeros(len(features), dtype=np.uint64)
    for j in range(features.shape[1]):
        total += _cell_hashes(features, j)
    return total


def find_copies(features: pd.DataFrame, labels: Integers) -> Integers | None:
    """Number the distinct rows if more of them repeat than chance explains; else return None."""
    hashes = row_hashes(features)
    rows, distinct = pd.factorize(hashes)
    counts = np.bincount(rows)
    firsts = np.unique(rows, return_index=True)[1]
    mixed = np.bincount(rows, labels != labels[firsts][rows]) > 0
    # A copy has the label of its original, so rows that repeat with both labels are no evidence.
    copied = np.flatnonzero((counts > 1) & ~mixed)
    if len(distinct) < _LEAST_DISTINCT or (counts[copied] - 1).sum() < max(5, len(rows) / 200):
        return None
    unmixed = len(copied) > 9 * mixed.sum()
    found = (
        _repeat_alike(counts)
        or _stand_alone(features.iloc[firsts], distinct, copied)
        or (unmixed and _exceed_shuffled(features, firsts, len(rows) - len(distinct)))
    )
    return rows if found else None


def merge_groups(one: Integers, other: Integers) -> Integers:
    """Number the smallest groups that split neither of two groupings, by first appearance."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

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


def _stand_alone(distinct: pd.DataFrame, hashes: Hashes, copied: Integers) -> bool:
    """See whether most repeated rows lack a neighbour that differs in just one column.

    Where rows are equal by chance, rows that are nearly equal are commoner still.
    """
    probes = copied[:: len(copied) // _PROBES + 1]
    alone = np.ones(len(probes), dtype=bool)
    for j in range(distinct.shape[1]):
        others = pd.Series(hashes - _cell_hashes(distinct, j))
        near = others[others.isin(others.iloc[probes])].value_counts()
        alone &= near.loc[others.iloc[probes]].to_numpy() == 1
    return bool(alone.mean() > 0.75)


def _exceed_shuffled(features: pd.DataFrame, firsts: Integers, surplus: int) -> bool:
    """Compare with independent columns, in a table too narrow for rows to stand alone."""
    if features.shape[1] > 3:
        return False  # Related columns make equal rows far commoner than independent ones would.
    generator = np.random.default_rng(0)
    shuffled = sum(
        generator.permutation(_cell_hashes(features, j)[firsts]) for j in range(features.shape[1])
    )
    by_chance = len(firsts) - len(pd.unique(shuffled))
    return features.shape[1] > 1 and surplus > 10 * by_chance * (len(features) / len(firsts)) + 20

"""Which features matter, alone or only together.

Greedy learners cannot see a pure interaction, because no one of its features says anything by
itself. Here each feature is cut into thirds and written as two orthonormal contrasts. The label's
correlations with the products of contrasts then give a chi-squared score for every pair and, on
narrow tables, every triple, in a few matrix products.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from glassgap.encoding.bins import Bins
from glassgap.encoding.training_set import TrainingSet, totals
from glassgap.readable.cells import Floats, Integers

MAX_ROWS = 2000
MAX_PAIR_FEATURES = 2000
MAX_TRIPLE_FEATURES = 32
MAX_GROUPS = 3
#: The chance that pure noise yields a finding, for single features, for pairs and for triples.
FALSE_ALARM = 0.05

Singles = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Screen:
    """What screening found among the features of ``TrainingSet.ordered``.

    Attributes
    ----------
    ranking : ndarray
        All features: the members of ``groups`` first, then by their own association.
    n_relevant : int
        How many features at the head of ``ranking`` are clearly not noise.
    groups : list of tuple
        The strongest significant pairs and triples.
    thirds : list of list of (first, last)
        The ranges of bins that each feature was cut into.
    """

    ranking: Integers
    n_relevant: int
    groups: list[tuple[int, ...]]
    thirds: list[list[tuple[int, int]]]

    @classmethod
    def of(cls, train: TrainingSet) -> Screen:
        return train.shared(cls, lambda: _screen(train))

    def best(self, count: int) -> Integers:
        """Return the ``count`` most promising features, in their original order."""
        return np.sort(self.ranking[:count])


def dense_features(train: TrainingSet, count: int) -> Integers:
    """Return the dense features that come from the columns of the ``count`` best ordered ones."""
    encoder = train.encoder
    if len(encoder.ordered) <= count:
        return np.arange(len(encoder.dense))
    names = {encoder.ordered[j].column.name for j in Screen.of(train).best(count)}
    return np.flatnonzero([feature.column.name in names for feature in encoder.dense])


def _screen(train: TrainingSet) -> Screen:
    bins = Bins.of(train)
    n_features = len(bins.counts)
    # Runs of rows, since a soft label's rows are neighbours and a plain stride could miss a class.
    rows = np.flatnonzero(np.arange(len(train)) // 8 % -(-len(train) // MAX_ROWS) == 0)
    weights = train.weights[rows]
    contrasts = np.empty((len(weights), n_features, 2), dtype=np.float32)
    thirds = []
    for j, count in enumerate(bins.counts):
        codes = bins.codes[:, j].take(rows)
        ranges, table = _contrasts(totals(codes, weights, count))
        thirds.append(ranges)
        contrasts[:, j] = table.take(codes, axis=0)
    residuals = _residuals(train.labels[rows], weights)

    alone = _association(bins, train)
    ranking = np.argsort(-alone, kind="stable")
    groups = _groups(contrasts, residuals, ranking)
    members = list(dict.fromkeys(j for group in groups for j in group))
    significant = np.flatnonzero(alone > 1)
    ranking = np.array(list(dict.fromkeys([*members, *ranking.tolist()])))
    return Screen(ranking, len({*members, *significant.tolist()}), groups, thirds)


def _contrasts(mass: Floats) -> tuple[list[tuple[int, int]], Floats]:
    """Cut a feature's bins into at most three ranges, and give each bin its two contrasts."""
    share = mass / mass.sum()
    third = np.arange(len(mass))
    if len(mass) > 3:
        third = np.minimum(3 * (share.cumsum() - share / 2), 2).astype(np.intp)
    ranges = [(int(b[0]), int(b[-1])) for k in range(3) if len(b := np.flatnonzero(third == k))]
    first, second, last = np.bincount(third, share, 3)
    table = np.zeros((3, 2))
    if first * (second + last) > 0:
        table[:, 0] = np.array([second + last, -first, -first]) / np.sqrt(first * (second + last))
    if second * last > 0:
        table[1:, 1] = np.array([last, -second]) / np.sqrt(second * last * (second + last))
    return ranges, table[third]


def _residuals(labels: Integers, weights: Floats) -> list[Singles]:
    """Centre and scale the main classes' indicators, so that a null correlation is N(0, 1)."""
    shares = np.bincount(labels, weights) / weights.sum()
    main = np.argsort(-shares, kind="stable")[: min(np.count_nonzero(shares) - 1, 3)]
    scales = np.sqrt(weights.sum() * shares * (1 - shares))
    return [(weights * ((labels == k) - shares[k]) / scales[k]).astype(np.float32) for k in main]


def _association(bins: Bins, train: TrainingSet) -> Floats:
    """Score each feature's best single cut, as a multiple of a score that noise seldom gets."""
    n_classes = len(train.classes)
    sizes = totals(train.labels, train.weights, n_classes)
    present = sizes > 0
    scores = np.zeros(len(bins.counts))
    for j in np.flatnonzero(bins.counts > 1):
        cells = bins.codes[:, j].astype(np.intp) * n_classes + train.labels
        table = np.bincount(cells, train.weights, bins.counts[j] * n_classes)
        below = table.reshape(-1, n_classes).cumsum(axis=0)[:-1, present]
        share = below.sum(axis=1, keepdims=True) / sizes.sum()
        excess = (below - share * sizes[present]) ** 2 / (sizes[present] * share * (1 - share))
        scores[j] = excess.sum(axis=1).max()
    tests = len(scores) * np.sqrt(np.maximum(bins.counts - 1, 1))
    return scores / chdtri(max(present.sum() - 1, 1), FALSE_ALARM / tests)


def _groups(
    contrasts: Singles, residuals: list[Singles], ranking: Integers
) -> list[tuple[int, ...]]:
    def pair_scores(block: Singles, factors: list[Singles]) -> Floats:
        flat = block.reshape(len(block), -1)
        squares = sum(((flat * factor[:, None]).T @ flat) ** 2 for factor in factors)
        size = block.shape[1]
        return np.triu(np.reshape(squares, (size, 2, size, 2)).sum(axis=(1, 3)), k=1)

    def significant(
        scores: Floats, names: Integers, degrees: int, tests: float
    ) -> list[tuple[int, ...]]:
        found = np.argwhere(scores > chdtri(degrees * len(residuals), FALSE_ALARM / tests))
        order = np.argsort(-scores[tuple(found.T)], kind="stable")[:MAX_GROUPS]
        return [tuple(names[group].tolist()) for group in found[order]]

    if not residuals or len(ranking) < 2:
        return []
    names = ranking[:MAX_PAIR_FEATURES]
    size = len(names)
    block = contrasts[:, names]
    groups = significant(pair_scores(block, residuals), names, 4, size * (size - 1) / 2)
    if 3 <= size <= MAX_TRIPLE_FEATURES:
        triples = np.zeros((size, size, size))
        for j in range(size - 2):
            factors = [residual * block[:, j, c] for residual in residuals for c in range(2)]
            triples[j, j + 1 :, j + 1 :] = pair_scores(block[:, j + 1 :], factors)
        groups += significant(triples, names, 8, size * (size - 1) * (size - 2) / 6)
    return groups

"""Columns that give the target away."""

import numpy as np
import pandas as pd

from glassgap.readable.cells import Floats, Integers, Mask
from glassgap.tables.guards.exclusion import MANY
from glassgap.tables.inference import Reading

#: The balanced accuracy from which one column alone is a possible leak.
LEAK_SCORE = 0.95
#: So is one that is filled in for this share of a class, and this many times as often as otherwise.
_LEAST_FILLED, _FILLED_RATIO = 0.1, 25
_LEAK_ROWS = 20_000


class LeakTest:
    """Scores single columns against the labels, on at most some thousands of rows a class."""

    def __init__(self, labels: Integers) -> None:
        classes = range(labels.max() + 1)
        generator, most = np.random.default_rng(0), _LEAK_ROWS // len(classes)
        drawn = [generator.permutation(np.flatnonzero(labels == k))[:most] for k in classes]
        self._rows = np.concatenate(drawn)
        self._labels = labels[self._rows]
        self._sizes = np.bincount(self._labels)

    def note(self, reading: Reading, codes: tuple[float, ...]) -> str:
        """Describe a possible leak, or return ""."""
        values = reading.values.iloc[self._rows]
        if reading.kind == "number":
            bins = self._intervals(values.to_numpy(), codes)
        else:
            bins = pd.factorize(values, use_na_sentinel=False)[0]
        scores = {
            "whether it is missing": self._score(values.isna().to_numpy(dtype=np.intp)),
            "it": self._score(bins),
        }
        for what, score in scores.items():
            if score >= LEAK_SCORE:
                return (
                    f"possible leak: {what} alone predicts the target "
                    f"with a balanced accuracy of {score:.2f}"
                )
        return self._one_sided(values.notna().to_numpy())

    def _one_sided(self, filled: Mask) -> str:
        """Find a column, such as a recovery fee, that is recorded once the outcome is known."""
        counts = np.bincount(self._labels[filled], minlength=len(self._sizes))
        own = counts / self._sizes
        # One row is added, so that a few filled cells cannot make the ratio.
        others = (counts.sum() - counts + 1) / (self._sizes.sum() - self._sizes)
        k = np.argmax(own / others)
        if own[k] < _LEAST_FILLED or own[k] < _FILLED_RATIO * others[k]:
            return ""
        return (
            f"possible leak: it is filled in for {own[k]:.0%} of one class, and almost never "
            "for another"
        )

    def _intervals(self, values: Floats, codes: tuple[float, ...]) -> Integers:
        """Bin numbers by value if they are few, else around the stretch that favours a class."""
        ordinary = ~np.isnan(values) & ~np.isin(values, codes)
        distinct, ranks = np.unique(values[ordinary], return_inverse=True)
        if len(distinct) > max(len(self._sizes), min(MANY, len(values) / 10)):
            shares = self._counts(ranks, self._labels[ordinary]).cumsum(axis=0) / self._sizes
            lead = shares - shares.mean(axis=1, keepdims=True)
            ranks = np.searchsorted(np.union1d(lead.argmin(axis=0), lead.argmax(axis=0)), ranks)
        bins = np.empty(len(values), dtype=np.intp)
        bins[ordinary] = ranks + len(codes) + 1
        bins[~ordinary] = pd.factorize(values[~ordinary], use_na_sentinel=False)[0]
        return bins

    def _score(self, bins: Integers) -> float:
        """Predict each row from the other rows of its bin, so that rare values earn nothing."""
        counts = self._counts(bins, self._labels)
        shares, own = counts / self._sizes, (counts - 1) / (self._sizes - 1)
        runner_up = np.sort(shares, axis=1)[:, -2:-1]
        right = (shares == shares.max(axis=1, keepdims=True)) & (own > runner_up)
        return float((shares * right).sum(axis=0).mean())

    def _counts(self, bins: Integers, labels: Integers) -> Integers:
        shape = (bins.max() + 1, len(self._sizes))
        return np.bincount(bins * shape[1] + labels, minlength=shape[0] * shape[1]).reshape(shape)

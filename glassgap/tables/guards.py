"""Columns that would spoil a study: those that say nothing general, and those that say too much."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from glassgap.readable.cells import Floats, Integers
from glassgap.tables.kinds import Reading

#: The balanced accuracy from which one column alone is a possible leak.
LEAK_SCORE = 0.95
#: More distinct values than this are too many to be a category's natural levels.
MANY = 40
FREE_TEXT = "free text"
COUNTER = "an identifier (it numbers the rows)"

_LEAK_ROWS = 20_000
_ID_WORDS = {"id", "uuid", "guid", "identifier"}
_ID_ENDINGS = {"number", "no", "nr", "num", "key", "index", "code", "ref", "#"}
_DATE_WORDS = {"date", "datetime", "timestamp"}
#: Spreadsheets count days from 1900; 20240131 and seconds since 1970 are larger still.
_DAY_NUMBER_OF_1955 = 20_090
_TEXT_WORDS = {"comment", "note", "remark", "description", "text"}
_USUAL_CODES = {sign * (10.0**digits - 1) for sign in (-1, 1) for digits in range(1, 9)} - {9.0}


def reason_to_leave_out(name: str, reading: Reading) -> str:
    """Say why models should not see a column, or return "". The target has no part in this."""
    present = reading.values.dropna()
    distinct = pd.Series(present.unique())
    if present.empty:
        return "empty"
    if len(distinct) == 1 and len(present) == len(reading.values):
        return "constant"
    if reading.kind == "date":
        return "a date"
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|#", name)] or [""]
    count, share = len(distinct), len(distinct) / len(present)
    unique = share == 1 and count >= 10
    if reading.kind == "category":
        scattered = unique or (share > 0.5 and count > MANY / 2)
        length = distinct.head(1000).str.count(r"\s+").mean() + 1
        called_text = any(word.removesuffix("s") in _TEXT_WORDS for word in words)
        if length >= 4 and (scattered or (length >= 5 and (count > MANY or called_text))):
            return FREE_TEXT
        if scattered:
            return "an identifier (most values occur once)"
    elif _DATE_WORDS & set(words) and distinct.min() >= _DAY_NUMBER_OF_1955:
        return "a date, written as a number"
    elif (distinct.to_numpy() % 1).any():
        return ""
    if _ID_WORDS & {words[0], words[-1]} and (unique or count > MANY):
        return "an identifier" if unique else "an identifier that repeats (consider --group)"
    called_number = words[-1] in _ID_ENDINGS or words[0] == "unnamed"
    if called_number and (unique or (share > 1 / 3 and count > MANY)):
        return "an identifier"
    if reading.kind == "number" and unique and count > MANY and np.ptp(distinct) < 1.05 * count:
        return COUNTER
    return ""


def likely_code(values: Floats) -> float | None:
    """Return a value such as -9 or 999 that is frequent and lies far outside all the others."""
    values = values[~np.isnan(values)]
    for code in {values.min(), values.max()} & _USUAL_CODES if len(values) else ():
        rest = values[values != code]
        if len(values) - len(rest) >= max(5, len(values) / 100) and len(pd.unique(rest)) > 2:
            only_negative = code < 0 <= rest.min()
            if only_negative or np.abs(rest - code).min() > np.ptp(rest):
                return float(code)
    return None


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
        return ""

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

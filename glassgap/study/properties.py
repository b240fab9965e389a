"""Numbers that describe a dataset, for explaining where the gaps are large."""

import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations

import numpy as np
from pymfe.mfe import MFE
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import minmax_scale

from glassgap.readable.cells import Floats, Integers

MAX_ROWS = 1000
MAX_COLUMNS = 100
MAX_CLASSES = 12
#: Below this many bits, mutual information is rounding error and cannot be divided by.
NO_INFORMATION = 1e-6

#: The two slowest measures; three that scaling makes constant; and one that we compute ourselves.
_LEFT_OUT = {"attr_conc", "class_conc", "min", "max", "range", "f1v"}
#: On scaled columns this is pymfe's default Gower distance up to a factor, and far faster.
_MANHATTAN = {"metric": "minkowski", "p": 1}


def dataset_properties(matrix: Floats, labels: Integers, seed: int) -> dict[str, float]:
    """Return pymfe's general, statistical, info-theory and complexity measures.

    The general measures, ``t2`` and ``t3`` describe the whole matrix. The others are means over a
    stratified sample of about 1,000 rows of the 12 commonest classes, with constant columns dropped
    and the rest scaled to [0, 1]. Beyond 100 columns, information is averaged over 100 random ones,
    and the statistical and complexity measures see the 100 that best separate the classes.
    ``attr_conc`` and ``class_conc`` are left out for speed, and so is any undefined measure, such
    as ``eq_num_attr`` and ``ns_ratio`` where no column alone tells anything about the class.

    Parameters
    ----------
    matrix : ndarray of shape (rows, columns)
        Finite training values.
    labels : ndarray of shape (rows,)
        Class codes from 0.
    """
    found = _general(matrix, labels)
    generator = np.random.default_rng(seed)
    rows = _sample(labels, generator)
    sample, classes = matrix[rows], np.unique(labels[rows], return_inverse=True)[1]
    sample = sample[:, np.ptp(sample, axis=0) > 0]
    if sample.size and classes.any():
        with _contained():
            found |= _measures(minmax_scale(sample), classes, generator)
        found["t2"] = found["attr_to_inst"]
        found["t3"] = found["t2"] * found["t4"]
    return {name: float(value) for name, value in sorted(found.items()) if np.isfinite(value)}


def _general(matrix: Floats, labels: Integers) -> dict[str, float]:
    """Count directly: pymfe would copy, bin and sort the whole matrix first."""
    rows, columns = matrix.shape
    low, high = matrix.min(axis=0), matrix.max(axis=0)
    classes = np.count_nonzero(np.bincount(labels))
    return {
        "nr_inst": rows,
        "nr_attr": columns,
        "nr_bin": int((((matrix == low) | (matrix == high)).all(axis=0) & (low < high)).sum()),
        "nr_class": int(classes),
        "freq_class": float(1 / classes),
        "attr_to_inst": columns / rows,
        "inst_to_attr": rows / columns if columns else np.nan,
    }


def _sample(labels: Integers, generator: np.random.Generator) -> Integers:
    """Draw rows of the commonest classes in proportion, and at least two of each."""
    counts = np.bincount(labels)
    classes = [k for k in np.argsort(-counts, kind="stable")[:MAX_CLASSES] if counts[k] > 1]
    share = min(1.0, MAX_ROWS / counts[classes].sum())
    drawn = [
        generator.choice(np.flatnonzero(labels == k), max(2, round(share * counts[k])), False)
        for k in classes
    ]
    return np.sort(np.concatenate(drawn))


def _measures(sample: Floats, labels: Integers, generator: np.random.Generator) -> dict[str, float]:
    width, seed = sample.shape[1], int(generator.integers(2**30))
    typical = sample[:, np.sort(generator.permutation(width)[:MAX_COLUMNS])]
    strongest = sample[:, np.sort(np.argsort(-f_classif(sample, labels)[0])[:MAX_COLUMNS])]
    found = _extract(["info-theory"], typical, labels, seed)
    if found["mut_inf"] < NO_INFORMATION:
        del found["eq_num_attr"], found["ns_ratio"]
    found |= _extract(["statistical", "complexity"], strongest, labels, seed)
    # pymfe drops correlations of zero, and then has none to average.
    found["can_cor"] = np.nan_to_num(found["can_cor"])
    for count in ("nr_norm", "nr_outliers"):
        found[count] *= width / strongest.shape[1]
    return found | {"f1v": _f1v(strongest, labels)}


def _extract(groups: list[str], sample: Floats, labels: Integers, seed: int) -> dict[str, float]:
    wanted = sorted(set(MFE.valid_metafeatures(groups)) - _LEFT_OUT)
    extractor = MFE(groups, wanted, summary=["mean"], random_state=seed, suppress_warnings=True)
    extractor.fit(sample, labels, cat_cols=None, suppress_warnings=True, **_MANHATTAN)
    names, values = extractor.extract(suppress_warnings=True, n4=_MANHATTAN)
    return {name.removesuffix(".mean"): value for name, value in zip(names, values, strict=True)}


def _f1v(sample: Floats, labels: Integers) -> float:
    """Average ``1 / (1 + Fisher's ratio along the best direction)`` over pairs of classes.

    pymfe's own gives NaN from NumPy 2.4 on. The small ridge makes a column that is constant within
    each class count as the perfect separator that it is, where a pseudo-inverse would ignore it.
    """
    members = [sample[labels == k] for k in range(labels.max() + 1)]
    moments = [(len(rows), rows.mean(axis=0), len(rows) * np.cov(rows.T)) for rows in members]
    ridge = 1e-10 * np.eye(sample.shape[1])
    scores = []
    for (rows_a, mean_a, scatter_a), (rows_b, mean_b, scatter_b) in combinations(moments, 2):
        within, apart = (scatter_a + scatter_b) / (rows_a + rows_b) + ridge, mean_a - mean_b
        scores.append(1 / (1 + apart @ np.linalg.solve(within, apart)))
    return float(np.mean(scores))


@contextmanager
def _contained() -> Iterator[None]:
    """Keep pymfe's warnings, and its reseeding of the global generators, from the caller."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002

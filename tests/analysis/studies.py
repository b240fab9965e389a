"""Made-up studies whose answers are known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from glassgap.records import StudyResults

ENTRIES = {
    "random_forest": "black_box",
    "svm": "black_box",
    "tree": "white_box",
    "logistic": "white_box",
    "tree_surrogate": "surrogate",
}
PROPERTIES = ["f1v", "l1", "eq_num_attr", "ns_ratio", "n3", "kurtosis", "sparsity"]


def study(scores, validation=None, families=None, properties=None, recipe="default"):
    """Build a study from test scores by (dataset, seed) and entry.

    Validation scores equal them unless given. A missing score is a failed run.
    """
    validation = scores if validation is None else validation
    runs = pd.DataFrame({"test_f1": scores.stack(), "cv_score": validation.stack()})
    runs = runs.rename_axis(["dataset", "seed", "entry"]).reset_index()
    failed = runs["test_f1"].isna()
    runs = runs.assign(
        model=runs["entry"].str.removesuffix("_surrogate"),
        role=runs["entry"].map(ENTRIES | {"mlp": "black_box", "ripper": "white_box"}),
        status=np.where(failed, "FAILED", "FINISHED"),
        note=np.where(failed, "MemoryError", ""),
        cv_merit=runs["cv_score"],
        test_accuracy=runs["test_f1"] ** 0.5,
    )
    runs["fidelity"] = runs["test_accuracy"].where(runs["role"] == "surrogate")
    winners = runs[~failed].groupby(["dataset", "seed", "role"])["cv_score"].idxmax()
    runs["best"] = runs.index.isin(winners)
    datasets = scores.index.to_frame(index=False).assign(
        family=lambda table: table["dataset"].replace(families or {}),
        status="FINISHED",
        rows=100,
        columns=5,
        classes=2,
        skipped="",
    )
    if properties is None:
        values = np.random.default_rng(1).random((len(scores), len(PROPERTIES)))
        properties = pd.DataFrame(values, scores.index, PROPERTIES)
    return StudyResults("abc123", recipe, "f1", 7, runs, datasets, properties)


def cross_fitted(results, **parent_columns):
    """Mark a study as cross-fitted, and give its parent runs what such a study stores."""
    runs = results.runs.assign(
        recommended=lambda r: r["best"] & (r["role"] == "white_box"), size=7, conditions=9
    )
    datasets = results.datasets.assign(design="cross_fit", **parent_columns)
    return replace(results, runs=runs, datasets=datasets)


def table(rows):
    """Scores in the order of ENTRIES, from a dict by dataset or by (dataset, seed)."""
    keys = [key if isinstance(key, tuple) else (key, 0) for key in rows]
    index = pd.MultiIndex.from_tuples(keys, names=["dataset", "seed"])
    return pd.DataFrame(list(rows.values()), index, list(ENTRIES), dtype=float)


def noise(datasets, seeds=1, means=(0.7,) * 5, random_state=0):
    """Scores that scatter around each entry's mean; ``datasets`` is a number or names."""
    names = [f"set{i:03}" for i in range(datasets)] if isinstance(datasets, int) else datasets
    generator = np.random.default_rng(random_state)
    return table({(n, seed): generator.normal(means, 0.02) for n in names for seed in range(seeds)})

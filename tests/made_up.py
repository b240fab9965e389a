"""Tables that the tests build for themselves."""

import numpy as np
import pandas as pd


def loans(rows=300, seed=0, classes=2):
    """Numbers, text categories, blanks and awkward names, with a target that depends on all."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "debt ratio": random.random(rows).round(3),
            "age": random.integers(18, 80, rows),
            "income (k)": random.lognormal(3.5, 0.5, rows).round(1),
            "job": random.choice(["clerk", "None", "self, employed", "nurse", "o'neil"], rows),
            "owner": random.choice(["yes", "no"], rows),
        }
    )
    frame.loc[random.random(rows) < 0.15, "income (k)"] = np.nan
    frame.loc[random.random(rows) < 0.1, "job"] = None
    risk = (
        4 * frame["debt ratio"]
        + 2 * frame["income (k)"].isna()
        + 1.5 * frame["job"].isin(["None", "clerk"])
        + 0.5 * random.standard_normal(rows)
    )
    names = ["good", "bad"] if classes == 2 else [f"grade {k}" for k in range(classes)]
    shares = [0, 0.7, 1] if classes == 2 else classes
    return frame.assign(default=pd.qcut(risk, shares, labels=names).astype(str))


def xor(rows, columns, seed=0, ways=2):
    """Flags whose first ``ways`` decide the label only together."""
    X = np.random.default_rng(seed).integers(2, size=(rows, columns)).astype(float)
    return X, X[:, :ways].sum(axis=1).astype(int) % 2

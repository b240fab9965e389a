"""Made-up tables of any size, with categories, blanks, interactions and noise."""

import numpy as np
import pandas as pd
from scipy.special import expit

TARGET = "default"


def borrowers(rows: int, columns: int = 20) -> pd.DataFrame:
    """Return ``columns`` features, of which the first eight matter, and the target."""
    random = np.random.default_rng(0)
    x = random.standard_normal((rows, columns - 2)).round(3)
    region, job = random.integers(12, size=rows), random.integers(5, size=rows)
    blank = random.random(rows) < 0.1
    odds = x[:, 0] + np.sin(2 * x[:, 1]) + x[:, 2] * x[:, 3] + (x[:, 4] > 1) + 0.5 * x[:, 5]
    odds += (region < 3) - 0.7 * (job == 0) + blank - 2
    x[blank, 5] = np.nan
    return (
        pd.DataFrame(x)
        .add_prefix("x")
        .assign(
            region=np.array([f"region {k}" for k in range(12)])[region],
            job=np.array(["clerk", "driver", "nurse", "sales", "teacher"])[job],
            **{TARGET: np.where(random.random(rows) < expit(odds), "yes", "no")},
        )
    )

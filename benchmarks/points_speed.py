"""CPU time of a fit, against optbinning's Scorecard: ``python -m benchmarks.points_speed``."""

import time
import warnings
from typing import Any

import click
import pandas as pd
from optbinning import Scorecard
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.measure import show
from benchmarks.scorecard_peers import binning_process, plain
from benchmarks.tables import TARGET, borrowers
from glassgap import PointsTableClassifier

TEST_ROWS = 20_000
#: Smaller fits are repeated, and the fastest counts.
REPEAT_ROWS, REPEATS = 10_000, 5


def compare(rows: int) -> dict[str, float]:
    frame = borrowers(rows + TEST_ROWS)
    y = (frame.pop(TARGET) == "yes").to_numpy(dtype=int)
    frame = plain(frame)
    models: dict[str, Any] = {
        "glassgap": PointsTableClassifier(),
        "optbinning": Scorecard(binning_process(frame), LogisticRegression()),
    }
    result = {}
    for name, model in models.items():
        seconds = []
        for _ in range(REPEATS if rows <= REPEAT_ROWS else 1):
            started = time.process_time()
            model.fit(frame[:rows], y[:rows])
            seconds.append(time.process_time() - started)
        result[f"{name}_seconds"] = min(seconds)
        result[f"{name}_auc"] = roc_auc_score(y[rows:], model.predict_proba(frame[rows:])[:, 1])
    return result | {"ratio": result["optbinning_seconds"] / result["glassgap_seconds"]}


@click.command(context_settings={"show_default": True})
@click.option("--rows", default="1000,10000,100000,1000000", help="Sizes, joined by commas.")
def main(rows: str) -> None:
    """Fit both to made-up tables of 20 columns, once imports and compilation are over."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        compare(500)
        results = {size: compare(size) for size in map(int, rows.split(","))}
    show("CPU seconds of fit, and ROC AUC on new rows", pd.DataFrame(results).T)


if __name__ == "__main__":
    main()

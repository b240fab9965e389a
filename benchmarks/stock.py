"""CPU time against stock grid search: ``python -m benchmarks.stock``."""

import io
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.holdout import Holdout
from benchmarks.measure import GLASSGAP, measure, show, warm_up

STOCK_SETS = ["hepatitis", "wdbc", "credit_g", "kr_vs_kp", "phoneme", "spambase"]
#: A grid over each of the ranges that Goethals et al. give.
STOCK = {
    "random_forest": GridSearchCV(
        RandomForestClassifier(random_state=0),
        {"max_features": ["sqrt", None], "n_estimators": [10, 100, 500, 2000]},
    ),
    "svm": GridSearchCV(
        SVC(), {"C": [10.0**k for k in range(-1, 4)], "gamma": [10.0**k for k in range(-4, 1)]}
    ),
    "mlp": GridSearchCV(
        MLPClassifier(random_state=0), {"hidden_layer_sizes": [10, 100, 500, 1000]}
    ),
}


@click.command()
def main() -> None:
    """The benchmark study against the paper's three black boxes under GridSearchCV."""
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        study = measure(Path(folder), *GLASSGAP, "run", ",".join(STOCK_SETS), "--metric=accuracy")
        runs = pd.read_csv(io.StringIO(measure(Path(folder), *GLASSGAP, "results").output))
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        theirs = pd.DataFrame(row for dataset in STOCK_SETS for row in _grid_searches(dataset))
    both = pd.concat([runs[runs["entry"].isin(STOCK)].assign(by="glassgap"), theirs])
    accuracy = both.pivot_table("test_accuracy", "entry", "by", margins=True).drop(columns="All")
    seconds = both.pivot_table("cpu_seconds", "entry", "by", "sum", margins=True).drop(
        columns="All"
    )
    show("Mean test accuracy", accuracy, 4)
    show("CPU seconds", seconds.assign(ratio=seconds["stock"] / seconds["glassgap"]), 1)
    ratio = theirs["cpu_seconds"].sum() / study.cpu
    click.echo(f"The whole study: {study.cpu:.1f} CPU seconds, {ratio:.1f} times less than stock\n")


def _grid_searches(dataset: str) -> Iterator[dict[str, Any]]:
    rows = Holdout.of(dataset, seed=0)
    for entry, search in STOCK.items():
        started = time.process_time()
        accuracy = search.fit(rows.train, rows.train_labels).score(rows.test, rows.test_labels)
        seconds = time.process_time() - started
        yield {"by": "stock", "entry": entry, "test_accuracy": accuracy, "cpu_seconds": seconds}


if __name__ == "__main__":
    main()

"""Other libraries' small models on a study's own splits: ``python -m benchmarks.peers``."""

import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from imodels import FastRiskScoreClassifier, FIGSClassifier
from pystreed import STreeDClassifier
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from benchmarks.holdout import Holdout
from glassgap.settings import Settings
from glassgap.tables.sources import resolve

PEERS: dict[str, Callable[[int], Any]] = {
    "imodels_figs": lambda size: FIGSClassifier(max_rules=size, random_state=0),
    "imodels_risk_score": lambda size: FastRiskScoreClassifier(k=size),
    "streed": lambda size: STreeDClassifier(max_depth=min(3, size - 1), max_num_nodes=size - 1),
}
#: Validation chooses among these, since our own models are tuned too. A tie goes to the smaller.
SIZES = (2, 4, 7)
#: STreeD's exact search takes too long on wider tables.
STREED_COLUMNS = 61


def score_peers(dataset: str, seed: int) -> Iterator[dict[str, Any]]:
    rows = Holdout.of(dataset, seed)
    X, y = rows.train, rows.train_labels
    for name, make in PEERS.items():
        if name == "streed" and X.shape[1] > STREED_COLUMNS:
            continue
        started = time.process_time()
        scores = {
            size: np.concatenate(
                [make(size).fit(X[a], y[a]).predict(X[b]) == y[b] for a, b in rows.folds]
            ).mean()
            for size in SIZES
        }
        size = max(SIZES, key=scores.__getitem__)
        tested = make(size).fit(X, y).predict(rows.test) == rows.test_labels
        yield {
            "dataset": dataset,
            "seed": seed,
            "entry": name,
            "cv_score": scores[size],
            "test_accuracy": tested.mean(),
            "cpu_seconds": time.process_time() - started,
        }


@click.command(context_settings={"show_default": True})
@click.option("--datasets", default="all", help="Binary PMLB sets, joined by commas.")
@click.option("--seeds", default="0,1,2", help="Holdout seeds, joined by commas.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), default="peers.csv")
def main(datasets: str, seeds: str, out: Path) -> None:
    """Write each peer's validation and test accuracy, for `benchmarks.accuracy --peers`."""
    sources = resolve(datasets, Settings())
    splits = [(source.name, int(seed)) for seed in seeds.split(",") for source in sources]
    rows: list[dict[str, Any]] = []
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for dataset, seed in tqdm(splits, disable=None):
            rows += score_peers(dataset, seed)
            pd.DataFrame(rows).to_csv(out, index=False)


if __name__ == "__main__":
    main()

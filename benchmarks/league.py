"""The League of Experts' accuracy and cost: ``python -m benchmarks.league``."""

import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from glassgap.errors import GlassgapError
from glassgap.learners.cart import CartClassifier
from glassgap.learners.league import LeagueOfExpertsClassifier, RuleLoEClassifier
from glassgap.settings import Settings
from glassgap.tables.sources import Source, resolve

DATASETS = (
    "wdbc,banana,coil2000,optdigits,page_blocks,phoneme,ring,satimage,texture,ann_thyroid,twonorm"
)
MODELS = {
    "loe": LeagueOfExpertsClassifier(),
    "loe_auto": LeagueOfExpertsClassifier(n_routing_features="auto"),
    "loe_plain": LeagueOfExpertsClassifier(
        init="normal", pull="global", step=2.0, min_samples_leaf=1
    ),
    "rule_loe": RuleLoEClassifier(max_size=10),
    "rule_loe_plain": RuleLoEClassifier(max_size=10, procedure="plain"),
    "tree": CartClassifier(max_size=10),
    "tree_25": CartClassifier(max_size=25),
}


def measure(source: Source, seed: int) -> Iterator[dict[str, Any]]:
    table = source.load()
    train, test, train_labels, test_labels = train_test_split(
        table.features, table.labels, test_size=0.25, stratify=table.labels, random_state=seed
    )
    for name, model in MODELS.items():
        model, started = clone(model).set_params(random_state=seed), time.process_time()
        model.fit(train, train_labels)
        yield {
            "dataset": source.name,
            "model": name,
            "seconds": time.process_time() - started,
            "accuracy": model.score(test, test_labels),
            "conditions": model.model_.n_conditions if hasattr(model, "model_") else np.nan,
        }


@click.command(context_settings={"show_default": True})
@click.option("--seeds", default="0", help="Holdout seeds, joined by commas.")
@click.option("--datasets", default=DATASETS, help="PMLB names, joined by commas.")
@click.option(
    "--baseline",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The authors' results on the same splits: a TSV with dataset, config and test_acc, "
    "in which the config sk10x4_all is ten depth-4 trees on all features.",
)
def main(seeds: str, datasets: str, baseline: Path | None) -> None:
    """Measure LoE against the authors' code, its reduction's cost, and RuleLoE against CART."""
    try:
        numbers, sources = list(map(int, seeds.split(","))), resolve(datasets, Settings())
    except (GlassgapError, ValueError) as error:
        raise click.ClickException(str(error)) from error
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "No rule for the class")
        list(measure(min(sources, key=lambda s: s.cells), 0))  # A first fit also pays for imports.
        runs = pd.DataFrame(row for s in sources for seed in numbers for row in measure(s, seed))
    means = runs.groupby(["dataset", "model"]).mean().unstack()
    accuracy, seconds = (means[measured][list(MODELS)] for measured in ("accuracy", "seconds"))
    if baseline:
        theirs = pd.read_csv(baseline, sep="\t").query("config == 'sk10x4_all'")
        accuracy = accuracy.join(theirs.groupby("dataset")["test_acc"].mean().rename("authors"))
    shown = {
        "Test accuracy": accuracy,
        "CPU seconds per fit": seconds,
        "Conditions": means["conditions"].dropna(axis=1),
    }
    for title, table in shown.items():
        table = pd.concat([table, table.mean(skipna=False).to_frame("mean").T])
        click.echo(f"{title}\n{table.to_string(float_format='{:.3f}'.format)}\n")
    for ours, rival in (("loe", "authors"), ("rule_loe", "tree"), ("rule_loe", "tree_25")):
        if rival in accuracy:
            lead = (accuracy[ours] - accuracy[rival]).dropna()
            click.echo(
                f"{ours} less {rival}: {lead.mean():+.4f} (target: at least 0); "
                f"ahead on {(lead > 0).sum()} of {len(lead)}"
            )
    ratio = seconds["loe_auto"] / seconds["loe"]
    click.echo(
        f"Time with reduction over time without: median {ratio.median():.2f}, "
        f"at most {ratio.max():.2f} (target: at most 3)"
    )


if __name__ == "__main__":
    main()

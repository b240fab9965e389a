"""The winners of the latest study beside the peers: ``python -m benchmarks.accuracy``."""

from pathlib import Path

import click
import pandas as pd

from benchmarks.measure import show
from glassgap.cli.options import plain_errors, study_options
from glassgap.records import CONTEST_ROLES
from glassgap.tracking import load_study

SPLIT = ["dataset", "seed"]
MEASURES = ["test_accuracy", "test_f1", "conditions", "fidelity", "agreement"]


def winners(runs: pd.DataFrame, by: str, name: str) -> pd.DataFrame:
    """Take the best run of each split, under one name."""
    return runs.loc[runs.groupby(SPLIT)[by].idxmax()].assign(entry=name)


def means(runs: pd.DataFrame) -> pd.DataFrame:
    entries = runs.groupby("entry", sort=False)
    return entries[MEASURES].mean().assign(datasets=entries["dataset"].nunique())


@click.command()
@study_options
@click.option(
    "--peers",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The file that benchmarks.peers wrote.",
)
def main(study: str | None, experiment: str | None, peers: Path | None) -> None:
    """Print mean test scores over every dataset and seed of a study."""
    with plain_errors():
        runs = load_study(study, experiment).runs.query("status == 'FINISHED'")
    best = runs[runs["best"]]
    chosen = [best[best["role"] == role].assign(entry=f"chosen {role}") for role in CONTEST_ROLES]
    chosen.append(runs[runs["recommended"]].assign(entry="recommended"))
    if peers:
        theirs = pd.read_csv(peers).merge(runs[SPLIT].drop_duplicates())
        chosen.append(winners(theirs, "cv_score", "chosen peer"))
        shared = runs.merge(theirs.query("entry == 'streed'")[SPLIT])
        trees = shared[shared["entry"].isin(["lookahead_tree", "tree"])]
        runs = pd.concat([runs, theirs, trees.assign(entry=trees["entry"] + " on streed's sets")])
    table = pd.concat(chosen)
    show("Winners by validation", means(table), 4)
    show("Their test accuracy by seed", table.pivot_table("test_accuracy", "entry", "seed"), 4)
    show("Every model", means(runs), 4)


if __name__ == "__main__":
    main()

"""The paper's tests by seed, and beside a stock protocol: ``python -m benchmarks.replication``.

The ``paper`` recipe runs as in ``glassgap run all --recipe paper``, but without the cost of a
tracking store. Each dataset and seed is kept in a file, so a run can be stopped and resumed.
"""

import json
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.stock_protocol import BLACK_BOXES, METRICS, stock_runs
from glassgap.records import StudyResults
from glassgap.report.questions.replication import cell
from glassgap.run.offline import contest
from glassgap.stats import benefit
from glassgap.stats.paired import compare
from glassgap.stats.ranking import Ranking
from glassgap.stats.replication import RANKED, by_seed, published_tests, replicate
from glassgap.stats.scores import KEY, Scores
from glassgap.stats.view import View
from glassgap.tables.pmlb_sets import manifest

Measured = dict[tuple[str, int], Any]
#: The most cells of a small set. Beyond it, the stock protocol fits only its white boxes and,
#: up to a number of rows, its SVM.
SMALL, SVM_ROWS = 5000, 1300
PAPER_VIEW = View("f1", "test")


def is_small(dataset: str) -> bool:
    return manifest()[dataset].rows * manifest()[dataset].features <= SMALL


def run_ours(dataset: str, seed: int) -> dict[str, Any]:
    run = contest(dataset, recipe="paper", seed=seed)
    findings = run.findings()
    runs = [
        {"entry": r.entry, "model": r.model, "role": r.role, "status": r.status, **r.metrics}
        | {"best": r.entry in findings.winners.values()}
        for r in findings.records
    ]
    return {"runs": runs, "properties": run.properties().result()}


def run_stock(dataset: str, seed: int) -> dict[str, Any]:
    run = contest(dataset, recipe="paper", seed=seed)
    features, labels = run.dataset.table.features.to_numpy(float), run.dataset.rows.labels
    train, test = run.layout.splits[0].train, run.layout.tests[0]
    svm = {"svm": BLACK_BOXES["svm"]} if len(labels) <= SVM_ROWS else {}
    black_boxes = BLACK_BOXES if is_small(dataset) else svm
    return stock_runs(features, labels, train, test, black_boxes=black_boxes)


def measure(run: Callable[[str, int], Any], folder: Path, seeds: int, large_seeds: int) -> Measured:
    """Run what the folder lacks, the small sets first, and read the rest."""
    sets = sorted(manifest().values(), key=lambda s: s.rows * s.features)
    folder.mkdir(parents=True, exist_ok=True)
    measured = {}
    for listing in (s for s in sets if s.in_paper):
        for seed in range(seeds if is_small(listing.name) else large_seeds):
            path = folder / f"{listing.name}-{seed}.json"
            if not path.exists():
                click.echo(f"{folder.name}: {listing.name}, seed {seed}", err=True)
                path.write_text(json.dumps(run(listing.name, seed)), encoding="utf-8")
            measured[listing.name, seed] = json.loads(path.read_text(encoding="utf-8"))
    return measured


def as_study(measured: Measured, runs_key: str = "runs") -> StudyResults:
    runs = pd.DataFrame(
        dict(zip(KEY, key, strict=True)) | run for key, m in measured.items() for run in m[runs_key]
    )
    datasets = pd.DataFrame(list(measured), columns=KEY)
    datasets = datasets.assign(
        status="FINISHED", family=[manifest()[name].family for name in datasets["dataset"]]
    )
    index = pd.MultiIndex.from_tuples(measured, names=KEY)
    properties = pd.DataFrame([m.get("properties", {}) for m in measured.values()], index)
    return StudyResults("", "paper", "f1", 7, runs, datasets, properties)


def only(study: StudyResults, keep: Callable[[pd.DataFrame], pd.Series]) -> StudyResults:
    return replace(study, datasets=study.datasets[keep(study.datasets)])


def mixed(black: StudyResults, white: StudyResults) -> StudyResults:
    """Set one study's black boxes against another's white boxes, with no surrogates."""
    parts = black.runs.query("role == 'black_box'"), white.runs.query("role == 'white_box'")
    return replace(black, runs=pd.concat(parts, ignore_index=True))


def tests(study: StudyResults, view: View = PAPER_VIEW) -> pd.Series:
    """Word the paper's tests, and add the ties and the benefit under a fair sorting."""
    scores = Scores(study, view)
    found = pd.DataFrame({"finding": name, **numbers} for name, numbers in published_tests(scores))
    column = {row.finding: cell(row) for row in found.assign(p_ordinary=np.nan).itertuples()}
    cost = scores.gap("cost_of_comprehensibility")["difference"]
    column["Datasets: opaque, tied, white box ahead"] = (
        f"{(cost > 0).sum()}, {(cost == 0).sum()}, {(cost < 0).sum()}"
    )
    for way, group in benefit.groupings(scores).items():
        test = compare(benefit.benefits(benefit.kinds(group)["opaque"]))
        if way != benefit.SAME_SCORES and test.p_value:
            column[f"Benefit, opaque by {way}"] = (
                f"{test.mean_difference:.3f}, p = {test.p_value:.2g}"
            )
    return pd.Series(column)


def our_tables(ours: StudyResults) -> Iterator[tuple[str, pd.DataFrame]]:
    seeds = ours.datasets.groupby("dataset")["seed"].nunique()
    complete = only(ours, lambda d: d["seed"] < seeds.min())
    repeated = only(ours, lambda d: d["dataset"].map(seeds) == seeds.max())
    views = [
        View(metric, winners) for metric in METRICS[::-1] for winners in ("test", "validation")
    ]
    for n, study in {seeds.max(): repeated, seeds.min(): complete}.items():
        title = f"{study.datasets['dataset'].nunique()} sets, {n} seeds"
        columns = {f"{v.metric}, {v.winners}": tests(study, v) for v in views}
        yield f"{title}, averaged", pd.DataFrame(columns)
        for view in views if n > 1 else ():
            each = by_seed(Scores(study, view))
            cells = each.assign(text=list(map(cell, each.itertuples())))
            wide = cells.pivot_table("text", "finding", "seed", aggfunc="first", sort=False)
            yield f"{title}, each alone: {view.metric}, {view.winners} winners", wide
    yield "Friedman's test on seed 0, by the models that enter it", _friedman(ours)
    effects = replicate(complete).query("topic != 'tests' and not families_once")
    cells = effects.assign(text=list(map(cell, effects.itertuples())))
    key = ["metric", "finding", "published"]
    yield "Dataset properties", cells.pivot_table("text", key, "winners", "first", sort=False)


def stock_tables(ours: StudyResults, stock: Measured) -> Iterator[tuple[str, pd.DataFrame]]:
    """Swap our black boxes, our white boxes and then both for the stock ones."""
    ours = only(ours, lambda d: d[KEY].apply(tuple, axis=1).isin(stock))
    first = only(ours, lambda d: d["seed"] == 0)
    for metric in METRICS:
        columns = {"ours": tests(first, View(metric, "test"))} | {
            f"tuned for {m}": tests(mixed(first, as_study(stock, m)), View(metric, "test"))
            for m in METRICS
        }
        yield f"Stock white boxes on {len(first.datasets)} sets, {metric}", pd.DataFrame(columns)
    svms = {"ours": first} | {f"stock, tuned for {m}": as_study(stock, m) for m in METRICS}
    tested = {
        name: study.runs.query("entry == 'svm' and seed == 0").set_index("dataset")
        for name, study in svms.items()
    }
    both = pd.concat(tested, axis=1, join="inner")
    means = both.loc[:, (slice(None), ["test_accuracy", "test_f1"])].mean().unstack()
    yield f"The SVM on {len(both)} sets", means.round(3)

    stock = {key: runs for key, runs in stock.items() if is_small(key[0])}
    ours = only(ours, lambda d: d[KEY].apply(tuple, axis=1).isin(stock))
    by_accuracy, by_f1 = (as_study(stock, metric) for metric in METRICS)
    studies = {
        "ours": ours,
        "stock black boxes": mixed(by_f1, ours),
        "stock white boxes": mixed(ours, by_f1),
        "stock": by_f1,
        "stock, tuned for accuracy": by_accuracy,
    }
    for metric in METRICS[::-1]:
        view = View(metric, "test")
        title = f"{len(stock)} sets and seeds, {metric}"
        yield title, pd.DataFrame({name: tests(study, view) for name, study in studies.items()})
        means = {
            name: Scores(study, view).runs.groupby("entry")["score"].mean().round(3)
            for name, study in studies.items()
            if "boxes" not in name
        }
        yield f"{title}: mean scores", pd.DataFrame(means).dropna()
    view = View("f1", "validation")
    yield "F1, validation winners", pd.DataFrame({n: tests(s, view) for n, s in studies.items()})


def _friedman(study: StudyResults) -> pd.DataFrame:
    rows: dict[str, dict[str, str]] = {}
    for metric in METRICS:
        runs = Scores(only(study, lambda d: d["seed"] == 0), View(metric)).runs
        for kept in (runs[runs["entry"].isin(RANKED)], runs[runs["role"] != "surrogate"], runs):
            models = rows.setdefault(f"{kept['entry'].nunique()} models", {})
            models[metric] = f"{Ranking.of(kept).friedman():.2g}"
    return pd.DataFrame(rows).T


@click.command(context_settings={"show_default": True})
@click.option("--seeds", default=5, help="Seeds of the paper recipe on the small sets.")
@click.option("--large-seeds", default=5, help="Its seeds on the other sets.")
@click.option("--stock-seeds", default=1, help="Seeds of the stock protocol.")
@click.option("--keep", default="replication", type=Path, help="The folder for results.")
def main(seeds: int, large_seeds: int, stock_seeds: int, keep: Path) -> None:
    """Recompute the paper's tests, and find out which of our departures move them."""
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        ours = as_study(measure(run_ours, keep / "ours", seeds, large_seeds))
        stock = measure(run_stock, keep / "stock", stock_seeds, min(stock_seeds, large_seeds))
    for title, table in (*our_tables(ours), *(stock_tables(ours, stock) if stock else ())):
        click.echo(f"{title}\n{table.to_string(na_rep='')}\n")


if __name__ == "__main__":
    main()

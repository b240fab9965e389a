"""Small models on real tables, beside their peers: ``python -m benchmarks.real_tables FOLDER``."""

import json
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from benchmarks.measure import show
from glassgap.readable import Tree
from glassgap.readable.cells import Integers
from glassgap.records import SMALL_ROLES, Findings
from glassgap.run.offline import contest

Row = dict[str, Any]


@dataclass(frozen=True)
class Split:
    """A table with a stratified quarter held out. The commoner class is coded 0."""

    frame: pd.DataFrame
    target: str
    seed: int
    labels: Integers
    train: Integers
    test: Integers

    @classmethod
    def of(cls, file: Path, target: str, seed: int) -> Split:
        frame = pd.read_csv(file, keep_default_na=False, na_values=[""])
        labels = (frame[target] != frame[target].value_counts().index[0]).to_numpy(dtype=np.intp)
        rows = np.arange(len(frame))
        train, test = train_test_split(rows, test_size=0.25, stratify=labels, random_state=seed)
        return cls(frame, target, seed, labels, train, test)

    def findings(self, train: pd.DataFrame, recipe: str) -> Findings:
        options = {"target": self.target, "seed": self.seed, "recipe": recipe, "metric": "roc_auc"}
        return contest(train, test=self.frame.iloc[self.test], **options).findings()


def study(split: Split, recipe: str) -> Iterator[Row]:
    """Score the winners, the points tables and the tree that validation prefers."""
    findings = split.findings(split.frame.iloc[split.train], recipe)
    small = [r for r in findings.records if r.role in SMALL_ROLES and r.status == "FINISHED"]
    trees = [r for r in small if isinstance(r.load(), Tree)]
    records = {
        "recommended": findings.recommended,
        **{role: findings.winner(role) for role in ("black_box", "white_box", "surrogate")},
        **{f"points_table_{r.role}": r for r in small if r.model == "points_table"},
        "best_tree": max(trees, key=lambda r: r.metrics["cv_merit"], default=None),
    }
    for name, record in records.items():
        if record:
            yield {
                "model": name,
                "entry": record.entry,
                "roc_auc": record.metrics["test_roc_auc"],
                "conditions": record.metrics.get("conditions"),
            }


def all_rows(split: Split, recipe: str) -> Iterator[Row]:
    """Give the model that is recommended from all the rows. Its test score is not used."""
    if record := split.findings(split.frame, recipe).recommended:
        model = record.load()
        variables = [column.name for column in model.columns]
        yield {"entry": record.entry, "variables": variables, "text": str(model)}


def peers(split: Split, recipe: str) -> Iterator[Row]:
    from benchmarks.scorecard_peers import PEERS

    features = split.frame.drop(columns=split.target)
    train, test = features.iloc[split.train], features.iloc[split.test]
    for name, peer in PEERS.items():
        with warnings.catch_warnings(action="ignore"):
            risks, conditions = peer(train, split.labels[split.train], test)
        score = roc_auc_score(split.labels[split.test], risks)
        yield {"model": name, "roc_auc": score, "conditions": conditions}


PARTS = {"study": study, "peers": peers, "all_rows": all_rows}


def report(results: pd.DataFrame, baselines: Path | None) -> None:
    if "roc_auc" in results:
        scored = results.dropna(subset="roc_auc")
        scores = scored.pivot(index=["table", "seed"], columns="model", values="roc_auc")
        if baselines:
            reference = pd.read_csv(baselines, sep="\t", index_col=["table", "seed"])["ensemble"]
        else:
            reference = scores.get("black_box", scores.max(axis=1))
        behind = scores.rsub(reference, axis=0).groupby("table").mean().dropna(how="all")
        title = f"ROC AUC behind {'the reference ensemble' if baselines else 'the black box'}"
        show(f"{title}, by table", behind)
        summary = {
            "behind": behind.mean(),
            "standard_error": behind.sem(),
            "tables": behind.count(),
        }
        summary["conditions"] = scored.groupby("model")["conditions"].mean()
        show(title, pd.DataFrame(summary), 4)
        if len(chosen := scored[scored["model"] == "recommended"]):
            show("Recommended entries", chosen["entry"].value_counts())
    if "variables" in results:
        shared = {
            table: np.mean([_jaccard(*pair) for pair in combinations(rows["variables"], 2)])
            for table, rows in results.dropna(subset="variables").groupby("table")
            if len(rows) > 1
        }
        jaccard = pd.Series(shared, dtype=float)
        click.echo(f"Variables shared by two seeds (Jaccard), {len(jaccard)} tables: ", nl=False)
        click.echo(f"{jaccard.mean():.3f}\n")
    show("CPU seconds a split", results.groupby("part")["cpu_seconds"].mean(), 1)


def _jaccard(one: list[str], other: list[str]) -> float:
    return len({*one} & {*other}) / len({*one, *other}) if one or other else 1.0


@click.command(context_settings={"show_default": True})
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--baselines",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A TSV of reference scores, with the columns table, seed and ensemble.",
)
@click.option("--seeds", default="0,1", help="Seeds of the splits, joined by commas.")
@click.option("--recipe", default="default")
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True, default=list(PARTS))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep each result here as a line of JSON, and skip those that the file already holds.",
)
def main(
    folder: Path,
    baselines: Path | None,
    seeds: str,
    recipe: str,
    parts: list[str],
    out: Path | None,
) -> None:
    """Run each two-class table of FOLDER/index.tsv (columns: name, task, target)."""
    index = pd.read_csv(folder / "index.tsv", sep="\t", dtype=str, index_col="name")
    targets = index.loc[index["task"] == "binary", "target"]
    lines = out.read_text("utf-8").splitlines() if out and out.exists() else []
    done = {(row["part"], row["seed"], row["table"]) for row in map(json.loads, lines)}
    jobs = product(parts, map(int, seeds.split(",")), targets.index)
    for part, seed, table in tqdm([job for job in jobs if job not in done], disable=None):
        split = Split.of(next(folder.glob(f"{table}.csv*")), targets[table], seed)
        started = time.process_time()
        with threadpool_limits(1):
            rows = list(PARTS[part](split, recipe))
        cost = time.process_time() - started
        job = {"part": part, "seed": seed, "table": table, "cpu_seconds": cost}
        lines += [json.dumps(job | row) for row in rows]
        if out:
            out.write_text("\n".join(lines), "utf-8")
    report(pd.DataFrame(map(json.loads, lines)), baselines)


if __name__ == "__main__":
    main()

"""Test the verdict's interval on real tables: ``python -m benchmarks.verdict_coverage FOLDER``.

Each draw takes some rows of a large two-class table and runs the real study on them. The other
rows then tell the true gap between the two models that ship. For comparison, the study's first
outer fold is also read as a single holdout, against the true gap of that fold's own models.
"""

from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd
from tqdm import tqdm

from benchmarks.measure import show
from glassgap.evaluation.intervals import paired
from glassgap.evaluation.scores import mean_score
from glassgap.run import offline
from glassgap.run.inputs import Dataset
from glassgap.settings import Settings

SIZES = (500, 1000, 1500, 3000)
LARGE_ROWS = 12_000
#: A draw with fewer rows of a class is made again, since a study would hardly take it.
MIN_EVENTS = 15


def draw(frame: pd.DataFrame, target: str, rows: int, seed: int, **options: Any) -> list[dict]:
    """Run one study, and return its interval and the truth for both ways of judging."""
    random = np.random.default_rng(seed)
    while True:
        shuffled = frame.iloc[random.permutation(len(frame))]
        if shuffled[target][:rows].value_counts().iloc[1:].sum() >= MIN_EVENTS:
            break
    contest = offline.contest(shuffled[:rows], target=target, seed=seed, **options)
    findings, scorer = contest.findings(), contest.study.scorer
    rest = Dataset.of(contest.dataset.table, Settings(target=target, test=shuffled[rows:])).test
    assert rest is not None

    def winners(index: int) -> list[Any]:
        subjects = contest.selector.select()[index].subjects
        return [contest.predictor(subjects[name], index) for name in ("black_box", "recommended")]

    fold = contest.tests[1]
    holdout = paired(scorer, fold, *(winner.predictions(fold) for winner in winners(1)))
    found = []
    for way, index, gap in (
        ("cross-fitted", 0, findings.evaluation.gaps["recommended"]),
        ("holdout", 1, holdout),
    ):
        first, second = (mean_score(scorer, rest, w.predictions(rest)) for w in winners(index))
        found.append(
            {
                "way": way,
                "gap": gap.value,
                "low": gap.low,
                "high": gap.high,
                "truth": first - second,
            }
        )
    return found


def summary(draws: pd.DataFrame, tolerance: float) -> pd.Series:
    return pd.Series(
        {
            "draws": len(draws),
            "holds the truth": draws["truth"].between(draws["low"], draws["high"]).mean(),
            # Such a draw would be good enough under a tolerance just below its true gap.
            "false good enough": (draws["high"] < draws["truth"]).mean(),
            "median half-width": ((draws["high"] - draws["low"]) / 2).median(),
            "mean error": (draws["gap"] - draws["truth"]).mean(),
            "decides": ((draws["high"] <= tolerance) | (draws["low"] > tolerance)).mean(),
        }
    )


@click.command(context_settings={"show_default": True})
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--draws", default=160)
@click.option("--first-seed", default=0)
@click.option("--recipe", default="default")
@click.option("--out", type=click.Path(path_type=Path), default="coverage.csv")
def main(folder: Path, draws: int, first_seed: int, recipe: str, out: Path) -> None:
    """Draw in turn from the large two-class tables of FOLDER/index.tsv; add the draws to --out."""
    index = pd.read_csv(folder / "index.tsv", sep="\t")
    tables = []
    for table in index.itertuples():
        [file] = folder.glob(f"{table.name}.*")
        frame = pd.read_csv(file, keep_default_na=False, na_values=[""], low_memory=False)
        if len(frame) >= LARGE_ROWS and frame[table.target].nunique() == 2:
            tables.append((table.name, frame, table.target))
    done = pd.read_csv(out).to_dict("records") if out.exists() else []
    seeds = set(range(first_seed, first_seed + draws)) - {row["seed"] for row in done}
    for seed in tqdm(sorted(seeds), disable=None):
        name, frame, target = tables[seed % len(tables)]
        rows = SIZES[seed // len(tables) % len(SIZES)]
        about = {"seed": seed, "table": name, "rows": rows}
        done += [about | found for found in draw(frame, target, rows, seed, recipe=recipe)]
        pd.DataFrame(done).to_csv(out, index=False)
    results, tolerance = pd.DataFrame(done), Settings().tolerance
    show("All draws", results.groupby("way").apply(summary, tolerance), 4)
    show("By rows", results.groupby(["rows", "way"]).apply(summary, tolerance), 4)


if __name__ == "__main__":
    main()

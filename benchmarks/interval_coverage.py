"""Measure how often the verdict's 95% interval holds the true gap.

Run ``python -m benchmarks.interval_coverage``. Each scenario is a finite population of rows with
two models' answers, so its true gap is known exactly, and test sets are drawn from it.
"""

import argparse
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.signal import lfilter

from glassgap.evaluation.intervals import paired, resampled
from glassgap.evaluation.predictors import Predictions
from glassgap.evaluation.scorers import SCORERS
from glassgap.readable import Cells
from glassgap.readable.cells import Floats, Integers
from glassgap.readable.logit import softmax
from glassgap.records import Estimate
from glassgap.settings import METRICS, Metric
from glassgap.tables.rows import Rows

POPULATION = 200_000
GROUP_ROWS = 40


@dataclass(frozen=True)
class Scenario:
    """A black box, and a small model that copies it except on a ``blind`` share of the rows.

    There it sees a noisier signal. Its disagreements thus lean one way, which is the hard case.

    Attributes
    ----------
    rows : int
        Test rows; under a split by groups, test groups.
    signal : float
        How far apart the classes lie, in standard deviations.
    noise : float
        The extra noise on a blind row.
    alike : float
        The share of all variation that a group, or a stretch of time, has in common.
    """

    name: str
    rows: int
    shares: tuple[float, ...] = (0.7, 0.3)
    signal: float = 1.5
    blind: float = 1.0
    noise: float = 0.7
    split: Literal["rows", "groups", "time"] = "rows"
    alike: float = 0.5

    @cached_property
    def population(self) -> tuple[Integers, list[Predictions]]:
        rng, n_classes = np.random.default_rng(0), len(self.shares)

        def draw() -> Floats:
            own = rng.normal(size=POPULATION)
            if self.split == "groups":
                shared = rng.normal(size=POPULATION // GROUP_ROWS).repeat(GROUP_ROWS)
            elif self.split == "time":
                shared = lfilter([(1 - 0.9**2) ** 0.5], [1, -0.9], rng.normal(size=POPULATION))
            else:
                return own
            return (1 - self.alike) ** 0.5 * own + self.alike**0.5 * shared

        risk = draw()
        labels = np.searchsorted(np.quantile(risk, np.cumsum(self.shares)[:-1]), risk)
        seen, extra = (np.column_stack([draw() for _ in self.shares]) for _ in range(2))
        seen += self.signal * 2**0.5 * np.eye(n_classes)[labels]
        proneness = draw()
        blind = proneness <= np.quantile(proneness, self.blind)
        views = (seen, seen + self.noise * extra * blind[:, None])
        both = [softmax(np.log(self.shares) + self.signal * 2**0.5 * view) for view in views]
        return labels, [Predictions(p, p.argmax(axis=1)) for p in both]

    def true_gap(self, metric: Metric) -> float:
        labels, answers = self.population
        first, second = (SCORERS[metric].score(labels, a, np.ones(len(labels))) for a in answers)
        return first - second

    def draw(self, rng: np.random.Generator) -> tuple[Integers, Integers | None]:
        """Draw a test set's rows, and their groups, which hold from 4 to 40 rows."""
        if self.split == "time":
            return rng.integers(POPULATION - self.rows) + np.arange(self.rows), None
        if self.split == "rows":
            return rng.integers(POPULATION, size=self.rows), None
        starts = rng.integers(POPULATION // GROUP_ROWS, size=self.rows) * GROUP_ROWS
        sizes = rng.integers(4, GROUP_ROWS + 1, size=self.rows)
        rows = [start + np.arange(size) for start, size in zip(starts, sizes, strict=True)]
        return np.concatenate(rows), np.arange(self.rows).repeat(sizes)

    def estimate(self, metric: Metric, rows: Integers, groups: Integers | None) -> Estimate:
        labels, answers = self.population
        times = rows.astype(float) if self.split == "time" else None
        no_cells = Cells((), np.empty((len(rows), 0)))
        test = Rows(no_cells, labels[rows], np.ones(len(rows)), rows, groups, times)
        return paired(SCORERS[metric], test, answers[0].take(rows), answers[1].take(rows))


def coverage(
    scenario: Scenario, metric: Metric, trials: int, repeats: int = 1
) -> tuple[float, float]:
    """Return the share of intervals that hold the true gap, and their median half-width.

    With ``repeats``, each trial draws a table of four times the test rows and pools that many
    holdouts of it. The models stay fixed, so this leaves out the variation from refitting.
    """
    rng = np.random.default_rng(1)

    def trial() -> Estimate:
        if repeats == 1:
            return scenario.estimate(metric, *scenario.draw(rng))
        table = rng.integers(POPULATION, size=4 * scenario.rows)
        holdouts = (rng.choice(table, scenario.rows, replace=False) for _ in range(repeats))
        return resampled([scenario.estimate(metric, rows, None) for rows in holdouts], 0.25)

    found = [trial() for _ in range(trials)]
    gaps, margins = np.array([(gap.value, gap.margin) for gap in found]).T
    held = np.abs(gaps - scenario.true_gap(metric)) <= margins
    return float(held.mean()), float(np.median(margins))


def near_twins(name: str, rows: int, blind: float) -> Scenario:
    """A nearly perfect black box, and a small model that guesses on a few rows."""
    return Scenario(name, rows, signal=6, blind=blind, noise=100)


SCENARIOS = [
    *(Scenario(f"{rows:,} rows", rows) for rows in (25, 100, 1000, 10_000)),
    *(Scenario(f"{rows:,} rows, 5% positive", rows, (0.95, 0.05)) for rows in (200, 2000)),
    *(Scenario(f"{rows:,} rows, 4 classes", rows, (0.5, 0.3, 0.15, 0.05)) for rows in (60, 1000)),
    near_twins("25 rows, models differ on 4%", 25, 0.08),
    near_twins("25 rows, models differ on 15%", 25, 0.3),
    near_twins("500 rows, models differ on 1%", 500, 0.02),
    *(Scenario(f"{groups} groups", groups, split="groups") for groups in (4, 8, 50)),
    Scenario("8 groups, models differ on 5%", 8, signal=6, blind=0.1, noise=100, split="groups"),
    Scenario("20 groups of near copies", 20, split="groups", alike=0.99),
    *(Scenario(f"{rows:,} rows in time", rows, split="time") for rows in (200, 3000)),
]
REPEATED = [Scenario("100 rows", 100), near_twins("25 rows, models differ on 4%", 25, 0.08)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    print("| Test set |", " | ".join(SCORERS[metric].title for metric in METRICS), "|")
    print("| --- " * (len(METRICS) + 1) + "|")
    for repeats, scenarios in ((1, SCENARIOS), (5, REPEATED)):
        for scenario in scenarios:
            found = (coverage(scenario, metric, trials, repeats) for metric in METRICS)
            cells = " | ".join(f"{held:.1%} (±{margin:.3f})" for held, margin in found)
            name = scenario.name + (f", {repeats} repeats" if repeats > 1 else "")
            print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()

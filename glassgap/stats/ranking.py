"""Rank recipe entries over datasets, after Demšar (2006)."""

from dataclasses import asdict, dataclass
from itertools import combinations

import pandas as pd
from scipy import stats
lazy from scikit_posthocs import posthoc_nemenyi_friedman

from glassgap.stats.paired import MIN_DATASETS, compare, holm
from glassgap.stats.scores import DIGITS, KEY

#: An entry that finished on a smaller share of the runs would cost the others too many datasets.
MIN_COVERAGE = 0.8


@dataclass(frozen=True, eq=False)
class Ranking:
    """Scores with a row per dataset, a column per entry and no gaps, and the tests on them."""

    scores: pd.DataFrame

    @classmethod
    def of(cls, runs: pd.DataFrame) -> Ranking:
        """Drop patchy entries, then the seeds that lack an entry, and average the other seeds."""
        wide = runs.pivot(index=KEY, columns="entry", values="score")
        complete = wide.loc[:, wide.notna().mean() >= MIN_COVERAGE].dropna()
        return cls(complete.groupby("dataset").mean().round(DIGITS))

    @property
    def mean_ranks(self) -> pd.Series:
        """Best first; 1 is the best possible."""
        return self.scores.rank(axis=1, ascending=False).mean().sort_values(kind="stable")

    @property
    def obstacle(self) -> str | None:
        """Why Friedman's test cannot be made, if it cannot."""
        datasets, entries = self.scores.shape
        if datasets < MIN_DATASETS:
            return f"it needs {MIN_DATASETS} datasets, and has {datasets}"
        if entries < 3:
            return f"it needs 3 models, and has {entries}"
        if (self.scores.nunique(axis=1) == 1).all():
            return "the models tie on every dataset"
        return None

    def friedman(self) -> float | None:
        """The p-value of the hypothesis that all entries rank alike."""
        if self.obstacle:
            return None
        return float(stats.friedmanchisquare(*self.scores.to_numpy().T).pvalue)

    def nemenyi(self) -> pd.DataFrame:
        """Nemenyi's p-value for every pair of entries, as a square table."""
        # It loads seaborn, which a study too small for the test should not wait for.
        # Smaller values are lost to rounding, and would read as exactly zero.
        return posthoc_nemenyi_friedman(self.scores).clip(lower=1e-15)

    def pairs(self) -> pd.DataFrame:
        """Wilcoxon's test for every pair, the better ranked first, with Holm's correction."""
        table = pd.DataFrame(
            {"first": a, "second": b, **asdict(compare(self.scores[a] - self.scores[b]))}
            for a, b in combinations(self.mean_ranks.index, 2)
        )
        return table.assign(p_holm=holm(table["p_value"]))

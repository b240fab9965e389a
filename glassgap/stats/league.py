"""The tables of the League of Experts paper."""

import pandas as pd

from glassgap.stats.scores import DIGITS, Scores

MEASURES = [
    "size",
    "rule_length",
    "coverage",
    "assignment_accuracy",
    "agreement",
    "tree_complexity",
    "routing_features",
]
#: The entries of the ``league`` recipe that differ only in their number of routing features.
_ROUTING = r"loe(?:_auto|_\d+)?"


def by_dataset(scores: Scores) -> pd.DataFrame:
    """The ``score`` and :data:`MEASURES` of each dataset and entry, averaged over seeds."""
    measured = scores.results.runs.reindex(columns=MEASURES).astype(float)
    runs = scores.runs[["dataset", "entry", "score"]].join(measured)
    # A surrogate's agreement is with its teacher, and not with its league.
    runs["agreement"] = runs["agreement"].mask(scores.runs["role"] == "surrogate")
    return runs.groupby(["dataset", "entry"], as_index=False).mean()


def score_grid(table: pd.DataFrame) -> pd.DataFrame:
    """Scores with a row per entry and a column per dataset."""
    return table.pivot(index="entry", columns="dataset", values="score")


def explanations(table: pd.DataFrame) -> pd.DataFrame:
    """The means of every entry that has rules, beside the number of ``datasets`` behind them."""
    groups = table.dropna(subset="size").groupby("entry")
    means = groups[["score", *MEASURES]].mean()
    means.insert(0, "datasets", groups.size())
    return means.reset_index()


def routing(table: pd.DataFrame) -> pd.DataFrame:
    """The league's score by number of routing features; ``automatic`` marks its own choice."""
    runs = table[table["entry"].str.fullmatch(_ROUTING)]
    columns = ["dataset", "entry", "routing_features", "score", "assignment_accuracy"]
    runs = runs[columns].assign(automatic=runs["entry"] == "loe_auto")
    return runs.sort_values(["dataset", "routing_features", "entry"], ignore_index=True)


def duel(grid: pd.DataFrame, first: str, second: str) -> pd.DataFrame:
    """Two entries' scores, and the ``lead`` of the first, on the datasets that have both."""
    pair = grid.reindex([first, second]).T.dropna()
    return pair.assign(lead=(pair[first] - pair[second]).round(DIGITS))

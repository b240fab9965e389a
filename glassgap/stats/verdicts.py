"""The verdicts of a study of the user's own tables."""

import pandas as pd

from glassgap.stats.scores import KEY, Scores

_VERDICT = ["verdict", "gap", "low", "high", "tolerance"]


def verdicts(scores: Scores) -> pd.DataFrame:
    """Each dataset's verdict and recommended model, largest gap first; empty for a benchmark.

    The first seed's verdict is taken, since that is the one which pools the repeats.
    """
    parents = scores.results.datasets.reindex(columns=[*KEY, *_VERDICT]).dropna(subset="verdict")
    if parents.empty:
        return parents
    runs = scores.results.runs
    chosen = runs.loc[runs["recommended"], [*KEY, "entry", "size", "conditions"]]
    table = parents.merge(chosen.rename(columns={"entry": "recommended"}), on=KEY)
    table = table[table["dataset"].isin(scores.datasets.index)].sort_values(KEY)
    firsts = table.drop_duplicates("dataset").drop(columns="seed")
    return firsts.sort_values("gap", ascending=False, kind="stable", ignore_index=True)

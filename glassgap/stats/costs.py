"""How large a gap is over datasets: its share, centre and tail, with intervals."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportion_confint

from glassgap.readable.cells import Floats
from glassgap.stats.paired import ALPHA, MIN_DATASETS

_RESAMPLES = 2000
_STATISTICS: dict[str, Callable[..., Floats]] = {
    "median": np.median,
    "mean": np.mean,
    "90th percentile": partial(np.quantile, q=0.9),
}
SHARE = ("share above zero", "datasets")


def summarise(gap: pd.DataFrame) -> pd.DataFrame:
    """Describe a table from :meth:`Scores.gap` that has at least one row.

    Duplicates are not independent evidence, so the bootstrap draws whole families, and the share's
    Wilson interval takes the number of families as its sample size.

    Returns
    -------
    DataFrame
        ``estimate`` and the 95% interval from ``low`` to ``high``, by ``statistic`` and ``scale``.
        With too few families there is no interval.
    """
    families = list(gap.groupby("family").indices.values())
    enough = len(families) >= MIN_DATASETS
    share = float((gap["difference"] > 0).mean())
    wilson = proportion_confint(share * len(families), len(families), ALPHA, method="wilson")
    rows = {SHARE: [share, *(wilson if enough else (np.nan, np.nan))]}

    values = gap[["difference", "relative"]].to_numpy()
    draws = np.random.default_rng(0).integers(len(families), size=(_RESAMPLES, len(families)))
    samples = [np.concatenate([families[i] for i in draw]) for draw in draws] if enough else []
    # Samples of one length stack, which makes each statistic a few calls instead of thousands.
    stacks = [
        values[np.array([sample for sample in samples if len(sample) == length])]
        for length in {len(sample) for sample in samples}
    ]
    for name, statistic in _STATISTICS.items():
        bounds = np.full((2, 2), np.nan)
        if enough:
            resampled = np.concatenate([statistic(stack, axis=1) for stack in stacks])
            bounds = np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2], axis=0)
        for column, scale in enumerate(("difference", "relative")):
            rows[name, scale] = [float(statistic(values[:, column])), *bounds[:, column]]
    index = pd.MultiIndex.from_tuples(rows, names=["statistic", "scale"])
    return pd.DataFrame(list(rows.values()), index, ["estimate", "low", "high"])

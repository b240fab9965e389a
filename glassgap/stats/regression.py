"""Explain a gap by the properties of datasets, with errors clustered by family of duplicates.

The models are imported on use, since most small studies never get that far.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
lazy from sklearn.impute import SimpleImputer
lazy from sklearn.linear_model import LassoCV
lazy from sklearn.model_selection import GroupKFold
lazy from sklearn.pipeline import Pipeline, make_pipeline
lazy from sklearn.preprocessing import QuantileTransformer, StandardScaler
lazy from statsmodels.regression.linear_model import OLS

from glassgap.settings import Metric
from glassgap.stats.paired import ALPHA, compare

#: A fit needs this many more families than it has properties.
SPARE_FAMILIES = 10
MIN_SPARSE_FAMILIES = 20
#: Ratios with the mutual information as their denominator, which run over orders of magnitude.
RATIOS = ["eq_num_attr", "ns_ratio"]
_NAMED_FOR_F1 = ["f1v", "l1", *RATIOS, "n3"]
_NAMED_FOR_ACCURACY = [*_NAMED_FOR_F1, "l2", "l3", "n4", "f3", "joint_ent", "can_cor"]


def named_properties(properties: pd.DataFrame, metric: Metric, log: bool = True) -> pd.DataFrame:
    """Pick the paper's five properties, or its eleven for accuracy, as far as they vary."""
    named = properties.reindex(
        columns=_NAMED_FOR_ACCURACY if metric == "accuracy" else _NAMED_FOR_F1
    )
    if log:
        named[RATIOS] = np.log1p(named[RATIOS].where(named[RATIOS] >= 0))
    return named.loc[:, named.nunique() > 1]


def least_squares(properties: pd.DataFrame, outcome: pd.Series, family: pd.Series) -> pd.DataFrame:
    """Fit the outcome on all the properties at once, over the datasets that have them all.

    The errors are the leave-one-family-out jackknife (CR3), with a degree of freedom per family
    less one. The usual clustered sandwich is far too sure of an effect that rests on one outlier.

    Returns
    -------
    DataFrame
        By ``property``: the ``effect`` of one standard deviation, its 95% interval from ``low`` to
        ``high``, ``p_value``, ``p_ordinary`` (from unclustered errors) and ``datasets``. Empty if
        there are too few families, the outcome is constant or the properties are collinear.
    """
    known = properties.reindex(outcome.index).dropna()
    x, y = known.to_numpy(), outcome[known.index].to_numpy()
    codes, families = pd.factorize(family[known.index])
    if not 0 < x.shape[1] <= len(families) - SPARE_FAMILIES or not np.ptp(y):
        return pd.DataFrame()
    design = np.column_stack([np.ones(len(y)), (x - x.mean(axis=0)) / _or_one(x.std(axis=0))])
    if np.linalg.matrix_rank(design) < design.shape[1]:
        return pd.DataFrame()

    fit = OLS(y, design).fit()
    kept = codes != np.arange(len(families))[:, None]
    refits = np.linalg.pinv(design * kept[:, :, None]) @ y
    freedom = len(families) - 1
    error = np.sqrt(freedom * ((refits - fit.params) ** 2).mean(axis=0))[1:]
    effect, margin = fit.params[1:], stats.t.isf(ALPHA / 2, freedom) * error
    return pd.DataFrame(
        {
            "effect": effect,
            "low": effect - margin,
            "high": effect + margin,
            "p_value": 2 * stats.t.sf(np.abs(effect) / np.maximum(error, 1e-12), freedom),
            "p_ordinary": fit.pvalues[1:],
            "datasets": len(y),
        },
        index=pd.Index(known.columns, name="property"),
    )


def one_by_one(properties: pd.DataFrame, outcome: pd.Series, family: pd.Series) -> pd.DataFrame:
    """Fit each property alone, as :func:`least_squares` does, leaving out those that cannot be."""
    fits = [least_squares(properties[[name]], outcome, family) for name in properties]
    return pd.concat([fit for fit in fits if len(fit)] or [pd.DataFrame()])


def screen(properties: pd.DataFrame, outcome: pd.Series, family: pd.Series) -> pd.DataFrame:
    """Fit each property's ranks alone, strongest first, adding Benjamini-Hochberg's ``q_value``."""
    effects = one_by_one(properties.reindex(outcome.index).rank(), outcome, family)
    if effects.empty:
        return effects
    effects["q_value"] = stats.false_discovery_control(effects["p_value"])
    return effects.drop(columns="p_ordinary").sort_values("p_value", kind="stable")


@dataclass(frozen=True, eq=False)
class SparseModel:
    """A lasso on all the properties.

    Attributes
    ----------
    effects : Series
        The non-zero coefficients, largest first, per standard deviation of a property's ranks.
    error, constant_error : float
        Root mean squared errors on held-out families: the lasso's, and the training mean's.
    better : bool
        Whether the lasso's error is lower, and significantly so by Wilcoxon's test over families.
    """

    effects: pd.Series
    error: float
    constant_error: float
    better: bool


def sparse_model(
    properties: pd.DataFrame, outcome: pd.Series, family: pd.Series
) -> SparseModel | None:
    """Fit and validate a lasso, or give None if there is too little to learn from.

    Ranking, filling gaps and choosing the penalty all happen inside each training fold.
    """
    known = properties.reindex(outcome.index)
    known = known.loc[:, (known.nunique() > 1) & (known.notna().mean() > 0.5)]
    x, y, groups = known.to_numpy(), outcome.to_numpy(), pd.factorize(family[outcome.index])[0]
    if known.empty or len(set(groups)) < MIN_SPARSE_FAMILIES or not np.ptp(y):
        return None

    folds = GroupKFold(5, shuffle=True, random_state=0)

    def fit(rows: np.ndarray) -> Pipeline:
        inner = list(folds.split(rows, groups=groups[rows]))
        return make_pipeline(
            SimpleImputer(strategy="median", keep_empty_features=True),
            QuantileTransformer(n_quantiles=len(rows)),
            StandardScaler(),
            LassoCV(alphas=20, eps=0.05, cv=inner, tol=1e-3, max_iter=10_000),
        ).fit(x[rows], y[rows])

    squared = np.empty((len(y), 2))
    for train, held_out in folds.split(x, groups=groups):
        squared[held_out, 0] = (y[held_out] - fit(train).predict(x[held_out])) ** 2
        squared[held_out, 1] = (y[held_out] - y[train].mean()) ** 2
    error, constant_error = np.sqrt(squared.mean(axis=0))
    gain = compare(pd.Series(squared[:, 1] - squared[:, 0]).groupby(groups).mean())
    effects = pd.Series(fit(np.arange(len(y)))[-1].coef_, known.columns, name="effect")
    return SparseModel(
        effects[effects != 0].sort_values(key=abs, ascending=False).rename_axis("property"),
        float(error),
        float(constant_error),
        better=bool(error < constant_error and gain.significant and gain.rank_biserial > 0),
    )


def _or_one(spread: np.ndarray) -> np.ndarray:
    return np.where(spread > 0, spread, 1)

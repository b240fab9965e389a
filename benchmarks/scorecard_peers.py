"""Other libraries' scorecards, each fitted to a DataFrame and giving the risk of new rows."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from imodels import FastRiskScoreClassifier
from optbinning import BinningProcess
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from glassgap.readable.cells import Floats, Integers

VARIABLES, MAX_BINS = 7, 5
#: A peer returns the risk of each test row, and the conditions that its model prints.
Peer = Callable[[pd.DataFrame, Integers, pd.DataFrame], tuple[Floats, int]]


def binning_process(frame: pd.DataFrame) -> BinningProcess:
    return BinningProcess(list(frame), categorical_variables=_text(frame), max_n_bins=MAX_BINS)


def plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Give numbers as floats and categories as objects, the types that optbinning reads."""
    text = _text(frame)
    return frame.astype({name: object if name in text else float for name in frame})


def woe_card(train: pd.DataFrame, y: Integers, test: pd.DataFrame) -> tuple[Floats, int]:
    """The credit industry's recipe: optbinning's weights of evidence, and forward selection."""
    train, test = plain(train), plain(test)
    process = binning_process(train).fit(train, y)
    known, new = (process.transform(rows, metric_missing="empirical") for rows in (train, test))

    def fit(names: list[str]) -> LogisticRegression:
        return LogisticRegression(solver="newton-cholesky").fit(known[names], y)

    def loss(names: list[str]) -> float:
        return log_loss(y, fit(names).predict_proba(known[names]))

    chosen: list[str] = []
    for _ in range(min(VARIABLES, known.shape[1])):
        others = [name for name in known if name not in chosen]
        chosen.append(min(others, key=lambda name: loss([*chosen, name])))
    return fit(chosen).predict_proba(new[chosen])[:, 1], int(known[chosen].nunique().sum())


def risk_score(train: pd.DataFrame, y: Integers, test: pd.DataFrame) -> tuple[Floats, int]:
    """imodels' sparse integer risk score."""
    model = FastRiskScoreClassifier(k=VARIABLES).fit(plain(train), y)
    return np.asarray(model.predict_proba(plain(test)))[:, 1], len(model.points_)


def _text(frame: pd.DataFrame) -> list[str]:
    return [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]


PEERS: dict[str, Peer] = {"optbinning": woe_card, "imodels_risk_score": risk_score}

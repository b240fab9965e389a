"""A study of many datasets, as tables."""

from dataclasses import dataclass

import pandas as pd

from glassgap.settings import Metric


@dataclass(frozen=True, eq=False)
class StudyResults:
    """One study, as read back from the tracking store.

    Attributes
    ----------
    runs : DataFrame
        A row per child run: ``dataset``, ``seed``, ``entry``, ``model``, ``role``, ``best``,
        ``status`` (MLflow's), a column for each of :attr:`Record.metrics` (NaN where it does not
        apply), ``teacher``, ``note`` and ``run_id``.
    datasets : DataFrame
        A row per parent run: ``dataset``, ``seed``, ``family``, ``status``, ``rows``, ``columns``,
        ``classes``, ``skipped`` (entries that cannot learn this table, with the reason, else empty)
        and ``design`` (see :class:`Design`). Unless that is ``holdout``, also the recommended
        model's ``verdict``, ``gap``, ``low``, ``high`` and ``tolerance``, and each role's scores,
        such as ``black_box_roc_auc``.
    properties : DataFrame
        pymfe's measures under pymfe's names, indexed by ``dataset`` and ``seed``.
    planned : tuple of str
        Every dataset that the study was asked to run, started or not.
    """

    study: str
    recipe: str
    metric: Metric
    max_size: int
    runs: pd.DataFrame
    datasets: pd.DataFrame
    properties: pd.DataFrame
    planned: tuple[str, ...] = ()

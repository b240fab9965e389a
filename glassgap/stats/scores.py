"""A study's test scores under one view: what every question starts from."""

from functools import cached_property

import pandas as pd

from glassgap.records import CONTEST_ROLES, GAPS, StudyResults, relative_gap
from glassgap.stats.view import View

KEY = ["dataset", "seed"]
#: Averaging leaves noise in the last bits, which must not break a tie.
DIGITS = 12
_LABELS = [*KEY, "entry", "model", "role", "best", "status", "note"]
_NUMBERS = ["cv_score", "cv_merit", "test_accuracy", "size", "conditions", "fidelity", "agreement"]
#: The designs that select again without the judging rows, and ship models selected on all rows.
_RESELECTED = ("cross_fit", "refit")


class Scores:
    """The finished runs of a study, read as a :class:`View` says.

    Parameters
    ----------
    results : StudyResults
        As :func:`glassgap.tracking.load_study` returns it.
    view : View

    Attributes
    ----------
    runs : DataFrame
        The finished child runs of finished datasets. ``score`` is the view's test metric.
    datasets : DataFrame
        ``family``, ``rows``, ``columns`` and the number of ``seeds``, indexed by dataset.
    duplicates : list of str
        The datasets that ``families_once`` set aside.
    cross_fitted : list of str
        The datasets on which each outer fold (or one holdout) chose winners of its own. The
        validation scores in ``runs`` are those of the models that ship, which saw every row.
    """

    def __init__(self, results: StudyResults, view: View) -> None:
        self.results, self.view = results, view
        self.metric = view.metric or results.metric
        self._parents = results.datasets.reindex(
            columns=[*KEY, "family", "status", "rows", "columns", "skipped", "design"]
        )
        self._children = results.runs.reindex(columns=_LABELS + _NUMBERS).assign(
            score=results.runs.get(f"test_{self.metric}", float("nan"))
        )
        done = self._parents[self._parents["status"] == "FINISHED"]
        datasets = done.groupby("dataset").agg(
            family=("family", "first"),
            rows=("rows", "first"),
            columns=("columns", "first"),
            seeds=("seed", "nunique"),
        )
        repeated = datasets["family"].duplicated() & view.families_once
        self.datasets = datasets[~repeated]
        self.duplicates = list(datasets.index[repeated])
        reselected = done.loc[done["design"].isin(_RESELECTED), "dataset"]
        self.cross_fitted = list(self.datasets.index.intersection(reselected.unique()))

        kept = pd.MultiIndex.from_frame(done.loc[done["dataset"].isin(self.datasets.index), KEY])
        runs = self._children[self._children["status"] == "FINISHED"].dropna(subset="score")
        self.runs = runs[pd.MultiIndex.from_frame(runs[KEY]).isin(kept)].sort_values(
            [*KEY, "entry"]
        )

    @cached_property
    def winners(self) -> pd.DataFrame:
        """The best run of each dataset, seed and role.

        Where outer folds chose their own winners, ``score`` is that of those winners, which the
        parent run holds. The shipped entry's own score would flatter it, since the rows that
        score it also chose it.
        """
        runs = self.runs[self.runs["role"].isin(CONTEST_ROLES)]
        if self.view.winners == "validation":
            best = runs[runs["best"].astype(bool)]
            roles = {f"{role}_{self.metric}": role for role in CONTEST_ROLES}
            parents = self.results.datasets.reindex(columns=[*KEY, *roles]).rename(columns=roles)
            by_fold = parents.set_index(KEY).stack().reindex(best.set_index([*KEY, "role"]).index)
            own = pd.Series(by_fold.to_numpy(dtype=float), best.index)
            return best.assign(score=own.fillna(best["score"]))
        ranked = runs.sort_values(["score", "best"], ascending=False, kind="stable")
        return ranked.drop_duplicates([*KEY, "role"]).sort_values([*KEY, "role"])

    @cached_property
    def rivals(self) -> pd.DataFrame:
        """The run of the highest ``cv_merit`` that did not win, by dataset, seed and role."""
        others = self.runs.drop(self.winners.index)
        ranked = others.sort_values("cv_merit", ascending=False, kind="stable")
        return ranked.drop_duplicates([*KEY, "role"])

    @cached_property
    def by_seed(self) -> pd.DataFrame:
        """The winners' scores: a row per dataset and seed, a column per role."""
        return by_role(self.winners, "score")

    @cached_property
    def properties(self) -> pd.DataFrame:
        """The finite dataset properties, averaged over seeds."""
        measured = self.results.properties
        if measured.empty:
            return pd.DataFrame(index=self.datasets.index)
        finite = measured.where(measured.abs() < float("inf"))
        return finite.groupby("dataset").mean().reindex(self.datasets.index)

    def gap(self, name: str, by_seed: pd.DataFrame | None = None) -> pd.DataFrame:
        """One of the three gaps, for each dataset that has both of its winners.

        Returns
        -------
        DataFrame
            The two roles' scores averaged over the seeds that have both, their ``difference``,
            the same ``relative`` to the better score, and the dataset's ``family``.
        """
        first, second = GAPS[name]
        scores = self.by_seed if by_seed is None else by_seed
        pair = scores[[first, second]].dropna().groupby("dataset").mean()
        return pair.assign(
            difference=(pair[first] - pair[second]).round(DIGITS),
            relative=relative_gap(pair[first], pair[second]).round(DIGITS),
        ).join(self.datasets["family"])

    def absent_from(self, table: pd.DataFrame) -> list[str]:
        """The view's datasets that a table indexed by dataset has no row for."""
        return list(self.datasets.index.difference(table.index))

    def omissions(self) -> pd.DataFrame:
        """Every dataset and run that gave no score, with its status and the reason."""
        started = set(self._parents["dataset"])
        rows: list[tuple[object, ...]] = [
            (name, None, None, "NOT STARTED", "The study has not reached this dataset.")
            for name in self.results.planned
            if name not in started
        ]
        for parent in self._parents.fillna({"skipped": ""}).itertuples():
            where = (parent.dataset, parent.seed, None)
            if parent.status != "FINISHED":
                rows.append((*where, parent.status, "Unfinished, so none of its runs count."))
            if parent.skipped:
                rows.append((*where, "SKIPPED", parent.skipped))
        for run in self._children.itertuples():
            where = (run.dataset, run.seed, run.entry)
            if run.status != "FINISHED":
                rows.append((*where, run.status, run.note))
            elif pd.isna(run.score):
                rows.append((*where, "NO SCORE", f"It recorded no test_{self.metric}."))
        table = pd.DataFrame(rows, columns=[*KEY, "entry", "status", "reason"])
        return table.astype({"seed": "Int64"})


def by_role(winners: pd.DataFrame, column: str) -> pd.DataFrame:
    """Spread one column of the winners into a row per dataset and seed, a column per role."""
    wide = winners.pivot(index=KEY, columns="role", values=column)
    return wide.reindex(columns=list(CONTEST_ROLES)).astype(float)

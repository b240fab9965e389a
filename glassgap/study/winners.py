"""Choose each role's winner, and the recommended model, by validation."""

from collections.abc import Callable, Iterable, Sequence

from glassgap.evaluation.intervals import paired
from glassgap.evaluation.predictors import Predictions
from glassgap.readable import PointsTable
from glassgap.records import Choice, Record
from glassgap.study.constraints import needs_points_table
from glassgap.study.training import Training
from glassgap.study.validation import merit

#: On many rows even the rounding of bins is beyond noise, so a lead must also be worth having.
MIN_LEAD = 0.005


def by_merit(records: Iterable[Record]) -> Record | None:
    """Return the record of the highest merit; a tie goes to the earlier entry."""
    return max(records, key=lambda record: record.metrics["cv_merit"], default=None)


def is_points_table(record: Record) -> bool:
    return isinstance(record.load(), PointsTable)


def choose_small(
    records: Sequence[Record],
    training: Training,
    out_of_fold: Callable[[str], Sequence[Predictions]],
) -> tuple[Record | None, Choice]:
    """Take the best points table, unless the best model of another shape is clearly better.

    Parameters
    ----------
    out_of_fold : callable
        Gives an entry's predictions in each validation fold.
    """

    def by_labels(record: Record) -> float:
        # The merit of a champion's surrogate rests on fidelity, which a white box does not have.
        scores = record.metrics
        return merit(training, scores["cv_score"], scores["cv_roc_auc"], scores["conditions"])

    tables = [record for record in records if is_points_table(record)]
    table = max(tables, key=by_labels, default=None)
    other = max((record for record in records if record not in tables), key=by_labels, default=None)
    if table is None or other is None:
        return table or other, Choice()
    if any(map(needs_points_table, training.rows.cells.columns)):
        return table, Choice("constraints", other.entry)
    rows, folds = training.out_of_fold(training.per_round)
    first, second = (
        Predictions.join(out_of_fold(record.entry)[: training.per_round])
        for record in (other, table)
    )
    lead = paired(training.study.scorer, rows, first, second, folds)
    if lead.low > 0 and lead.value >= MIN_LEAD:
        return other, Choice("clearly_better", table.entry, lead)
    return table, Choice("points_table", other.entry, lead)

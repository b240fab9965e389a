"""Measure a model that exists already on any table, with or without labels."""

import numpy as np

from glassgap.errors import InputError
from glassgap.evaluation.diagnostics import diagnose
from glassgap.evaluation.drift import drift, novelty
from glassgap.evaluation.predictors import ModelPredictor
from glassgap.evaluation.segments import segment_scores
from glassgap.readable import Model
from glassgap.readable.reference import MIN_ROWS, Reference, score_cells
from glassgap.records.monitoring import Monitoring
from glassgap.tables.rows import Rows
from glassgap.tables.scoring import ScoringRows


def monitor(model: Model, read: ScoringRows, source: str, table: str) -> Monitoring:
    """Score the rows, and compare them with the model's training rows.

    Parameters
    ----------
    source, table : str
        What to call the model and the table.
    """
    cells, count, labelled = read.cells, len(read.cells), read.labels is not None
    if count < MIN_ROWS:
        raise InputError(
            f"An evaluation needs at least {MIN_ROWS} rows, or it would describe single ones; "
            f"{table} has {count}. To score a few rows, use `glassgap predict`."
        )
    weights = np.ones(count) if read.weights is None else read.weights
    labels = np.zeros(count, dtype=np.intp) if read.labels is None else read.labels
    rows = Rows(cells, labels, weights, np.arange(count), segments=read.segments)
    found = ModelPredictor.of(model).predictions(rows)

    reference, scores = model.reference or Reference((), ()), score_cells(found.probabilities)
    histograms = {histogram.name: histogram for histogram in reference.variables}
    known = [c for c in model.columns if c.name in histograms and histograms[c.name].fits(c)]
    predicted = np.bincount(found.decisions, weights, len(model.classes)) / weights.sum()
    return Monitoring(
        model=model,
        source=source,
        table=table,
        rows=count,
        weighted=bool(np.ptp(weights)),
        predicted=predicted.tolist(),
        diagnostics=diagnose(rows, found) if labelled else None,
        evidence=model.evidence_on(cells, read.labels, weights),
        drift={c.name: drift(histograms[c.name], cells, weights) for c in known},
        score_drift={
            int(histogram.name): drift(histogram, scores, weights)
            for histogram in reference.scores
            if any(histogram.fits(column) for column in scores.columns)
        },
        novelty={
            c.name: novelty(c, histograms[c.name] if c in known else None, cells)
            for c in model.columns
        },
        segments=segment_scores(rows, {"model": found}, labelled=labelled),
        notices=read.notices,
    )

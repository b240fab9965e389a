"""A model's evaluation on a new table: in words, as JSON, and as a page."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from glassgap.readable.wording import aligned, percent, printable, quoted, title
from glassgap.records.diagnostics import Drift
from glassgap.records.monitoring import Monitoring
from glassgap.report import glossary, phrases
from glassgap.report.drawing import draw_page
from glassgap.report.phrases import counted, paragraph, score, span

FORMAT_VERSION = 1
#: The PSIs from which credit scoring calls a shift moderate, and large.
MODERATE, LARGE = 0.1, 0.25
#: A small table has a high PSI by chance alone, so a shift must also be this unlikely.
_CHANCE = 0.01
#: A bin at the end of a column's range that gains this share suggests another unit.
_UNIT_SHIFT = 0.5
#: A calibration intercept nearer to zero moves the odds by about a tenth at most.
_NOTABLE_INTERCEPT = 0.1


def shift(drift: Drift) -> str:
    """Grade a PSI as ``stable``, ``moderate`` or ``large``, unless sampling could explain it."""
    if drift.psi < MODERATE:
        return "stable"
    if drift.p_value > _CHANCE:
        return "could be chance"
    return "large" if drift.psi >= LARGE else "moderate"


def status(result: Monitoring) -> tuple[str, str]:
    """Sum up the drift in a few words, and give its grade: that of the worst shift, or ``""``."""
    grades = {shift(each) for each in (*result.drift.values(), *result.score_drift.values())}
    if not grades:
        return "Drift cannot be measured", ""
    for grade, words in (
        ("large", "These rows differ widely from the training rows"),
        ("moderate", "These rows differ somewhat from the training rows"),
        ("could be chance", "Too few rows to tell if they have drifted"),
    ):
        if grade in grades:
            return words, grade
    return "These rows are like the training rows", "stable"


def alerts(result: Monitoring) -> list[str]:
    """List what needs a look, the largest shift first."""
    return [*_shifts(result), *_novelties(result), *_performance(result)]


def limits(result: Monitoring) -> list[str]:
    """Say what this model or this table cannot give."""
    model, said = result.model, []
    if result.diagnostics is None:
        said.append(
            f"There are no scores, since the table has no labels in {quoted(model.target)}."
        )
    elif "roc_auc" not in result.diagnostics.estimates:
        said.append("Most scores need rows of two classes, and these are all of one.")
    if model.reference is None:
        said.append(
            "The model holds no bin counts of its training rows, so it can give no PSI and may not "
            "know which levels are new. Studies store them since glassgap 0.2.0: run its study "
            "again."
        )
    elif lacking := [column.name for column in model.columns if column.name not in result.drift]:
        said.append(f"The model holds no training counts, so no PSI, of {phrases.listed(lacking)}.")
    return said


def monitoring_summary(result: Monitoring) -> str:
    """Return the scores and the PSIs as text, ending with what needs a look."""
    model, parts = result.model, []
    if result.diagnostics:
        estimates = result.diagnostics.estimates
        rows = [
            [name, score(estimates[key].value), span(estimates[key])]
            for key, (name, _) in glossary.SCORES.items()
            if key in estimates
        ]
        parts.append(aligned([["", "value", "95% interval"], *rows], left=[0]))
    if drifts := named_drifts(result):
        rows = [[name, score(drift.psi), shift(drift)] for name, drift in drifts]
        parts.append(aligned([["", "PSI", "shift"], *rows], left=[0, 2]))
    parts += [_segment_lines(result, column) for column in result.segments]
    head = (
        f"{printable(result.source)}, a {phrases.shape(model)}, on {counted(result.rows, 'row')} "
        f"of {printable(result.table)}"
    )
    words = [*result.notices, *limits(result), f"{status(result)[0]}.", *alerts(result)]
    return "\n\n".join([head, *map("\n".join, parts), "\n".join(map(paragraph, words))])


def monitoring_json(result: Monitoring) -> dict[str, Any]:
    """Return what ``glassgap evaluate --json`` prints, which ``docs/monitoring.md`` describes."""
    found = asdict(result.diagnostics) if result.diagnostics else {}
    novelty = result.novelty.items()
    return {
        "format_version": FORMAT_VERSION,
        "model": result.source,
        "table": result.table,
        "rows": result.rows,
        "scores": {
            name: {key: estimate[key] for key in ("value", "low", "high")}
            for name, estimate in found.pop("estimates", {}).items()
        },
        "psi": {name: drift.psi for name, drift in result.drift.items()},
        "score_psi": result.score.psi if result.score else None,
        "unseen": {name: each.unseen_rows for name, each in novelty if each.unseen_rows},
        "unseen_levels": {name: each.unseen_levels for name, each in novelty if each.unseen_levels},
        "new_blanks": {name: each.new_blanks for name, each in novelty if each.new_blanks},
        "alerts": alerts(result),
        "notes": [*result.notices, *limits(result)],
        "classes": list(result.model.classes),
        "predicted": result.predicted,
        "counts": [part._asdict() for part in result.evidence],
        "drift": {name: asdict(drift) for name, drift in result.drift.items()},
        "diagnostics": found or None,
        "segments": {name: list(map(asdict, each)) for name, each in result.segments.items()},
    }


def monitoring_page(result: Monitoring) -> str:
    """Write one self-contained HTML page, with no scripts and no external resources."""
    return draw_page(
        "monitoring.html",
        result=result,
        model=result.model,
        classes=result.model.classes,
        target=result.model.target,
        status=status(result),
        alerts=alerts(result),
        limits=limits(result),
        drifts=named_drifts(result),
        shift=shift,
        thresholds=(MODERATE, LARGE),
    )


def named_drifts(result: Monitoring) -> list[tuple[str, Drift]]:
    """Name the score's drift, and then each variable's, the largest first."""
    model = result.model
    scores = [
        (f"Score (probability of {phrases.outcome(model.target, model.classes[k])})", drift)
        for k, drift in result.score_drift.items()
    ]
    variables = [(title(c), result.drift[c.name]) for c in model.columns if c.name in result.drift]
    return scores + sorted(variables, key=lambda pair: -pair[1].psi)


def _shifts(result: Monitoring) -> Iterator[str]:
    columns = [column for column in result.model.columns if column.name in result.drift]
    for column in sorted(columns, key=lambda column: -result.drift[column.name].psi):
        drift = result.drift[column.name]
        if shift(drift) in ("moderate", "large"):
            label, before, now = max(drift.bins, key=lambda each: each[2] - each[1])
            advice = ""
            if column.kind == "number" and drift.piled_up > _UNIT_SHIFT:
                advice = " Check that it is in the same unit as in training."
            yield (
                f"{title(column)} has shifted (PSI {score(drift.psi, 2)}): {percent(now)} of the "
                f"rows are {quoted(label)}, against {percent(before)} in training.{advice}"
            )
    if result.score and shift(result.score) in ("moderate", "large"):
        yield f"The model's score has shifted (PSI {score(result.score.psi, 2)})."


def _novelties(result: Monitoring) -> Iterator[str]:
    for column in result.model.columns:
        found = result.novelty[column.name]
        if found.unseen_rows:
            named = [f"{quoted(level)} ({rows:,})" for level, rows in found.unseen_levels.items()]
            examples = f", such as {phrases.listed(named[:5])}" if named else ""
            yield (
                f"{title(column)} has {counted(found.unseen_rows, 'row')} with a level that was "
                f"unseen or rare in training{examples}."
            )
        if found.new_blanks:
            yield f"{title(column)} has {counted(found.new_blanks, 'blank')}; training had none."


def _performance(result: Monitoring) -> Iterator[str]:
    estimates = result.diagnostics.estimates if result.diagnostics else {}
    if (area := estimates.get("roc_auc")) and area.low <= 0.5:
        yield f"On these rows the model is not clearly better than chance (ROC AUC {span(area)})."
    level = estimates.get("calibration_intercept")
    if level and abs(level.value) > _NOTABLE_INTERCEPT and level.low * level.high > 0:
        yield (
            f"The probabilities are too {'low' if level.value > 0 else 'high'} on these rows "
            f"(calibration intercept {score(level.value, 2)}, 95% interval {span(level, 2)})."
        )


def _segment_lines(result: Monitoring, column: str) -> list[str]:
    rows = [[printable(column), "rows", "ROC AUC", "predicted", "observed", "flagged", "ratio"]]
    for segment in result.segments[column]:
        found = segment.predictors["model"]
        area = found.scores.get("roc_auc")
        rows.append(
            [
                phrases.segment_name(segment),
                f"{segment.rows:,}",
                score(area.value) if area else "",
                percent(found.forecast),
                *(percent(each.value) if each else "" for each in (found.observed, found.flagged)),
                score(found.ratio.value, 2) if found.ratio else "",
            ]
        )
    if len(rows) == 1:
        return [f"No value of {printable(column)} has enough rows to be shown."]
    filled = [cells for cells in zip(*rows, strict=True) if any(cells[1:])]
    return aligned(list(zip(*filled, strict=True)), left=[0])

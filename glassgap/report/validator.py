"""One dataset's verdict: in plain sentences, and as a page for whoever validates the model."""

from __future__ import annotations

from math import isclose

from glassgap.evaluation.scorers import SCORERS
from glassgap.readable.conditions import printable, quoted
from glassgap.readable.decimals import spell
from glassgap.readable.model import ON_BLANKS
from glassgap.records import SMALL_ROLES, Findings, Record, Role, Ruling
from glassgap.report import drawing
from glassgap.report.pages import render

_MEANINGS: dict[Ruling, str] = {
    "good enough": "The whole interval is within the tolerance of {}.",
    "not good enough": "The whole interval is beyond the tolerance of {}.",
    "too little data to tell": "The interval lies on both sides of the tolerance of {}.",
    "check this column first": "It is not held against the tolerance of {} yet.",
}


def headline(findings: Findings) -> list[str]:
    """Word the verdict: each small winner, the preferred one first, and then any warning."""
    small = [_ruling(findings, role, record) for role, record in _small_winners(findings).items()]
    return (small or ["No verdict: no readable model finished."]) + _warnings(findings)


def validator_page(findings: Findings) -> str:
    """Write one self-contained HTML page, with no scripts and no external resources."""
    small = _small_winners(findings)
    black_box = findings.winner("black_box")
    winners: dict[Role, Record] = {**small, **({"black_box": black_box} if black_box else {})}
    return render(
        "validator.html",
        findings=findings,
        metric=_metric(findings),
        sentences=headline(findings),
        warnings=_warnings(findings),
        winners=winners,
        models={role: record.load() for role, record in small.items()},
        gaps={role: _figures(findings, role) for role in findings.verdicts},
        pooled=any(_is_pooled(findings, role) for role in findings.verdicts),
        on_blanks=ON_BLANKS,
        draw=drawing,
        spell=spell,
    )


def _small_winners(findings: Findings) -> dict[Role, Record]:
    roles = sorted(SMALL_ROLES, key=lambda role: role != findings.preferred)
    return {role: record for role in roles if (record := findings.winner(role))}


def _metric(findings: Findings) -> str:
    averaged = len(findings.classes) > 2 and findings.metric in ("f1", "roc_auc")
    return ("macro " if averaged else "") + SCORERS[findings.metric].title


def _ruling(findings: Findings, role: Role, record: Record) -> str:
    model = record.load()
    conditions = drawing.counted(model.n_conditions, "condition")
    extent = f"size {model.size}, {conditions}" if model.n_conditions else "a constant"
    name = f"the {role.replace('_', ' ')} ({printable(record.entry)}: {extent})"
    if role == findings.preferred and len(_small_winners(findings)) > 1:
        name += ", which validation prefers,"
    test = f"test_{findings.metric}"
    scores = f"{name} has a test {_metric(findings)} of {record.metrics[test]:.3f}"
    verdict, black_box = findings.verdicts.get(role), findings.winner("black_box")
    if verdict is None or black_box is None:
        return f"No verdict: {scores}, but no black box finished to hold it against."
    gap, low, high = _figures(findings, role)
    return (
        f"{verdict.ruling.capitalize()}: {scores} against {black_box.metrics[test]:.3f} for the "
        f"black box ({printable(black_box.entry)}). "
        f"The {'mean gap over the splits' if _is_pooled(findings, role) else 'gap'} is {gap} "
        f"(95% interval {low} to {high}). "
        + _MEANINGS[verdict.ruling].format(spell(findings.tolerance))
    )


def _is_pooled(findings: Findings, role: Role) -> bool:
    """Whether the gap is a mean over repeats, and so not the difference of the scores shown."""
    first, second = (findings.test_scores[each] for each in ("black_box", role))
    return not isclose(findings.verdicts[role].gap, first - second, abs_tol=1e-9)


def _figures(findings: Findings, role: Role) -> list[str]:
    """Print the gap and its bounds, with the digits that show their side of the tolerance."""
    verdict, tolerance = findings.verdicts[role], findings.tolerance
    bounds = (verdict.low, verdict.high)
    digits = 3
    while digits < 9 and any((round(x, digits) > tolerance) != (x > tolerance) for x in bounds):
        digits += 1
    return [f"{x:z.{digits}f}" for x in (verdict.gap, *bounds)]


def _warnings(findings: Findings) -> list[str]:
    warnings = [
        f"The column {quoted(column.name)} alone predicts {quoted(findings.target)} almost "
        "perfectly, so it may leak the answer. If it is known at the time of prediction, name it "
        "in --keep; if not, in --drop."
        for column in findings.profile.columns
        if column.suspect
    ]
    if findings.winners and not findings.evaluation.beats_constant:
        warnings.append(
            f"No model beats a constant guess by a clear margin: one answer for every row has a "
            f"test {_metric(findings)} of {findings.evaluation.constant_score:.3f}. "
            "A small gap does not make such a model useful."
        )
    return warnings + _stronger_rival(findings)


def _stronger_rival(findings: Findings) -> list[str]:
    """Warn of a model outside the contest that shows the black box to be a low bar."""
    black_box = findings.winner("black_box")
    others = [r for r in findings.records if r.role == "other" and r.status == "FINISHED"]
    if black_box is None or not others:
        return []
    rival = max(others, key=lambda record: record.metrics["cv_score"])
    theirs, ours = rival.metrics["cv_score"], black_box.metrics["cv_score"]
    if theirs - ours <= findings.tolerance:
        return []
    return [
        f"The gaps may understate the cost: {printable(rival.entry)}, which is outside the "
        f"contest, has a validation {_metric(findings)} of {theirs:.3f} against the black box's "
        f"{ours:.3f}."
    ]

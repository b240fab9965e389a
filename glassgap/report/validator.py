"""One dataset's page, for whoever has to validate and sign the model."""

from collections import Counter
from dataclasses import dataclass

from glassgap.readable.wording import title
from glassgap.records import SMALL_ROLES, Findings, Record
from glassgap.report import reasons, verdict
from glassgap.report.cautions import cautions
from glassgap.report.console import ranked
from glassgap.report.drawing import draw_page
from glassgap.settings import Metric


@dataclass(frozen=True)
class Stability:
    """How firmly a variable belongs to the recommended model.

    Attributes
    ----------
    share : float or None
        The share of the refits that chose it; None if they were not recorded.
    stand_ins : dict
        The share of its effect that each unused column reproduces.
    """

    variable: str
    share: float | None
    stand_ins: dict[str, float]


def validator_page(
    findings: Findings, metric: Metric | None = None, back: str | None = None
) -> str:
    """Write one self-contained HTML page, with no scripts and no external resources.

    Parameters
    ----------
    findings : Findings
    metric : str, optional
        The metric whose scores are shown. The verdict stays in the study's own.
    back : str, optional
        The address of the report on the study that this dataset is part of.
    """
    chosen, table = findings.recommended, reasons.points_table(findings)
    others = [findings.winner(role) for role in SMALL_ROLES]
    shares = _shares(chosen) if chosen else {}
    model = chosen.load() if chosen else None
    columns = model.columns if model else ()
    used = {column.name for column in columns}
    return draw_page(
        "validator.html",
        findings=findings,
        classes=findings.classes,
        target=findings.target,
        metric=metric or findings.metric,
        back=back,
        model=model,
        verdict=verdict,
        reasons=reasons,
        cautions=cautions(findings),
        beaten_table=None if table is chosen else table,
        other_winners=[r for r in others if r and r is not chosen and r is not table],
        candidates=ranked(findings.records),
        predictors=_predictors(findings),
        stability=[
            Stability(
                title(column),
                shares.get(column.name, 0.0) if shares else None,
                findings.stand_ins.get(column.name, {}),
            )
            for column in columns
        ],
        also_chosen={name: share for name, share in shares.items() if name not in used},
    )


def _predictors(findings: Findings) -> dict[str, str]:
    """Name the predictors that the page sets side by side."""
    names = {"recommended": "Recommended model", "black_box": "Black box"}
    if findings.champion:
        names |= {"black_box": "Your model", "challenger": "Best black box"}
    return {key: name for key, name in names.items() if key in findings.evaluation.diagnostics}


def _shares(record: Record) -> dict[str, float]:
    """Give the share of the entry's refits that used each column, the commonest first.

    The outer folds repeat the whole selection, so they count where there are several.
    """
    outer = [each.load() for each in record.outer if each.readable]
    shares = record.variables
    if len(outer) > 1:
        uses = Counter(column.name for model in outer for column in model.columns)
        shares = {name: count / len(outer) for name, count in uses.items()}
    return dict(sorted(shares.items(), key=lambda item: -item[1]))

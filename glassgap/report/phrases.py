"""Counts, scores and names as one dataset's sentences spell them."""

import textwrap
from collections.abc import Iterable

from glassgap.evaluation.scorers import SCORERS
from glassgap.readable import Label, Model, PointsTable, RuleList, Scorecard, Tree
from glassgap.readable.wording import percent, printable
from glassgap.records import Estimate, Findings
from glassgap.records.diagnostics import Segment

__all__ = ["percent", "printable"]

_WIDTH = 100
#: What each shape is called, what its size counts, and what its conditions are called.
_SHAPES: dict[type[Model], tuple[str, str, str]] = {
    PointsTable: ("points table", "variable", "bin"),
    Scorecard: ("scorecard", "term", "condition"),
    Tree: ("decision tree", "leaf", "condition"),
    RuleList: ("rule list", "rule", "condition"),
}
_PLURALS = {"leaf": "leaves", "class": "classes", "black box": "black boxes"}


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun if number == 1 else _PLURALS.get(noun, noun + 's')}"


def listed(items: Iterable[object]) -> str:
    """Join names as a sentence does."""
    *most, last = [printable(item) for item in items]
    return f"{', '.join(most)} and {last}" if most else last


def sentence(text: str) -> str:
    """Start with a capital, leaving the rest as it is."""
    return text[:1].upper() + text[1:]


def paragraph(text: str) -> str:
    """Wrap text for a terminal, without parting an option or a name at its hyphens."""
    return textwrap.fill(printable(text), _WIDTH, break_on_hyphens=False, break_long_words=False)


def score(value: float, digits: int = 3) -> str:
    return f"{value:z.{digits}f}"


def span(estimate: Estimate, digits: int = 3) -> str:
    return f"{score(estimate.low, digits)} to {score(estimate.high, digits)}"


def shape(model: Model) -> str:
    return _SHAPES[type(model)][0]


def extent(model: Model) -> str:
    """Give the size in the shape's own unit, always with the conditions beside it."""
    _, unit, test = _SHAPES[type(model)]
    if not model.n_conditions:
        return "no conditions"
    return f"{counted(model.size, unit)} and {counted(model.n_conditions, test)}"


def outcome(target: str, label: Label) -> str:
    """Name a class so that it reads well whether it is a word or a digit."""
    return f"{printable(target)} = {printable(label)}"


def segment_name(segment: Segment) -> str:
    if segment.level is None:
        return "(small segments)"
    return printable(segment.level or "(blank)") + " (and small segments)" * segment.pooled


def metric_name(findings: Findings, metric: str | None = None) -> str:
    return SCORERS[metric or findings.metric].label(len(findings.classes))


def benchmark(findings: Findings) -> str:
    """Name what the readable models were held against."""
    if findings.champion:
        return f"your own model ({printable(findings.champion.name)})"
    return f"the best black box ({printable(findings.winners.get('black_box', 'none'))})"

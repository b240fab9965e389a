"""One made-up row, scored step by step. Its values come from the model's tests, not from data."""

import math
import sys
from dataclasses import dataclass

import numpy as np

from glassgap.readable import Categories, Cells, Column, Interval, Model, PointsTable, Scorecard
from glassgap.readable.conditions import Condition
from glassgap.readable.decimals import significant, spell
from glassgap.readable.scorecard import LinearTerm
from glassgap.readable.states import split_states
from glassgap.readable.wording import amount, code_names, printable, title

#: The value of a column of which the model asks only whether it is blank, or a code.
_ANY_AMOUNT = sys.float_info.min


@dataclass(frozen=True)
class WorkedExample:
    """A row and what a model makes of it.

    Attributes
    ----------
    values : list of (variable, value)
    steps : list of (what holds, points for each total)
        Empty for a tree or a rule list. A points table has one for each of ``values``.
    predicted : int
        A position in the model's classes.
    """

    values: list[tuple[str, str]]
    steps: list[tuple[str, list[str]]]
    totals: list[str]
    probabilities: list[float]
    predicted: int
    reason: str


def worked_example(model: Model) -> WorkedExample:
    """Make up a row from the model's own tests, and score it."""
    chosen = [_made_up(model, column, i) for i, column in enumerate(model.columns)]
    pairs = list(zip(model.columns, chosen, strict=True))
    cells = Cells(
        model.columns,
        np.array([[0.0 if isinstance(value, str) else value for value in chosen]]),
        {c.name: (v if isinstance(v, str) else "",) for c, v in pairs if c.kind == "category"},
    )
    steps, totals = [], []
    if isinstance(model, PointsTable):
        reached = [block.bins[block.route(cells)[0]] for block in model.blocks]
        steps = [(each.label, list(map(str, each.points))) for each in reached]
    elif isinstance(model, Scorecard):
        held = [(term, term.values(cells)[0]) for term in model.terms]
        steps = [(str(term), [_tidy(x * p) for p in term.points]) for term, x in held if x]
    if isinstance(model, PointsTable | Scorecard):
        totals = list(map(_tidy, model.totals(cells)[0]))
    answer = model.answers(cells).iloc[0]
    return WorkedExample(
        values=[(title(column), _spelt(column, value)) for column, value in pairs],
        steps=steps,
        totals=totals,
        probabilities=model.probabilities(cells)[0].tolist(),
        predicted=model.classes.index(answer["prediction"]),
        reason=answer["reason"],
    )


def _made_up(model: Model, column: Column, position: int) -> float | str:
    for term in model.terms if isinstance(model, Scorecard) else ():
        if isinstance(term, LinearTerm) and term.column.name == column.name:
            return 1.0 if column.flag else significant(term.fill, 2)
    for block in model.blocks if isinstance(model, PointsTable) else ():
        if block.column.name == column.name:
            # The commonest bins make a row that a reader could meet.
            bins = sorted(block.bins, key=lambda each: -each.rows)
            values = [v for each in bins if (v := _inside(each.condition)) is not None]
            return values[min(1 - position % 2, len(values) - 1)] if values else math.nan
    tests = [c for c in model.conditions if c.column.name == column.name]
    values = [v for state in split_states(column, tests) if (v := _inside(state)) is not None]
    return values[(len(values) // 2, 0, -1)[position % 3]] if values else math.nan


def _inside(state: Condition) -> float | str | None:
    """Choose a plausible value in a state; None if it holds no amount or known level."""
    if isinstance(state, Categories):
        levels = set(state.column.levels) - state.levels if state.negated else state.levels
        return min(levels, default=None)
    if not isinstance(state, Interval) or not state.has_ordinary:
        return None
    if state.column.flag:
        return next((value for value in (0.0, 1.0) if state.low < value <= state.high), None)
    if state.high < math.inf:
        whole = math.floor(state.high)
        return float(whole) if state.high % 1 == 0.5 and whole > state.low else state.high
    if state.low == -math.inf:
        return _ANY_AMOUNT
    if state.low % 0.5 == 0 and (state.low >= 1 or state.low == 0):
        return math.floor(state.low) + 10.0 ** max(len(str(int(state.low))) - 2, 0)
    return significant(state.low + abs(state.low) / 10, 2)


def _spelt(column: Column, value: float | str) -> str:
    if isinstance(value, str):
        return printable(value)
    if value == _ANY_AMOUNT:
        return "any amount"
    return "blank" if math.isnan(value) else code_names(column).get(value) or amount(column, value)


def _tidy(points: float) -> str:
    return spell(significant(points, 10))

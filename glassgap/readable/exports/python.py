"""A model as a Python module that needs only the standard library."""

import inspect
from collections.abc import Iterator
from dataclasses import fields
from typing import assert_never

from .. import schema
from ..cells import Column
from ..conditions import Categories, Condition, Interval
from ..model import Model
from .formulas import OUTPUTS, Apply, Case, Formula, Lookup, Ref, Step, formulas

_READ_ROW = '''
def _read(row):
    """Read the cells that the model uses. A blank number is NaN, and a blank level None."""
    cells = {}
    for name in COLUMNS:
        found = [name] if name in row else find_names(name, row.keys())
        if len(found) != 1:
            raise KeyError(name)
        cells[name] = row[found[0]]
    marks = row_marks(cells, {name: how[1] for name, how in COLUMNS.items() if how[0]})
    for name, (expected, schema, levels) in COLUMNS.items():
        cell = cells[name]
        if not expected:
            cells[name] = read_level(cell, schema, levels)
            continue
        try:
            cells[name] = read_number(cell, schema, marks.get(name, ""))
        except ValueError:
            raise ValueError(
                f"Column {name!r} should hold {expected}, but holds {cell!r:.80}. "
                "Correct or empty such cells."
            ) from None
    return cells
'''


def write_python(model: Model) -> str:
    """See :func:`glassgap.readable.to_python`."""
    shown = "positive" if len(model.classes) == 2 else "predicted"
    body = [
        f'"""Score a dict of raw cells. Probability and points are the {shown} class\'s."""',
        "cells = _read(row)",
        *(line for layer in formulas(model) for step in layer for line in _assign(step)),
        f"return {{{', '.join(f'{name!r}: {name}' for name in OUTPUTS)}}}",
    ]
    lines = [
        '"""A readable model, exported by glassgap. Call predict(row)."""',
        "",
        *(f"# {line}".rstrip() for line in str(model).split("\n")),
        "",
        "",
        "def predict(row: dict) -> dict:",
        *(f"    {line}" for line in body),
        "",
        _READ_ROW,
        "",
        "# The rest reads one raw cell, with the very code that the served model uses.",
        inspect.getsource(schema).split('"""', 2)[2],
        "",
        "COLUMNS = {  # name: (what a number column holds, its schema, a category's levels)",
        *(f"    {column.name!r}: {_reading(column)}," for column in model.columns),
        "}",
    ]
    # Escapes mean the same in a literal or a pattern, and ASCII survives any editor or locale.
    return "\n".join(lines).encode("ascii", "backslashreplace").decode() + "\n"


def _reading(column: Column) -> str:
    written = "None"
    if column.schema:
        values = ((field, getattr(column.schema, field.name)) for field in fields(column.schema))
        stated = [f"{field.name}={value!r}" for field, value in values if value != field.default]
        written = f"Schema({', '.join(stated)})"
    return f"({column.expects if column.kind == 'number' else ''!r}, {written}, {column.levels!r})"


def _assign(step: Step) -> Iterator[str]:
    name, formula, _ = step
    if isinstance(formula, Apply) and formula.operator == "+" and _is_long(formula):
        for position, part in enumerate(formula.arguments):
            yield from _statements(f"{name} {'+=' if position else '='}", part)
    else:
        yield from _statements(f"{name} =", formula)


def _statements(assignment: str, formula: Formula) -> Iterator[str]:
    if isinstance(formula, Case) and _is_long(formula):
        for position, (test, value) in enumerate(formula.branches):
            yield f"{'elif' if position else 'if'} {_code(test)}:"
            yield f"    {assignment} {_code(value)}"
        yield "else:"
        yield f"    {assignment} {_code(formula.otherwise)}"
    elif isinstance(formula, Lookup) and _is_long(formula):
        yield f"{assignment} ["
        yield from (f"    {_code(value)}," for value in formula.values)
        yield f"][{formula.position.name}]"
    else:
        yield f"{assignment} {_code(formula)}"


def _is_long(formula: Formula) -> bool:
    return len(_code(formula)) > 80


def _code(formula: Formula) -> str:
    match formula:
        case Ref(name):
            return name
        case Apply("exp", (power,)):
            return f"math.exp({_code(power)})"
        case Apply(operator, arguments):
            sign = {"=": "==", "concat": "+"}.get(operator, operator)
            return f" {sign} ".join(map(_operand, arguments))
        case Case(branches, otherwise):
            choices = [f"{_operand(value)} if {_code(test)} else " for test, value in branches]
            return "".join(choices) + _code(otherwise)
        case Lookup(position, values):
            return f"[{', '.join(map(_code, values))}][{position.name}]"
        case Column():
            return f"cells[{formula.name!r}]"
        case Condition():
            return " or ".join(_ways(formula)) or "False"
        case str() | int() | float() | None:
            return repr(formula)
        case _:
            assert_never(formula)


def _operand(formula: Formula) -> str:
    compound = isinstance(formula, Apply | Case)
    if compound or (isinstance(formula, Condition) and len(_ways(formula)) > 1):
        return f"({_code(formula)})"
    return _code(formula)


def _ways(condition: Condition) -> list[str]:
    """List the ways to meet a condition."""
    cell = _code(condition.column)
    if isinstance(condition, Categories):
        blank = [None] if condition.missing != condition.negated else []
        listed = [*sorted(condition.levels), *blank]
        return [f"{cell} {'not in' if condition.negated else 'in'} {listed!r}"]
    assert isinstance(condition, Interval)
    ways = [f"{cell} == {float(code)!r}" for code in sorted(condition.codes)]
    if condition.has_ordinary:
        limits = [f"{cell} {sign} {float(x)!r}" for sign, x in condition.limits]
        if all(sign == "!=" for sign, _ in condition.limits):
            limits.append(f"not math.isnan({cell})")
        ways.insert(0, " and ".join(limits))
    return [*ways, f"math.isnan({cell})"] if condition.missing else ways

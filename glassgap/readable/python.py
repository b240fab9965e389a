"""A model as a Python module that needs only the standard library."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from .additive import TIE
from .cells import Column
from .conditions import Categories, Condition, Interval
from .decimals import spell
from .logit import MOST_LOG_ODDS
from .model import Model
from .partition import Partition
from .schema import NO_NUMBER, RESPELLINGS
from .scorecard import LinearTerm, Scorecard

_READERS = {
    "number": f'''
def _number(row, name):
    """Read an amount. A blank becomes NaN, which is neither above nor below a threshold."""
    value = row[name]
    if str(value).strip().lower() in {tuple(sorted(NO_NUMBER))!r}:
        return math.nan
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"Column {{name!r}} should hold numbers, but holds {{value!r}}.") from None
    if math.isinf(number):
        raise ValueError(f"Column {{name!r}} holds an infinite value; leave the cell blank.")
    return number
''',
    "category": f'''
def _category(row, name):
    """Read a level, so that 3, 3.0 and " 3" are the same. A blank becomes ""."""
    value = row[name]
    text = str(value).strip()
    if not isinstance(value, str) and text in ("None", "nan", "NaN", "<NA>", "NaT"):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    for pattern, spelling in {list(RESPELLINGS.items())!r}:
        text = re.sub(pattern, spelling, text)
    return text
''',
}


def to_python(model: Model) -> str:
    """Write a module whose ``predict(row)`` gives ``prediction`` and ``probability``.

    ``row`` maps column names to raw cells, which are read as :meth:`Model.predict` reads them.
    Names and labels appear only as literals and in comments, with their line breaks escaped.
    """
    if isinstance(model, Scorecard):
        answer = _scorecard(model)
    else:
        assert isinstance(model, Partition)
        answer = _cases(model)
    shown = "positive" if len(model.classes) == 2 else "predicted"
    body = [
        f'"""Score a dict of raw cells. The probability is that of the {shown} class."""',
        "cells = {",
        *(f"    {c.name!r}: _{c.kind}(row, {c.name!r})," for c in model.columns),
        "}",
        *answer,
    ]
    kinds = {column.kind for column in model.columns}
    lines = [
        '"""A readable model, exported by glassgap. Call predict(row)."""',
        "",
        "import math",
        "import re",
        "",
        *(f"# {line}".rstrip() for line in str(model).split("\n")),
        "",
        *(reader for kind, reader in _READERS.items() if kind in kinds),
        "",
        "def predict(row: dict) -> dict:",
        *(f"    {line}" for line in body),
    ]
    return "\n".join(lines) + "\n"


def _cases(model: Partition) -> Iterator[str]:
    def answer(counts: tuple[float, ...]) -> str:
        chosen, shown = model.answer(counts)
        return _return(
            repr(model.classes[chosen]), f"{spell(counts[shown])} / {spell(sum(counts))}"
        )

    *tested, last = model.cases
    for case in tested:
        yield f"if {_all(case.conditions)}:"
        yield f"    {answer(case.counts)}"
    yield answer(last.counts)


def _scorecard(model: Scorecard) -> Iterator[str]:
    yield "terms = [  # (value, points)"
    for term in model.terms:
        if isinstance(term, LinearTerm):
            amount = _test(Interval(term.column))
            value = f"{_cell(term.column)} if {amount} else {spell(term.fill)}"
        else:
            value = _all(term.conditions)
        yield f"    ({value}, {_numbers(term.points)}),"
    yield "]"
    yield f"totals = {[0.0] * len(model.intercept)}"
    yield "for value, points in terms:"
    yield "    totals = [total + value * each for total, each in zip(totals, points)]"
    yield f"intercepts = {_numbers(model.intercept)}"
    yield f"scores = [a + {spell(model.slope)} * total for a, total in zip(intercepts, totals)]"
    if len(model.intercept) == 1:
        negative, positive = map(repr, model.classes)
        yield f"probability = 1 / (1 + math.exp(min(-scores[0], {MOST_LOG_ODDS})))"
        yield f"prediction = {positive} if probability > {spell(model.cutoff)} else {negative}"
    else:
        yield "best = max(scores)"
        yield "probability = 1 / sum(math.exp(score - best) for score in scores)"
        yield f"leading = [best - score <= {TIE} for score in scores]"
        yield f"prediction = {list(model.classes)!r}[leading.index(True)]"
    yield _return("prediction", "probability")


def _return(prediction: str, probability: str) -> str:
    return f"return {{'prediction': {prediction}, 'probability': {probability}}}"


def _all(conditions: Iterable[Condition]) -> str:
    return " and ".join(map(_test, conditions))


def _test(condition: Condition) -> str:
    cell = _cell(condition.column)
    if isinstance(condition, Categories):
        blank = {""} if condition.missing != condition.negated else set()
        levels = sorted(condition.levels - {""} | blank)
        return f"{cell} {'not in' if condition.negated else 'in'} {levels!r}"
    assert isinstance(condition, Interval)
    ways = [f"{cell} == {float(code)!r}" for code in sorted(condition.codes)]
    if condition.low < condition.high:
        limits = [f"{cell} {sign} {float(x)!r}" for sign, x in condition.limits]
        if all(sign == "!=" for sign, _ in condition.limits):
            limits.append(f"not math.isnan({cell})")
        ways.insert(0, " and ".join(limits))
    if condition.missing:
        ways.append(f"math.isnan({cell})")
    return f"({' or '.join(ways)})" if len(ways) > 1 else "".join(ways) or "False"


def _cell(column: Column) -> str:
    return f"cells[{column.name!r}]"


def _numbers(values: Iterable[float]) -> str:
    return f"[{', '.join(map(spell, values))}]"

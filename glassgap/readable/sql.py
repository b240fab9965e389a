"""A model as one SELECT that SQLite and DuckDB both run."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from .additive import TIE
from .cells import NO_NUMBER, Column, ModelError
from .conditions import Categories, Condition, Interval
from .decimals import spell
from .logit import MOST_LOG_ODDS
from .model import Label, Model
from .partition import Partition
from .scorecard import LinearTerm, RuleTerm, Scorecard, Term

_PADDING = " \t\u00a0\r\n"
#: Words that a loader may turn into a boolean, and how a database then prints that.
_BOOLEANS = {
    **dict.fromkeys(("true", "t", "yes", "y", "1"), ("true", "1", "1.0")),
    **dict.fromkeys(("false", "f", "no", "n", "0"), ("false", "0", "0.0")),
}

#: A query is built as layers of select lists, from the table outwards.
_Layers = list[list[str]]


def to_sql(model: Model) -> str:
    """Write a query that gives ``prediction`` and ``probability`` for each row of ``data``.

    Raises
    ------
    ModelError
        If SQL cannot tell two of the model's columns apart, or cannot spell one of its names.
    """
    folded = [column.name.encode().lower() for column in model.columns]
    if alike := [c.name for c in model.columns if folded.count(c.name.encode().lower()) > 1]:
        raise ModelError(f"SQL ignores case, so it confuses the columns {alike}; rename one.")
    if isinstance(model, Scorecard):
        rules, layers = [t for t in model.terms if isinstance(t, RuleTerm)], _scorecard(model)
        conditions = [condition for rule in rules for condition in rule.conditions]
    else:
        assert isinstance(model, Partition)
        conditions, layers = [c for case in model.cases for c in case.conditions], _cases(model)
    layers = _reading(model.columns, conditions) + layers

    # Indenting finished text would also indent the line breaks inside names, so nothing nests.
    selects = ["SELECT\n  " + ",\n  ".join(layer) for layer in layers if layer]
    query = "\nFROM (".join(reversed(selects)) + "\nFROM data"
    query += "".join(f") AS step{step}" for step in range(1, len(selects)))
    if "\0" in query:
        raise ModelError("SQL cannot spell the NUL character in one of this model's names.")
    return query


def _cases(model: Partition) -> _Layers:
    tests = [_all(case.conditions) for case in model.cases]
    reached = [f"rule = {number}" for number in range(1, len(tests) + 1)]
    labels, rates = [], []
    for case in model.cases:
        chosen, shown = model.answer(case.counts)
        labels.append(_label(model.classes[chosen]))
        rates.append(f"{_number(case.counts[shown])} / {_number(sum(case.counts))}")
    return [
        [f"{_first(tests, [str(number) for number in range(1, len(tests) + 1)])} AS rule"],
        [f"{_first(reached, labels)} AS prediction", f"{_first(reached, rates)} AS probability"],
    ]


def _scorecard(model: Scorecard) -> _Layers:
    values = [f"{_value(term)} AS term{i}" for i, term in enumerate(model.terms, 1)]
    names = [f"score{k}" for k in range(1, len(model.intercept) + 1)]
    scores = []
    for k, name in enumerate(names):
        points = [f"{_number(t.points[k])} * term{i}" for i, t in enumerate(model.terms, 1)]
        total = f"{_number(model.slope)} * ({' + '.join(points) or 0})"
        scores.append(f"{_number(model.intercept[k])} + {total} AS {name}")
    labels = [_label(label) for label in model.classes]
    if len(names) == 1:
        most = _number(MOST_LOG_ODDS)
        logistic = f"1 / (1 + exp(CASE WHEN score1 < -{most} THEN {most} ELSE -score1 END))"
        prediction = _first([f"probability > {_number(model.cutoff)}"], labels[::-1])
        answers = [f"{prediction} AS prediction", "probability"]
        return [values, scores, [f"{logistic} AS probability"], answers]
    leads = [
        " AND ".join(f"{later} - {name} <= {_number(TIE)}" for later in names[k + 1 :])
        for k, name in enumerate(names)
    ]
    # Against the leading score no exponent is large, so none overflows.
    shares = [f"1 / ({' + '.join(f'exp({other} - {name})' for other in names)})" for name in names]
    answers = [f"{_first(leads, labels)} AS prediction", f"{_first(leads, shares)} AS probability"]
    return [values, scores, answers]


def _value(term: Term) -> str:
    if isinstance(term, LinearTerm):
        amount = _test(Interval(term.column))
        return f"CASE WHEN {amount} THEN {_name(term.column)} ELSE {_number(term.fill)} END"
    return f"CASE WHEN {_all(term.conditions)} THEN 1 ELSE 0 END"


def _first(tests: Sequence[str], values: Sequence[str]) -> str:
    """Choose the value of the first test that holds; the last value needs no test."""
    *tested, last = values
    whens = "".join(f"\n    WHEN {t} THEN {v}" for t, v in zip(tests, tested, strict=False))
    return f"CASE{whens}\n    ELSE {last}\n  END" if tested else last


def _all(conditions: Iterable[Condition]) -> str:
    return " AND ".join(map(_test, conditions))


def _test(condition: Condition) -> str:
    """Write a test. It may be NULL where it does not hold, so it must never be negated."""
    name, ways = _name(condition.column), []
    if isinstance(condition, Categories):
        if condition.levels:
            negation = "NOT " if condition.negated else ""
            ways.append(f"{name} {negation}IN {_texts(condition.levels)}")
        elif condition.negated:
            ways.append(f"{name} IS NOT NULL")
    else:
        assert isinstance(condition, Interval)
        if condition.low < condition.high:
            limits = [f"{name} {sign} {_number(x)}" for sign, x in condition.limits]
            ways.append(" AND ".join(limits) or f"{name} IS NOT NULL")
        ways += [f"{name} = {_number(code)}" for code in sorted(condition.codes)]
    if condition.missing:
        ways.append(f"{name} IS NULL")
    return f"({' OR '.join(ways)})" if len(ways) > 1 else "".join(ways) or "1 = 0"


def _reading(columns: Sequence[Column], conditions: list[Condition]) -> _Layers:
    """Read the raw cells as doubles and levels, and as NULL where they are blank."""
    cells, spelt = [], []
    for column in columns:
        name = _name(column)
        raw = f"data.{name}"  # Unless it is qualified, SQLite reads an unknown name as a string.
        text = f"TRIM(CAST({raw} AS TEXT), {_text(_PADDING)})"
        if column.kind == "number":
            blank = f"LOWER({text}) IN {_texts(NO_NUMBER | {'-nan'})}"
            cells.append(f"{_first([blank], ['NULL', f'CAST({raw} AS DOUBLE)'])} AS {name}")
            spelt.append(name)
        else:
            tested = [c for c in conditions if isinstance(c, Categories) and c.column == column]
            levels = sorted({level for condition in tested for level in condition.levels})
            is_text = f"SUBSTR(LOWER(typeof({raw})), 1, 4) IN ('text', 'varc', 'enum')"
            cells.append(f"{_first([is_text], [text, _untyped(raw, levels)])} AS {name}")
            spelt.append(f"{_respelt(name, levels)} AS {name}")
    return [cells, spelt] if any(column.kind == "category" for column in columns) else [cells]


def _untyped(raw: str, levels: list[str]) -> str:
    """Recover the level that the database holds as a number or a boolean."""
    meanings = {"nan": "", "-nan": ""}
    for level in levels:
        forms = list(_BOOLEANS.get(level.lower(), ()))
        if re.fullmatch(r"[+-]?[0-9]*\.?[0-9]+", level):
            forms += [spell(float(level)), repr(float(level))]
        meanings |= {form: level for form in forms if form.removesuffix(".0") not in levels}
    whens = " ".join(f"WHEN {_text(form)} THEN {_text(level)}" for form, level in meanings.items())
    return f"CASE CAST({raw} AS TEXT) {whens} ELSE CAST({raw} AS TEXT) END"


def _respelt(name: str, levels: list[str]) -> str:
    """Apply ``RESPELLINGS`` to the levels that are tested; SQLite has no regular expressions."""
    ways = {}
    for level in levels:
        if level in ("True", "False"):
            ways[f"LOWER({name}) = {_text(level.lower())}"] = _text(level)
        elif re.fullmatch("-?(0|[1-9][0-9]*)", level):
            ways[f"RTRIM({name}, '0') = '{level}.' AND {name} != '{level}.'"] = _text(level)
        elif re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", level):
            ways[f"{name} = '{level} 00:00:00'"] = _text(level)
    return _first(list(ways), [*ways.values(), f"NULLIF({name}, '')"])


def _number(value: float) -> str:
    """Write exactly this double. Without an exponent, DuckDB would read a DECIMAL."""
    text = spell(value)
    power = int(Decimal(text).normalize().as_tuple().exponent)
    # SQLite can misread by one step a decimal that is nearly midway between two doubles
    # (0.0998765), or that has a far exponent. Those are written as exact arithmetic.
    error = abs(Fraction(text) - Fraction(value)) / Fraction(math.ulp(value))
    if abs(power) <= 22 and error < 0.495:
        return text if "e" in text else f"{text}e0"
    if -22 <= power < 0 and abs(digits := int(Fraction(text) * 10**-power)) < 2**53:
        return f"({digits} / 1e{-power})"
    step = math.ulp(value)
    return f"({int(value / step)} * power(2e0, {math.frexp(step)[1] - 1}))"


def _label(label: Label) -> str:
    if isinstance(label, str):
        return _text(label)
    return _number(label) if isinstance(label, float) else str(label).upper()


def _name(column: Column) -> str:
    return '"' + column.name.replace('"', '""') + '"'


def _text(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _texts(texts: Iterable[str]) -> str:
    return f"({', '.join(map(_text, sorted(texts)))})"

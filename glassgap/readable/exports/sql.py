"""A model as one SELECT, built as a sqlglot tree and written in any of several dialects."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import assert_never

import sqlglot
from sqlglot import exp

from ..cells import Column, ModelError
from ..conditions import Categories, Condition, Interval
from ..model import Model
from ..wording import quoted
from .formulas import OUTPUTS, Apply, Case, Formula, Lookup, Ref, Step, formulas
from .spellings import readable_forms
from .sql_dialects import Database, find_database
from .sql_reading import Reader, double, first_of

_OPERATORS: dict[str, type[exp.Expr]] = {
    **{"+": exp.Add, "-": exp.Sub, "*": exp.Mul, "/": exp.Div, "concat": exp.DPipe},
    **{"<": exp.LT, "<=": exp.LTE, "=": exp.EQ, "!=": exp.NEQ, ">": exp.GT, ">=": exp.GTE},
    **{"and": exp.And, "or": exp.Or},
}

#: One SELECT: the names that it defines. Those of earlier layers are carried along as needed.
_Layer = dict[str, exp.Expr]


def write_sql(model: Model, dialect: str | None, ids: Sequence[str]) -> str:
    """See :func:`glassgap.readable.to_sql`."""
    database, ids = find_database(dialect), list(dict.fromkeys(ids))
    _check_names([column.name for column in model.columns], "columns")
    _check_names([*ids, *OUTPUTS], "ids and outputs")
    steps = formulas(model)
    readers = [Reader(model, column, j, database) for j, column in enumerate(model.columns, 1)]
    readings = [reader.layers(_raw(reader.column.name)) for reader in readers]
    carried = {f"id_{j}": _raw(name) for j, name in enumerate(ids, 1)}

    layers: list[_Layer] = [{} for _ in range(max(map(len, readings), default=1))]
    layers[0] |= carried
    for reader, reading in zip(readers, readings, strict=True):
        for layer, named in zip(layers, reading, strict=False):
            layer |= {reader.name(step): value for step, value in named.items()}

    # A cell keeps its column's name, so that the tests read like the printed model, unless that
    # name is taken by one of the query's own steps.
    taken = {name for layer in layers for name in layer} | {s.name for ss in steps for s in ss}
    names = {r.column.name: r.name("value") for r in readers}
    for name, own in names.items():
        if (
            name.lower() not in taken
            and name.isprintable()
            and name
            and database.dialect != "bigquery"
        ):
            names[name] = name
            layer = next(layer for layer in layers if own in layer)
            layer[name] = layer.pop(own)
    writer = _Writer(database, names)
    layers += [{step.name: writer.step(step) for step in layer} for layer in steps]
    layers[-1] = {name: exp.column(own) for name, own in zip(ids, carried, strict=True)} | layers[
        -1
    ]

    query = _chain(layers, database, quote={*ids, *(n for n in names if names[n] == n)})
    if not dialect:  # So that a user's own `WITH data AS (...)` can stand in front.
        query = exp.select("*").from_(query.subquery("answers", copy=False), copy=False)
    header = "".join(f"-- {line}.\n" for line in _header(model))
    return header + query.sql(database.dialect, pretty=True, copy=False, max_text_width=100)


def _check_names(names: Sequence[str], what: str) -> None:
    folded = [name.encode().lower() for name in names]
    if alike := [name for name in names if folded.count(name.encode().lower()) > 1]:
        raise ModelError(f"SQL ignores case, so it confuses the {what} {alike}; rename one.")
    if any("\0" in name for name in names):
        raise ModelError(f"SQL cannot spell the NUL character in one of the {what}.")


def _raw(name: str) -> exp.Expr:
    # Unless it is qualified, SQLite reads an unknown name as a string.
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=exp.to_identifier("data"))


def _header(model: Model) -> Iterator[str]:
    yield f"A readable model of {quoted(model.target)} from glassgap, which scores the table data"
    if numbers := [column for column in model.columns if column.kind == "number"]:
        yield "A number may be stored as text. The query fails on a cell that it cannot read"
        yield from (f"  {quoted(column.name)} {readable_forms(column)}" for column in numbers)


def _chain(layers: list[_Layer], database: Database, quote: set[str]) -> exp.Select:
    """Make each layer a named subquery, selecting only what later layers use."""
    selects: list[exp.Select] = []
    wanted = dict.fromkeys(layers[-1])
    for layer in reversed(layers):
        items: list[exp.Expr] = []
        for name in wanted:
            identifier = exp.Identifier(this=name, quoted=name in quote)
            defined = exp.Alias(this=layer.get(name), alias=identifier)
            items.append(defined if name in layer else exp.Column(this=identifier))
        if any(name in layer for name in wanted):
            selects.append(exp.Select(expressions=items))
            columns = (c for item in items for c in item.find_all(exp.Column, bfs=False))
            wanted = dict.fromkeys(column.name for column in columns if not column.table)

    query, *steps = selects
    fence = sqlglot.parse_one(f"SELECT 1 {database.fence}", read=database.dialect)
    source, named = "data", []
    for depth, select in enumerate(reversed(steps), 1):
        select.from_(source, copy=False)
        for clause in ("limit", "offset"):
            select.set(clause, fence.copy().args.get(clause))
        source = f"step{depth}"
        named.append(exp.CTE(this=select, alias=exp.TableAlias(this=exp.to_identifier(source))))
    query.set("with_", exp.With(expressions=named) if named else None)
    return query.from_(source, copy=False)


class _Writer:
    """Translates formulas. ``names`` maps each column to the name of its cell in the query."""

    def __init__(self, database: Database, names: dict[str, str]) -> None:
        self.database, self.names = database, names

    def step(self, step: Step) -> exp.Expr:
        value = self.value(step.formula)
        return double(value) if step.type == "double" or self._is_float(step) else value

    @staticmethod
    def _is_float(step: Step) -> bool:
        labels = step.formula.values if isinstance(step.formula, Lookup) else [step.formula]
        return step.type == "label" and isinstance(labels[0], float)

    def value(self, formula: Formula) -> exp.Expr:
        match formula:
            case Ref(name):
                return exp.column(name)
            case Apply("exp", (power,)):
                return exp.Exp(this=self.value(power))
            case Apply(operator, arguments):
                return _join(operator, [self._operand(part, operator) for part in arguments])
            case Case(branches, otherwise):
                pairs = ((self.value(test), self.value(value)) for test, value in branches)
                return first_of(pairs, self.value(otherwise))
            case Lookup(position, values):
                *listed, last = map(self.value, values)
                ifs = [exp.If(this=exp.convert(i), true=value) for i, value in enumerate(listed)]
                return exp.Case(this=self.value(position), ifs=ifs, default=last)
            case Column():
                name = self.names[formula.name]
                return exp.Column(this=exp.Identifier(this=name, quoted=name == formula.name))
            case Condition():
                return self._test(formula)
            case str():
                return self.database.text(formula)
            case float():
                return self.database.number(formula)
            case int() | None:
                return exp.convert(formula)
            case _:
                assert_never(formula)

    def _operand(self, formula: Formula, operator: str) -> exp.Expr:
        value = self.value(formula)
        if operator == "+" and isinstance(formula, Case) and isinstance(formula.otherwise, float):
            return double(value)  # PostgreSQL would add exact decimals, and break ties otherwise.
        return value

    def _test(self, condition: Condition) -> exp.Expr:
        """Write a test. It may be NULL where it does not hold, so it must never be negated."""
        cell = self.value(condition.column)
        ways: list[exp.Expr] = []
        present = exp.not_(cell.is_(exp.null()))
        if isinstance(condition, Categories):
            listed = cell.isin(*map(self.database.text, sorted(condition.levels)))
            if condition.levels:
                ways.append(exp.not_(listed) if condition.negated else listed)
            elif condition.negated:
                ways.append(present)
        else:
            assert isinstance(condition, Interval)
            number = self.database.number
            if condition.has_ordinary:
                limits = [_join(sign, [cell.copy(), number(x)]) for sign, x in condition.limits]
                ways.append(_join("and", limits or [present]))
            ways += [cell.eq(number(code)) for code in sorted(condition.codes)]
        if condition.missing:
            ways.append(cell.is_(exp.null()))
        return _join("or", ways or [exp.convert(1).eq(0)])


def _join(operator: str, parts: list[exp.Expr]) -> exp.Expr:
    """Chain operands from the left, bracketing each that is not plainly bound more tightly."""
    loose = exp.Connector if operator in ("and", "or") else exp.Binary
    if len(parts) > 1:
        parts = [exp.Paren(this=part) if isinstance(part, loose) else part for part in parts]
    return reduce(lambda left, right: _OPERATORS[operator](this=left, expression=right), parts)

"""Conditions as PMML predicates, and formulas as its derived fields."""

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never
from xml.etree.ElementTree import Element

from ..cells import Column
from ..conditions import Categories, Condition, Interval
from ..model import Model
from .formulas import Apply, Case, Formula, Lookup, Ref, Step
from .pmml_elements import call, constant, element, first_of
from .pmml_reading import is_text, reading
from .spellings import widened

_FUNCTIONS = {"<": "lessThan", "<=": "lessOrEqual", "=": "equal", "!=": "notEqual"}
_FUNCTIONS |= {">": "greaterThan", ">=": "greaterOrEqual"}

#: Alternatives, each of which is a list of comparisons that must all hold.
_Ways = list[list[tuple[str, str | float]]]


def _ways(condition: Condition) -> _Ways:
    """List how a cell that is not blank can meet a condition."""
    if isinstance(condition, Categories):
        levels = sorted(condition.levels)
        if condition.negated:
            return [[("!=", level) for level in levels]]
        return [[("=", level)] for level in levels]
    assert isinstance(condition, Interval)
    ways: _Ways = [[(sign, float(x)) for sign, x in condition.limits]] * condition.has_ordinary
    ways.extend([("=", float(code))] for code in sorted(condition.codes))
    return ways


class Fields:
    """The derived fields of one model, whose names differ from those of all its columns."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._taken = {model.target, *(column.name for column in model.columns)}
        self._cells = {
            column.name: self.name(f"value of {column.name}")
            if is_text(column) or widened(model, column)
            else column.name
            for column in model.columns
        }

    def name(self, wanted: str) -> str:
        return self.name(f"{wanted}_") if wanted in self._taken else wanted

    def derived(self, steps: Iterable[Step]) -> Iterator[Element]:
        for column in self.model.columns:
            if (name := self._cells[column.name]) != column.name:
                for own, kind, expression in reading(self.model, column, self.name):
                    yield self._field(own or name, kind, expression)
        for step in steps:
            yield self._field(self.name(step.name), step.type, self.expression(step.formula))

    @staticmethod
    def _field(name: str, kind: str, expression: Element) -> Element:
        optype = "categorical" if kind == "string" else "continuous"
        return element("DerivedField", expression, name=name, optype=optype, dataType=kind)

    def predicate(self, conditions: Sequence[Condition]) -> Element:
        """Write a conjunction. It may be unknown where it fails, so it must never be negated."""

        def join(operator: str, parts: list[Element], empty: Element) -> Element:
            if len(parts) < 2:
                return parts[0] if parts else empty
            return element("CompoundPredicate", *parts, booleanOperator=operator)

        def one(condition: Condition) -> Element:
            def simple(operator: str, **value: object) -> Element:
                field = self._cells[condition.column.name]
                return element("SimplePredicate", field=field, operator=operator, **value)

            ways = [
                join(
                    "and", [simple(_FUNCTIONS[s], value=x) for s, x in way], simple("isNotMissing")
                )
                for way in _ways(condition)
            ]
            return join("or", ways + [simple("isMissing")] * condition.missing, element("False"))

        return join("and", list(map(one, conditions)), element("True"))

    def expression(self, formula: Formula) -> Element:
        match formula:
            case Ref(name):
                return element("FieldRef", field=self.name(name))
            case Apply("+", (*first, last)):  # PMML's sum takes two arguments.
                rest = Apply("+", tuple(first)) if len(first) > 1 else first[0]
                return call("+", self.expression(rest), self.expression(last))
            case Apply(operator, arguments):
                return call(_FUNCTIONS.get(operator, operator), *map(self.expression, arguments))
            case Case(branches, otherwise):
                pairs = [
                    (self.expression(test), self.expression(value)) for test, value in branches
                ]
                return first_of(pairs, self.expression(otherwise))
            case Lookup(position, listed):
                *values, last = listed
                tests = (Apply("=", (position, i)) for i in range(len(values)))
                return self.expression(Case(tuple(zip(tests, values, strict=True)), last))
            case Column():
                return element("FieldRef", field=self._cells[formula.name])
            case Condition():
                return self._test(formula)
            case str() | int() | float() | None:
                return constant(formula)
            case _:
                assert_never(formula)

    def _test(self, condition: Condition) -> Element:
        def join(operator: str, parts: list[Element]) -> Element:
            if len(parts) < 2:
                return parts[0] if parts else constant(operator == "and")
            return call(operator, *parts)

        cell = self.expression(condition.column)
        ways = [
            join("and", [call(_FUNCTIONS[sign], cell, constant(x)) for sign, x in way])
            for way in _ways(condition)
        ]
        return call("if", call("isMissing", cell), constant(condition.missing), join("or", ways))

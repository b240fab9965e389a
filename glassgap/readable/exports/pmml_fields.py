"""Conditions as PMML predicates, and formulas as its derived fields."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never
from xml.etree.ElementTree import Element

from ..cells import Column
from ..conditions import Categories, Condition, Interval
from ..model import Model
from .formulas import Apply, Case, Formula, Lookup, Ref, Step
from .spellings import blank_words, level_spellings, widened

_FUNCTIONS = {"<": "lessThan", "<=": "lessOrEqual", "=": "equal", "!=": "notEqual"}
_FUNCTIONS |= {">": "greaterThan", ">=": "greaterOrEqual"}

#: Alternatives, each of which is a list of comparisons that must all hold.
_Ways = list[list[tuple[str, str | float]]]


def element(tag: str, *children: Element, **attributes: object) -> Element:
    made = Element(tag, {name: _spell(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def data_type(value: object) -> str:
    kinds = {bool: "boolean", int: "integer", float: "double"}
    return next((name for kind, name in kinds.items() if isinstance(value, kind)), "string")


def _spell(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _constant(value: object) -> Element:
    if value is None:
        return element("Constant", missing=True)
    made = element("Constant", dataType=data_type(value))
    made.text = _spell(value)
    return made


def _apply(function: str, *arguments: Element) -> Element:
    return element("Apply", *arguments, function=function)


def _first_of(branches: Sequence[tuple[Element, Element]], otherwise: Element) -> Element:
    for test, value in reversed(branches):
        otherwise = _apply("if", test, value, otherwise)
    return otherwise


def _ways(condition: Condition) -> _Ways:
    """List how a cell that is not blank can meet a condition."""
    if isinstance(condition, Categories):
        levels = sorted(condition.levels)
        if condition.negated:
            return [[("!=", level) for level in levels]]
        return [[("=", level)] for level in levels]
    assert isinstance(condition, Interval)
    ways: _Ways = [[(sign, float(x)) for sign, x in condition.limits]] * condition.has_ordinary
    return [*ways, *([("=", float(code))] for code in sorted(condition.codes))]


class Fields:
    """The derived fields of one model, whose names differ from those of all its columns."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._taken = {model.target, *(column.name for column in model.columns)}
        self._cells = {
            column.name: self.name(f"value of {column.name}")
            if column.kind == "category" or widened(model, column)
            else column.name
            for column in model.columns
        }

    def name(self, wanted: str) -> str:
        return self.name(f"{wanted}_") if wanted in self._taken else wanted

    def derived(self, steps: Iterable[Step]) -> Iterator[Element]:
        for column in self.model.columns:
            if (name := self._cells[column.name]) != column.name:
                kind = "string" if column.kind == "category" else "double"
                yield self._field(name, kind, self._reading(column))
        for step in steps:
            yield self._field(self.name(step.name), step.type, self.expression(step.formula))

    @staticmethod
    def _field(name: str, kind: str, expression: Element) -> Element:
        optype = "categorical" if kind == "string" else "continuous"
        return element("DerivedField", expression, name=name, optype=optype, dataType=kind)

    def _reading(self, column: Column) -> Element:
        def among(value: Element, texts: Iterable[object]) -> Element:
            return _apply("isIn", value, *map(_constant, texts))

        raw = element("FieldRef", field=column.name)
        branches = [(_apply("isMissing", raw), _constant(None))]
        if column.kind == "number":
            for wide, meant in widened(self.model, column).items():
                branches.append((_apply("equal", raw, _constant(wide)), _constant(meant)))
            return _first_of(branches, raw)
        text = _apply("trimBlanks", raw)
        word = _apply("lowercase", text)
        branches.append(
            (_apply("equal", _apply("stringLength", text), _constant(0)), _constant(None))
        )
        if blanks := list(filter(None, blank_words(column))):
            branches.append((among(word, blanks), _constant(None)))
        for level, spellings in level_spellings(self.model, column).items():
            for value, texts in ((word, spellings.any_case), (text, spellings.exact)):
                if texts:
                    branches.append((among(value, texts), _constant(level)))
        return _first_of(branches, text)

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
                return _apply("+", self.expression(rest), self.expression(last))
            case Apply(operator, arguments):
                return _apply(_FUNCTIONS.get(operator, operator), *map(self.expression, arguments))
            case Case(branches, otherwise):
                pairs = [
                    (self.expression(test), self.expression(value)) for test, value in branches
                ]
                return _first_of(pairs, self.expression(otherwise))
            case Lookup(position, (*values, last)):
                tests = (Apply("=", (position, i)) for i in range(len(values)))
                return self.expression(Case(tuple(zip(tests, values, strict=True)), last))
            case Column():
                return element("FieldRef", field=self._cells[formula.name])
            case Condition():
                return self._test(formula)
            case str() | int() | float() | None:
                return _constant(formula)
            case _:
                assert_never(formula)

    def _test(self, condition: Condition) -> Element:
        def join(operator: str, parts: list[Element]) -> Element:
            if len(parts) < 2:
                return parts[0] if parts else _constant(operator == "and")
            return _apply(operator, *parts)

        cell = self.expression(condition.column)
        ways = [
            join("and", [_apply(_FUNCTIONS[sign], cell, _constant(x)) for sign, x in way])
            for way in _ways(condition)
        ]
        return _apply(
            "if", _apply("isMissing", cell), _constant(condition.missing), join("or", ways)
        )

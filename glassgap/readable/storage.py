"""Models as JSON. Reading checks every field and runs nothing."""

from __future__ import annotations

import json
from math import inf, isfinite
from typing import Any

from .cells import Column, ModelError
from .conditions import Categories, Condition, Interval
from .model import Model
from .partition import Rule
from .rule_list import RuleList
from .scorecard import LinearTerm, RuleTerm, Scorecard, Term
from .tree import Leaf, Node, Split, Tree

FORMAT_VERSION = 1


def to_json(model: Model) -> str:
    """Write a model in the format that ``docs/models.md`` describes."""
    data: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "target": model.target,
        "classes": model.classes,
        "cutoff": model.cutoff,
        "columns": [dict(list(vars(column).items())[:4]) for column in model.columns],
    }
    if isinstance(model, Tree):
        data |= {"kind": "tree", "root": _plain(model.root)}
    elif isinstance(model, RuleList):
        data |= {"kind": "rule_list", "rules": _plain(model.rules), "default": model.default}
    elif isinstance(model, Scorecard):
        data |= {"kind": "scorecard", "terms": _plain(model.terms)}
        data |= {"intercept": model.intercept, "slope": model.slope}
    return json.dumps(data, indent=1, allow_nan=False)


def from_json(text: str | bytes) -> Model:
    """Read a model, or raise :class:`ModelError` with what is wrong."""
    try:
        data = _typed(json.loads(text), dict)
        if _typed(data["format_version"], int) != FORMAT_VERSION:
            raise ValueError(
                f"it has format version {data['format_version']!r} and this release reads "
                f"version {FORMAT_VERSION}; upgrade glassgap"
            )
        return _Reader(data).model()
    except KeyError as error:
        raise ModelError(f"Cannot read the model: it lacks {error}.") from None
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise ModelError(f"Cannot read the model: {error}.") from None


def _plain(part: Any) -> Any:
    if isinstance(part, Column):
        return part.name
    if isinstance(part, frozenset):
        return sorted(part)
    if isinstance(part, tuple):
        return [_plain(item) for item in part]
    if isinstance(part, Interval):
        empty = part.low >= part.high
        bounds = None if empty else [x if isfinite(x) else None for x in (part.low, part.high)]
        states = {"codes": sorted(part.codes), "missing": part.missing}
        return {"column": part.column.name, "interval": bounds, **states}
    if isinstance(part, Categories | Leaf | Split | Rule | RuleTerm | LinearTerm):
        return {name: _plain(value) for name, value in vars(part).items()}
    return part


def _typed(value: Any, *types: type) -> Any:
    if type(value) not in types:
        raise TypeError(f"{value!r:.60} should be {' or '.join(t.__name__ for t in types)}")
    if isinstance(value, str):
        value.encode()  # JSON can spell half of a surrogate pair, which nothing can print.
    return value


def _number(value: Any) -> float:
    if not isfinite(_typed(value, int, float)):
        raise ValueError(f"{value} should be finite")
    return float(value)


def _numbers(values: Any, length: int) -> tuple[float, ...]:
    if len(_typed(values, list)) != length:
        raise ValueError(f"{values!r:.60} should hold {length} numbers")
    return tuple(map(_number, values))


def _column(data: Any) -> Column:
    if data["kind"] not in ("number", "category"):
        raise ValueError(f"{data['kind']!r:.60} is not a kind of column")
    special = tuple((_number(code), _typed(name, str)) for code, name in data["special"])
    return Column(_typed(data["name"], str), data["kind"], _typed(data["blanks"], bool), special)


class _Reader:
    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.columns = {column.name: column for column in map(_column, data["columns"])}
        if len(self.columns) < len(data["columns"]):
            raise ValueError("its columns should be distinct")
        self.classes = tuple(
            _number(label) if type(label) is float else _typed(label, str, bool, int)
            for label in _typed(data["classes"], list)
        )
        if len(set(self.classes)) < max(len(self.classes), 2):
            raise ValueError("it should have two or more distinct classes")
        self.outputs = 1 if len(self.classes) == 2 else len(self.classes)

    def model(self) -> Model:
        data = self.data
        common: dict[str, Any] = {
            "classes": self.classes,
            "target": _typed(data["target"], str),
            "cutoff": _number(data["cutoff"]),
        }
        if not 0 <= common["cutoff"] <= 1:
            raise ValueError(f"its cut-off {common['cutoff']} should be a probability")
        if data["kind"] == "tree":
            tree = Tree(root=self.node(data["root"]), **common)
            _ = tree.cases  # Refuses a split whose other side is not one condition.
            return tree
        if data["kind"] == "rule_list":
            rules = tuple(
                Rule(self.conditions(rule), self.counts(rule["counts"]))
                for rule in _typed(data["rules"], list)
            )
            return RuleList(rules=rules, default=self.counts(data["default"]), **common)
        if data["kind"] == "scorecard":
            terms = tuple(map(self.term, _typed(data["terms"], list)))
            intercept = _numbers(data["intercept"], self.outputs)
            return Scorecard(
                terms=terms, intercept=intercept, slope=_number(data["slope"]), **common
            )
        raise ValueError(f"{data['kind']!r:.60} is not a kind of model")

    def counts(self, values: Any, empty: bool = False) -> tuple[float, ...]:
        counts = _numbers(values, len(self.classes))
        if min(counts) < 0 or sum(counts) == inf or not (empty or any(counts)):
            raise ValueError(f"{values} are not counts of rows")
        return counts

    def node(self, data: Any) -> Node:
        if "counts" in _typed(data, dict):
            return Leaf(self.counts(data["counts"]))
        return Split(
            self.condition(data["condition"]), self.node(data["yes"]), self.node(data["no"])
        )

    def term(self, data: Any) -> Term:
        points = _numbers(data["points"], self.outputs)
        if "conditions" in data:
            counts = self.counts(data["counts"], empty=True) if data["counts"] else ()
            return RuleTerm(self.conditions(data), points, counts)
        column = self.columns[data["column"]]
        if column.kind != "number":
            raise ValueError(f"the linear term on {column.name!r} needs a number column")
        return LinearTerm(column, _number(data["fill"]), points)

    def conditions(self, data: Any) -> tuple[Condition, ...]:
        if not _typed(data["conditions"], list):
            raise ValueError("a rule needs a condition")
        return tuple(map(self.condition, data["conditions"]))

    def condition(self, data: Any) -> Condition:
        column, missing = self.columns[data["column"]], _typed(data["missing"], bool)
        if column.kind == "category":
            levels = frozenset(_typed(level, str) for level in _typed(data["levels"], list))
            return Categories(column, missing, levels, _typed(data["negated"], bool))
        low, high = inf, -inf
        if data["interval"] is not None:
            first, last = _typed(data["interval"], list)
            low = -inf if first is None else _number(first)
            high = inf if last is None else _number(last)
        codes = frozenset(map(_number, _typed(data["codes"], list)))
        if not codes <= set(column.codes):
            raise ValueError(f"{column.name!r} does not declare the codes {sorted(codes)}")
        return Interval(column, missing, low, high, codes)

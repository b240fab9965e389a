"""Models to and from JSON. Reading checks every field and runs nothing."""

import json
import math
from dataclasses import MISSING, fields, is_dataclass
from math import inf
from typing import Any

import numpy as np
from pydantic import ValidationError

from . import documents as d
from .blocks import Bin, Block
from .cells import Column, ModelError
from .conditions import Categories, Condition, Interval
from .model import Model
from .partition import Rule
from .points_table import PointsTable
from .rule_list import RuleList
from .scorecard import LinearTerm, RuleTerm, Scorecard, Term
from .tree import Leaf, Node, Split, Tree

FORMAT_VERSION = 2
_SHAPES: dict[str, tuple[type[Model], type[d.ModelDocument]]] = {
    "tree": (Tree, d.TreeDocument),
    "rule_list": (RuleList, d.RuleListDocument),
    "scorecard": (Scorecard, d.ScorecardDocument),
    "points_table": (PointsTable, d.PointsTableDocument),
}
#: Fields that are written even at their defaults, as a reader of the JSON would miss them.
_ALWAYS = frozenset({"target", "cutoff", "slope", "mean"})


def kind_of(model: Model) -> str:
    """Name a model's shape. A subclass is refused, since it may answer in a way of its own."""
    for kind, (shape, _) in _SHAPES.items():
        if type(model) is shape:
            return kind
    raise ModelError(
        f"A {type(model).__name__} cannot be saved or exported; a {', '.join(_SHAPES)} can."
    )


def to_json(model: Model) -> str:
    """Write a model in the format that ``docs/models.md`` describes.

    Parameters
    ----------
    model : Model

    Examples
    --------
    >>> tree = Tree(root=Leaf((9.0, 1.0), rows=10), classes=("good", "bad"))
    >>> from_json(to_json(tree)) == tree
    True
    """
    head = {"format_version": FORMAT_VERSION, "kind": kind_of(model)}
    columns = [_fields(column, always={"kind"}) for column in model.columns]
    data = {**head, "columns": columns, **_fields(model)}
    if "reference" in data:
        data["reference"] = data.pop("reference")  # Last, since nobody edits it.
    return json.dumps(data, indent=1, allow_nan=False)


def from_json(text: str | bytes) -> Model:
    """Read a model of any format version so far.

    Parameters
    ----------
    text : str or bytes

    Raises
    ------
    ModelError
        If a field is wrong, or the fields contradict each other; it says which and why.
    """
    try:
        data = json.loads(text)
        if not isinstance(data, dict) or "format_version" not in data:
            raise ValueError("it lacks 'format_version'")
        if data["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"it has format version {data['format_version']!r:.60} and this release reads "
                f"versions 1 to {FORMAT_VERSION}; upgrade glassgap"
            )
        if data.get("kind") not in list(_SHAPES):
            raise ValueError(f"{data.get('kind')!r:.60} is not a kind of model")
        shape, document = _SHAPES[data["kind"]]
        return _Reader(document.model_validate_json(json.dumps(data))).model(shape)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(str(step) for step in problem["loc"] if not str(step).startswith("<"))
        cause = f"{place}: {problem['msg']}" if place else problem["msg"]
        raise ModelError(f"Cannot read the model: {cause}.") from None
    except (ValueError, RecursionError) as error:
        raise ModelError(f"Cannot read the model: {str(error).rstrip('.')}.") from None


def _fields(part: Any, always: frozenset[str] | set[str] = _ALWAYS) -> dict[str, Any]:
    """List a dataclass's fields, but for those at their defaults."""
    values = ((field, getattr(part, field.name)) for field in fields(part))
    return {
        field.name: _plain(value)
        for field, value in values
        if field.name in always or field.default is MISSING or value != field.default
    }


def _plain(part: Any) -> Any:
    if isinstance(part, Column):
        return part.name
    if isinstance(part, frozenset):
        return sorted(part)
    if isinstance(part, tuple):
        return [_plain(item) for item in part]
    if isinstance(part, Interval):
        bounds = [x if abs(x) < inf else None for x in (part.low, part.high)]
        states = {key: value for key, value in _fields(part).items() if key in ("codes", "missing")}
        return {
            "column": part.column.name,
            "interval": bounds if part.has_ordinary else None,
        } | states
    if isinstance(part, Categories):
        return _fields(part, always={"levels"})
    if isinstance(part, np.generic):
        return part.item()
    return _fields(part) if is_dataclass(part) else part


class _Reader:
    """Builds a model from a valid document, checking what its fields say of each other."""

    def __init__(self, document: d.ModelDocument) -> None:
        self.document = document
        self.columns = {column.name: column for column in document.columns}
        self.n_classes = len(document.classes)
        if len(self.columns) < len(document.columns):
            raise ValueError("its columns should be distinct")
        if len(set(document.classes)) < self.n_classes:
            raise ValueError("its classes should be distinct")

    def model(self, shape: type[Model]) -> Model:
        document = self.document
        parts = {field.name: getattr(document, field.name) for field in fields(shape)}
        if isinstance(document, d.AdditiveDocument):
            self.points(document.intercept)
        if isinstance(document, d.TreeDocument):
            parts["root"] = self.node(document.root)
        if isinstance(document, d.RuleListDocument):
            parts["rules"] = tuple(map(self.rule, document.rules))
            _, parts["default_rows"] = self.counts(document.default, document.default_rows)
        if isinstance(document, d.ScorecardDocument):
            parts["terms"] = tuple(self.term(term, document) for term in document.terms)
        if isinstance(document, d.PointsTableDocument):
            parts["blocks"] = self.blocks(document)
            self.check_scale(document)
        return shape(**parts)

    def counts(
        self, counts: tuple[float, ...], rows: int, optional: bool = False
    ) -> tuple[tuple[float, ...], int]:
        if len(counts) != self.n_classes and (counts or not optional):
            raise ValueError(f"the counts {list(counts)} should be {self.n_classes}, one a class")
        if not (optional or any(counts)):
            raise ValueError(f"the counts {list(counts)} give no rate")
        if self.document.format_version == 1 and not any(count % 1 for count in counts):
            rows = int(sum(counts))
        return counts, rows

    def points(self, points: tuple[Any, ...]) -> tuple[Any, ...]:
        outputs = 1 if self.n_classes == 2 else self.n_classes
        if len(points) != outputs:
            raise ValueError(f"{list(points)} should hold {outputs} for {self.n_classes} classes")
        return points

    def node(self, node: d.LeafDocument | d.SplitDocument) -> Node:
        if isinstance(node, d.LeafDocument):
            return Leaf(*self.counts(node.counts, node.rows))
        condition = self.condition(node.condition)
        _ = ~condition  # Refuses a split whose other side is not one condition.
        return Split(condition, self.node(node.yes), self.node(node.no))

    def rule(self, rule: d.RuleDocument) -> Rule:
        conditions = tuple(map(self.condition, rule.conditions))
        return Rule(conditions, *self.counts(rule.counts, rule.rows))

    def term(
        self, term: d.RuleTermDocument | d.LinearTermDocument, card: d.ScorecardDocument
    ) -> Term:
        points = self.points(term.points)
        if isinstance(term, d.LinearTermDocument):
            return LinearTerm(self.column(term.column, "number"), term.fill, points, term.mean)
        mean = term.mean
        if mean is None:
            # Format 1 holds each rule's rows but not the table's. Taking the widest rule to cover
            # half of it keeps the rules in proportion, and every push on its right side of zero.
            widest = max(sum(t.counts) for t in card.terms if isinstance(t, d.RuleTermDocument))
            mean = sum(term.counts) / widest / 2 if widest and term.counts else 0.5
        counts = self.counts(term.counts, term.rows, optional=True)
        return RuleTerm(tuple(map(self.condition, term.conditions)), points, *counts, mean)

    def blocks(self, table: d.PointsTableDocument) -> tuple[Block, ...]:
        names = [block.column for block in table.blocks]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"{repeated[0]!r} should have one block only")
        return tuple(
            Block(self.column(block.column), tuple(map(self.bin, block.bins)))
            for block in table.blocks
        )

    def bin(self, b: d.BinDocument) -> Bin:
        counts = self.counts(b.counts, b.rows, optional=True)
        return Bin(self.condition(b.condition), self.points(b.points), *counts)

    def check_scale(self, table: d.PointsTableDocument) -> None:
        if table.base and self.n_classes > 2:
            raise ValueError("base points need two classes")
        if (scale := table.scale) and not (
            self.n_classes == 2
            and min(scale.odds, scale.doubling) > 0
            and math.isclose(table.slope, scale.slope, rel_tol=1e-6)
            and math.isclose(table.intercept[0], scale.intercept, rel_tol=1e-6, abs_tol=1e-6)
        ):
            raise ValueError("its scale contradicts its intercept and slope; remove the scale")

    def column(self, name: str, kind: str | None = None) -> Column:
        if name not in self.columns:
            raise ValueError(f"{name!r:.60} is not among its columns")
        if kind not in (None, self.columns[name].kind):
            raise ValueError(f"{name!r} is used as a {kind}, but is a {self.columns[name].kind}")
        return self.columns[name]

    def condition(self, test: d.IntervalDocument | d.CategoriesDocument) -> Condition:
        if isinstance(test, d.CategoriesDocument):
            column = self.column(test.column, "category")
            return Categories(column, test.missing, frozenset(test.levels), test.negated)
        column = self.column(test.column, "number")
        if unknown := set(test.codes) - set(column.codes):
            raise ValueError(f"{column.name!r} does not declare the codes {sorted(unknown)}")
        low, high = test.interval or (inf, -inf)
        low, high = -inf if low is None else low, inf if high is None else high
        return Interval(column, test.missing, low, high, frozenset(test.codes))

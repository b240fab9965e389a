"""A model's answers as named formulas: the one form that every export translates.

The formulas start from cells that are already read, since reading differs most between targets.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..additive import TIE, Additive
from ..cells import Column, Floats, ModelError
from ..conditions import Condition, Interval
from ..logit import MOST_LOG_ODDS
from ..model import Model
from ..partition import Partition, Rule
from ..points_table import PointsTable
from ..reasons import AVERAGE_ROW, MAX_REASONS, SEPARATOR, Factor
from ..scorecard import LinearTerm, Scorecard, Term
from ..storage import kind_of

OUTPUTS = ("prediction", "probability", "reason", "points")
#: The push of a variable that is no reason. Infinity has no literal in SQL or PMML.
NO_PUSH = -1e18


@dataclass(frozen=True)
class Ref:
    """The value of an earlier step."""

    name: str


@dataclass(frozen=True)
class Apply:
    """``+``, ``and``, ``or`` and ``concat`` take any number of arguments, and ``exp`` one."""

    operator: Literal["+", "-", "*", "/", "exp", "<", "<=", "=", ">", ">=", "and", "or", "concat"]
    arguments: tuple[Formula, ...]


@dataclass(frozen=True)
class Case:
    """The value of the first test that holds."""

    branches: tuple[tuple[Formula, Formula], ...]
    otherwise: Formula


@dataclass(frozen=True)
class Lookup:
    """One of ``values``, by a position from 0."""

    position: Ref
    values: tuple[Formula, ...]


#: A ``Column`` stands for its cell, and a ``Condition`` for whether the cell meets it.
Formula = Ref | Apply | Case | Lookup | Column | Condition | str | bool | int | float | None


class Step(NamedTuple):
    name: str
    formula: Formula
    type: Literal["double", "integer", "string", "label"]


#: Steps in layers; each refers only to earlier layers, and the last holds the ``OUTPUTS``.
Layers = list[list[Step]]


def formulas(model: Model) -> Layers:
    """Spell out how a model answers.

    Raises
    ------
    ModelError
        If the model is of a shape that has no formulas.
    """
    kind = kind_of(model)
    if isinstance(model, Partition):
        return _partition(model)
    if isinstance(model, PointsTable):
        return _additive(model, [_table_total(model, k) for k in range(len(model.intercept))])
    if isinstance(model, Scorecard):
        terms = [[_term(term, k) for term in model.terms] for k in range(len(model.intercept))]
        return _additive(model, [apply("+", *parts) if parts else 0.0 for parts in terms])
    raise ModelError(f"A {kind} has no exports.")


def apply(operator: str, *arguments: Formula) -> Formula:
    if len(arguments) == 1 and operator != "exp":
        return arguments[0]
    return Apply(operator, arguments)  # type: ignore[arg-type]


def case(tests: Iterable[Formula], values: Sequence[Formula]) -> Formula:
    """Choose the value of the first test that holds; the last value needs no test."""
    *tested, last = values
    return Case(tuple(zip(tests, tested, strict=False)), last) if tested else last


def lookup(position: str, values: Iterable[Formula]) -> Formula:
    first, *others = values = tuple(values)
    return first if all(value == first for value in others) else Lookup(Ref(position), values)


def references(formula: Formula) -> set[str | Column]:
    """Find the steps and the columns that a formula uses."""
    parts: Iterable[Formula] = ()
    if isinstance(formula, Ref):
        return {formula.name}
    if isinstance(formula, Column | Condition):
        return {formula if isinstance(formula, Column) else formula.column}
    if isinstance(formula, Apply):
        parts = formula.arguments
    elif isinstance(formula, Case):
        parts = [formula.otherwise, *(part for branch in formula.branches for part in branch)]
    elif isinstance(formula, Lookup):
        parts = [formula.position, *formula.values]
    return set().union(*map(references, parts))


def _partition(model: Partition) -> Layers:
    def reason(rule: Rule) -> Formula:
        if not rule.unseen_blanks:
            return rule.reason()
        blanks = [c.blank for c in rule.conditions if c.takes_unseen_blank]
        return case([apply("or", *blanks)], [rule.reason(every_blank=True), rule.reason()])

    tests = [apply("and", *rule.conditions) for rule in model.cases[:-1]]
    answers = [model.answer(rule.counts) for rule in model.cases]
    rates = [float(rates[shown]) for rates, (_, shown) in zip(model.rates, answers, strict=True)]
    return [
        [Step("rule", case(tests, range(len(model.cases))), "integer")],
        [
            Step("prediction", lookup("rule", (model.classes[k] for k, _ in answers)), "label"),
            Step("probability", lookup("rule", rates), "double"),
            Step("reason", lookup("rule", map(reason, model.cases)), "string"),
            Step("points", None, "double"),
        ],
    ]


def _table_total(table: PointsTable, k: int) -> Formula:
    blocks = [
        case([b.condition for b in block.bins], [int(b.points[k]) for b in block.bins])
        for block in table.blocks
    ]
    return apply("+", table.base, *blocks) if table.base or not blocks else apply("+", *blocks)


def _term(term: Term, k: int) -> Formula:
    if isinstance(term, LinearTerm):
        value = case([Interval(term.column)], [term.column, float(term.fill)])
        return apply("*", float(term.points[k]), value)
    return case([apply("and", *term.conditions)], [float(term.points[k]), 0.0])


def _additive(model: Additive, sums: list[Formula]) -> Layers:
    kind: Literal["integer", "double"] = "integer" if isinstance(model, PointsTable) else "double"
    suffixes = [""] if len(sums) == 1 else [f"_{k}" for k in range(1, len(sums) + 1)]
    totals = [Step(f"total{end}", total, kind) for end, total in zip(suffixes, sums, strict=True)]
    scores = [
        Step(
            f"score{end}", apply("+", float(base), apply("*", float(model.slope), total)), "double"
        )
        for end, base, total in zip(suffixes, model.intercept, _refs(totals), strict=True)
    ]
    if len(sums) == 1:
        risk = apply("/", 1.0, apply("+", 1.0, _exp(apply("-", 0.0, Ref("score")))))
        flagged = case([apply(">", Ref("risk"), float(model.cutoff))], [1, 0])
        choice = [[Step("risk", risk, "double")], [Step("chosen", flagged, "integer")]]
    else:
        choice = _softmax(_refs(scores))
    reasons, reason = _reasons(model.factors)
    answers = [
        Step("prediction", lookup("chosen", model.classes), "label"),
        Step("probability", Ref("risk"), "double"),
        Step("reason", reason, "string"),
        Step("points", lookup("chosen", _refs(totals)), kind),
    ]
    return [totals, scores, *choice, *filter(None, reasons), answers]


def _softmax(scores: list[Ref]) -> Layers:
    leads = [
        apply("and", *(apply("<=", apply("-", later, score), TIE) for later in scores[k + 1 :]))
        for k, score in enumerate(scores[:-1])
    ]
    odds = [_exp(apply("-", score, Ref("best"))) for score in scores]
    return [
        [Step("chosen", case(leads, range(len(scores))), "integer")],
        [Step("best", lookup("chosen", scores), "double")],
        [Step("risk", apply("/", 1.0, apply("+", *odds)), "double")],
    ]


def _exp(power: Formula) -> Formula:
    """Keep the power within bounds, as overflow and underflow are both errors in PostgreSQL."""
    most = float(MOST_LOG_ODDS)
    tests = [apply(">", power, most), apply("<", power, -most)]
    return apply("exp", case(tests, [most, -most, power]))


def _reasons(factors: Sequence[Factor]) -> tuple[Layers, Formula]:
    """Rank the variables as ``rank_reasons`` does, and join the first few."""
    if not factors:
        return [], AVERAGE_ROW
    states, sums, pushes, texts = [], [], [], []
    for j, factor in enumerate(factors, 1):
        state, classes = f"state_{j}", range(factor.pushes.shape[1])
        states.append(Step(state, case(factor.states, range(len(factor.states))), "integer"))
        words = lookup("chosen", (lookup(state, factor.texts(k)) for k in classes))
        texts.append(Step(f"text_{j}", words, "string"))
        if factor.slope or factor.joints:
            sums.append(Step(f"sum_{j}", _varying_push(factor, state), "double"))
            eligible = apply(">", Ref(f"sum_{j}"), lookup("chosen", factor.floor.tolist()))
            push = case([eligible], [Ref(f"sum_{j}"), NO_PUSH])
        else:
            push = _by_class_and_state(factor.pushes_or(NO_PUSH), state)
        pushes.append(Step(f"push_{j}", push, "double"))

    ranks = []
    for j, push in enumerate(_refs(pushes)):
        ahead = [
            case([apply(">=" if i < j else ">", other, push)], [1, 0])
            for i, other in enumerate(_refs(pushes))
            if i != j
        ]
        ranks.append(Step(f"rank_{j + 1}", apply("+", *ahead) if ahead else 0, "integer"))

    def slot(place: int) -> Step:
        tests = [apply("=", rank, place) for rank in _refs(ranks)]
        return Step(f"reason_{place + 1}", case(tests, _refs(texts)), "string")

    def above(least: float) -> Formula:
        return apply("+", *(case([apply(">", push, least)], [1, 0]) for push in _refs(pushes)))

    slots = [slot(place) for place in range(min(MAX_REASONS, len(factors)))]
    counts = [Step("pushing", above(0.0), "integer"), Step("eligible", above(NO_PUSH), "integer")]
    tests: list[Formula] = []
    joined: list[Formula] = []
    for count in range(len(slots), 0, -1):
        tests.append(apply(">=", Ref("pushing" if count > 1 else "eligible"), count))
        parts = [part for ref in _refs(slots[:count]) for part in (SEPARATOR, ref)]
        joined.append(apply("concat", *parts[1:]))
    layers = [states, sums, [*pushes, *texts], [*ranks, *counts], slots]
    return layers, case(tests, [*joined, AVERAGE_ROW])


def _varying_push(factor: Factor, state: str) -> Formula:
    parts = [_by_class_and_state(factor.pushes, state)]
    if factor.slope:
        excess = apply("-", factor.column, float(factor.slope.mean))
        per_unit = lookup("chosen", factor.slope.per_unit.tolist())
        parts.append(case([Interval(factor.column)], [apply("*", per_unit, excess), 0.0]))
    for joint in factor.joints:
        push = lookup("chosen", joint.push.tolist())
        parts.append(case([apply("and", *joint.conditions)], [push, 0.0]))
    return apply("+", *parts)


def _by_class_and_state(values: Floats, state: str) -> Formula:
    return lookup("chosen", (lookup(state, column) for column in values.T.tolist()))


def _refs(steps: Iterable[Step]) -> list[Ref]:
    return [Ref(step.name) for step in steps]

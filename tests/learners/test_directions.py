"""Stated directions, against brute force over every row of a small grid."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from glassgap import LookaheadTreeClassifier, PointsTableClassifier, ScorecardClassifier
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.additive.logistic import LogisticClassifier
from glassgap.learners.additive.rulefit import RuleFitClassifier
from glassgap.learners.calibration import calibrate
from glassgap.learners.cart import CartClassifier
from glassgap.learners.monotone import broken_directions
from glassgap.learners.ripper import RipperClassifier
from glassgap.readable import (
    Categories,
    Cells,
    Column,
    Interval,
    LinearTerm,
    Rule,
    RuleList,
    RuleTerm,
    Scorecard,
)
from tests.learners.every import READABLE, each

GRADES = ("low", "fair", "good", "top")  # Not the alphabet's order.
A = Column("a", direction="up", special=((-9.0, "no record"),))
B = Column("b")
GRADE = Column("grade", "category", order=GRADES, direction="down")
AMOUNTS = [-500, *np.arange(-1, 7, 0.25), 500]
AXES = [*AMOUNTS, -9, np.nan], [*range(-1, 5), np.nan], [*GRADES, "new", None]
GRID = Cells.from_frame(pd.DataFrame(product(*AXES), columns=["a", "b", "grade"]), (A, B, GRADE))


def brute_force(model):
    risks = model.probabilities(GRID)[:, 1].reshape([len(axis) for axis in AXES])
    falls = np.diff(risks[: len(AMOUNTS)], axis=0).min() < -1e-12
    rises = np.diff(risks[:, :, : len(GRADES)], axis=2).max() > 1e-12
    return {name for name, broken in (("a", falls), ("grade", rises)) if broken}


def unruly(seed, rows=300):
    """Rows whose risk mostly follows the directions, with bumps and interactions that do not."""
    random = np.random.default_rng(seed)
    a, b, grade = random.integers([[6], [4], [4]], size=(3, rows))
    bumps = random.standard_normal((6, 4))[a, b] + random.standard_normal((4, 4))[grade, b]
    labels = (random.random(rows) < expit(0.4 * (a - grade) - 0.4 + 1.5 * bumps)).astype(np.intp)
    frame = pd.DataFrame({"a": a.astype(float), "b": b, "grade": np.array(GRADES)[grade]})
    frame.loc[random.random(rows) < 0.1 * (seed % 2), ["a", "grade"]] = np.nan
    frame.loc[random.random(rows) < 0.05, "a"] = -9
    return TrainingSet.of(Cells.from_frame(frame, (A, B, GRADE)), labels, (0, 1))


DIRECTED = [
    *(learner for learner in READABLE if "direction" in learner.honours),
    LookaheadTreeClassifier(max_size=12, goal="ranking"),
    ScorecardClassifier(penalty=0.1, max_size=10),
    LogisticClassifier(max_size=None),
]


@each(DIRECTED)
def test_a_direction_holds_for_every_row_also_after_calibration(learner):
    used = set()
    for seed in range(4):
        train, other = unruly(seed), unruly(seed + 100, rows=80)
        model = learner.learn(train)
        assert not brute_force(model)
        assert not brute_force(calibrate(model, other.cells, other.labels, other.weights))
        assert not brute_force(calibrate(model, train.cells, 1 - train.labels, train.weights))
        used |= {column.name for column in model.columns}
    assert used >= {"a", "grade"}


@each([CartClassifier(), LookaheadTreeClassifier(), ScorecardClassifier(), LogisticClassifier()])
def test_a_direction_holds_at_every_size(learner):
    assert not any(map(brute_force, learner.learn_sizes(unruly(5), range(1, 11))))


@each([CartClassifier(), LookaheadTreeClassifier(), ScorecardClassifier(), LogisticClassifier()])
def test_a_direction_that_the_data_follow_costs_nothing(learner):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"x": random.integers(10, size=300), "noise": random.random(300)})
    for direction, y in (("up", X["x"] > 5), ("down", X["x"] <= 5)):
        assert learner.fit(X, y, columns={"x": {"direction": direction}}).score(X, y) == 1


def random_rule(random):
    low, high = np.sort(random.choice([-np.inf, 0, 2, 4, np.inf], 2, replace=False))
    tests = [
        Interval(A, bool(random.integers(2)), low, random.choice([high, np.inf])),
        Interval(
            B, bool(random.integers(2)), *[(-np.inf, 1), (1, np.inf), (2, 3)][random.integers(3)]
        ),
        Categories(GRADE, levels=frozenset(GRADES[random.integers(2) : random.integers(2, 4)])),
    ]
    return tuple(tests[i] for i in random.choice(3, random.integers(1, 3), replace=False))


def random_model(shape, random):
    rules = [random_rule(random) for _ in range(3)]
    if shape == "rule list":
        counts = [(1.0, float(n)) for n in np.sort(random.integers(1, 9, 4))[::-1]]
        return RuleList(
            rules=tuple(map(Rule, rules, counts, strict=False)), default=counts[-1], classes=(0, 1)
        )
    terms = [RuleTerm(rule, (float(random.integers(-1, 4)),)) for rule in rules]
    terms += [LinearTerm(A, 2, (random.choice([-0.001, 0.001]),))] * random.integers(2)
    return Scorecard(terms=tuple(terms), intercept=(0.0,), classes=(0, 1))


@pytest.mark.parametrize("shape", ["rule list", "scorecard"])
def test_the_check_agrees_with_brute_force(shape):
    random, verdicts = np.random.default_rng(0), set()
    for model in (random_model(shape, random) for _ in range(80)):
        assert {column.name for column in broken_directions(model)} == brute_force(model)
        verdicts.add(frozenset(brute_force(model)))
    assert len(verdicts) == 4


def test_the_check_of_trees_agrees_with_brute_force():
    verdicts = set()
    for seed in range(30):
        train, other = unruly(seed // 6), unruly(seed + 100)
        tree = CartClassifier(max_size=3 + seed % 6).learn(train).counted(other.cells, other.labels)
        assert {column.name for column in broken_directions(tree)} == brute_force(tree)
        verdicts.add(frozenset(brute_force(tree)))
    assert len(verdicts) >= 3


def test_the_check_sees_a_points_table_that_runs_backwards():
    table = PointsTableClassifier().learn(unruly(0))
    backwards = replace(table, slope=-table.slope)
    assert {c.name for c in broken_directions(backwards)} == brute_force(backwards) != set()


def test_a_learner_that_breaks_its_guarantee_is_stopped():
    class Boastful(RuleFitClassifier):
        honours = frozenset({"direction"})

    with pytest.raises(RuntimeError, match="broke the stated direction"):
        Boastful().learn(replace(unruly(0), labels=1 - unruly(0).labels))


def test_the_reason_to_skip_names_the_columns():
    assert "'a', 'grade'" in RipperClassifier().exclusion_reason((A, B, GRADE), 2)
    assert RipperClassifier().exclusion_reason((B, replace(A, direction="free")), 2) == ""

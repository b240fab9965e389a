"""Generated models with rows that probe them, and helpers that run a model's exports."""

import math
import sqlite3
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import pairwise

import duckdb
import numpy as np
import pandas as pd
from hypothesis import strategies as st

from glassgap.readable import (
    Bin,
    Block,
    Categories,
    Column,
    Interval,
    Leaf,
    LinearTerm,
    PointsTable,
    Rule,
    RuleList,
    RuleTerm,
    Scorecard,
    Split,
    Tree,
)
from glassgap.readable.conditions import merge
from glassgap.readable.schema import Schema

KINDS = ("tree", "rule_list", "scorecard", "points_table")
OUTPUTS = ["prediction", "probability", "reason", "points"]
NAMES = [
    *("debt ratio", "a,b", "MDVP:Jitter(%)", "größe 年", 'say "hi"', "it's", "back\\", "{x} %s ?"),
    *("two\nlines", '"""\r', '"; DROP TABLE data; --', "select", "data", "prediction", "rule"),
    *("total", "raw_1", "<b>&amp;"),
]
LEVELS = [
    *("red", "Red", "None", "NA", "3", "30", "True", "2024-02-29", "it's", 'a "b"', "x\ny", "é\\"),
    *("'); DROP TABLE data; --", "Łódź"),
]
CLASSES = [
    *(("good", "bad"), (0, 1), (2, 1), (False, True), (0.5, 1.5), ("<=50K'", '>50K."\n')),
    *(("a", "b's", "c"), (3, 1, 2, -7)),
]
CODES = [(), ((-9.0, ""),), ((-9.0, "no 'record'\n"), (0.0, "none"))]
SCHEMAS = {
    "number": [None, Schema(), Schema(".", "$"), Schema(",", missing=("-5",))],
    "category": [None, Schema(), Schema(missing=("unseen",))],
}

# SQLite 3.40 misreads the last three when they are written as plain decimals.
EDGES = [0.0, -9.0, 0.1, 0.0129, 1e-5, 5.0, 1e9, 1.234]
EDGES += [0.0998765, 602.638651011636, 4.938599201169281e-296]
thresholds = st.sampled_from(EDGES) | st.floats(-1e18, 1e18)
points = st.sampled_from([0.0, 0.1, 0.2, 0.3, 1.0, -1.0, -2.5, 800.0])
points |= st.floats(-9, 9).map(lambda x: round(x, 12))


@st.composite
def columns(draw, most=3):
    found = []
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=most, unique=True)):
        kind = draw(st.sampled_from(["number", "category"]))
        special = draw(st.sampled_from(CODES)) if kind == "number" else ()
        column = Column(name, kind, draw(st.booleans()), special)
        schema = draw(st.sampled_from(SCHEMAS[kind]))
        levels = tuple(sorted(LEVELS)) if schema and kind == "category" else ()
        label, reason = (draw(st.sampled_from(["", "", 'R1 "late" it\'s <\n'])) for _ in range(2))
        found.append(replace(column, schema=schema, levels=levels, label=label, reason=reason))
    return found


@st.composite
def conditions(draw, column, two_sided=True):
    missing = draw(st.booleans())
    if column.kind == "category":
        levels = draw(st.frozensets(st.sampled_from(LEVELS), max_size=4))
        return Categories(column, missing, levels, draw(st.booleans()))
    low, high = sorted([draw(thresholds), draw(thresholds)])
    shapes = [(-math.inf, high), (low, math.inf), (-math.inf, math.inf), (math.inf, -math.inf)]
    bounds = draw(st.sampled_from([(low, high)] * two_sided + shapes))
    codes = frozenset(code for code in column.codes if draw(st.booleans()))
    return Interval(column, missing, *bounds, codes)


@st.composite
def bin_conditions(draw, column):
    if column.kind == "category":
        named = draw(st.lists(st.sampled_from(LEVELS), max_size=4, unique=True))
        groups = [frozenset(group) for group in (named[:1], named[1:]) if group]
        tests = [Categories(column, levels=group) for group in groups]
        tests.append(Categories(column, levels=frozenset(named), negated=True))
    else:
        edges = [-math.inf, *sorted(set(draw(st.lists(thresholds, max_size=3)))), math.inf]
        tests = [Interval(column, False, low, high) for low, high in pairwise(edges)]
        if column.codes:
            tests.append(Interval(column, False, math.inf, -math.inf, frozenset(column.codes)))
    if (blank := draw(st.integers(0, len(tests)))) == len(tests):
        return [*tests, tests[0].blank]
    return [replace(test, missing=i == blank) for i, test in enumerate(tests)]


@st.composite
def models(draw, kinds=KINDS):
    kind = draw(st.sampled_from(kinds))
    pool = draw(columns(6 if kind in ("scorecard", "points_table") else 3))
    classes = draw(st.sampled_from(CLASSES))
    cutoff = draw(st.sampled_from([0.5, 0.25, 0.3, 0.9]))
    common = {"classes": classes, "target": draw(st.sampled_from(NAMES)), "cutoff": cutoff}
    size = draw(st.sampled_from([3, 1, 2, 6, 0]))

    def counts():
        return tuple(map(float, draw(st.tuples(*[st.integers(0, 4)] * len(classes)).filter(any))))

    def test(two_sided=True):
        return draw(conditions(draw(st.sampled_from(pool)), two_sided))

    def rule():
        return merge([test() for _ in range(draw(st.integers(1, 2)))])

    def node(splits):
        if not splits:
            return Leaf(counts(), 7)
        left = draw(st.integers(0, splits - 1))
        return Split(test(two_sided=False), node(left), node(splits - 1 - left))

    def scores(each=points):
        return tuple(draw(each) for _ in range(1 if len(classes) == 2 else len(classes)))

    def term():
        column = draw(st.sampled_from(pool))
        if column.kind == "number" and draw(st.booleans()):
            return LinearTerm(column, draw(points), scores(), draw(points))
        return RuleTerm(rule(), scores(), counts(), 7, draw(st.sampled_from([0.1, 0.5, 0.8])))

    def block(column):
        tests = draw(bin_conditions(column))
        return Block(column, tuple(Bin(t, scores(st.integers(0, 9)), counts(), 7) for t in tests))

    if kind == "tree":
        return Tree(root=node(size), **common)
    if kind == "rule_list":
        rules = tuple(Rule(rule(), counts()) for _ in range(size))
        return RuleList(rules=rules, default=counts(), **common)
    common |= {"intercept": scores(), "slope": draw(points)}
    if kind == "scorecard":
        return Scorecard(terms=tuple(term() for _ in range(size)), **common)
    table = PointsTable(blocks=tuple(map(block, pool[:size])), **common)
    return table.scaled(600, 50, 20) if len(classes) == 2 and draw(st.booleans()) else table


def probes(columns, conditions, seed=0, rows=60):
    """Rows at every threshold and its float neighbours, with codes, blanks and unseen levels."""
    rng, frame = np.random.default_rng(seed), {"unused": np.arange(rows)}
    for column in columns:
        if column.kind == "category":
            padded = [f" {level}\t" for level in LEVELS[:3]]
            respelt = ["3.0", "3.00", "30.0", "TRUE", "2024-02-29 00:00:00", "ŁÓDŹ", "RED", "NULL"]
            values = [*LEVELS, *padded, *respelt, "red\r\n", "unseen", "", "  ", None, None]
            dtype = "str"
        else:
            bounds = [x for c in conditions if c.column == column for x in (c.low, c.high)]
            edges = [x for x in (*bounds, *column.codes) if math.isfinite(x)]
            beside = [math.nextafter(x, side) for x in edges if x for side in (-math.inf, math.inf)]
            values, dtype = [*edges, *beside, -5.0, 1.0, 1e9, None, None], float
        order = rng.permutation(rows) % len(values)
        frame[column.name] = pd.Series([values[i] for i in order], dtype=dtype)
    return pd.DataFrame(frame)


@st.composite
def models_and_rows(draw, kinds=KINDS):
    """A model, and a DataFrame of raw rows that probes it."""
    model = draw(models(kinds))
    return model, probes(model.columns, model.conditions, draw(st.integers(0, 99)))


def stump(condition):
    return Tree(root=Split(condition, Leaf((1, 3)), Leaf((4, 1))), classes=("no", "yes"))


def run_python(source, frame):
    module = {}
    exec(source, module)
    return pd.DataFrame([module["predict"](row) for row in frame.to_dict("records")])


def run_sqlite(query, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database, index=False)
        cursor = database.execute(query)
        return pd.DataFrame(cursor.fetchall(), columns=[d[0] for d in cursor.description])


@cache
def _duckdb():
    return duckdb.connect(config={"threads": 1})


def run_duckdb(query, frame):
    return _duckdb().register("data", frame).execute(query).df()


def assert_same_answers(found, expected):
    assert list(found.columns[:4]) == OUTPUTS
    for name in ("prediction", "reason"):
        assert found[name].tolist() == expected[name].tolist()
    np.testing.assert_allclose(found["probability"], expected["probability"], 1e-8, 1e-300)
    np.testing.assert_allclose(found["points"].astype(float), expected["points"], 1e-8, 1e-9)

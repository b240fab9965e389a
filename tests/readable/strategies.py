"""Generated models with rows that probe them, and helpers that run a model's exports."""

import math
import sqlite3
from contextlib import closing
from functools import cache

import duckdb
import numpy as np
import pandas as pd
from hypothesis import strategies as st

from glassgap.readable import (
    Categories,
    Column,
    Interval,
    Leaf,
    LinearTerm,
    Rule,
    RuleList,
    RuleTerm,
    Scorecard,
    Split,
    Tree,
)
from glassgap.readable.conditions import merge

NAMES = [
    *("debt ratio", "a,b", "MDVP:Jitter(%)", "größe 年", 'say "hi"', "it's", "back\\", "{x} %s ?"),
    *("two\nlines", '"""\r', '"; DROP TABLE data; --', "select", "data", "prediction", "rule"),
]
LEVELS = [
    *(
        "red",
        "Red",
        "None",
        "NA",
        "nan",
        "3",
        "30",
        "True",
        "2024-02-29",
        "it's",
        'a "b"',
        "x\ny",
        "é\\",
    ),
    "'); DROP TABLE data; --",
]
CLASSES = [
    *(("good", "bad"), (0, 1), (2, 1), (False, True), (0.5, 1.5), ("<=50K'", '>50K."\n')),
    *(("a", "b's", "c"), (3, 1, 2, -7)),
]
CODES = [(), ((-9.0, ""),), ((-9.0, "no 'record'\n"), (0.0, "none"))]

# SQLite 3.40 misreads the last three when they are written as plain decimals.
EDGES = [
    0.0,
    -9.0,
    0.1,
    0.0129,
    1e-5,
    5.0,
    1e9,
    0.0998765,
    602.638651011636,
    4.938599201169281e-296,
]
thresholds = st.sampled_from(EDGES) | st.floats(-1e18, 1e18)
points = st.sampled_from([0.0, 0.1, 0.2, 0.3, 1.0, -1.0, -2.5, 800.0]) | st.floats(-9, 9)


@st.composite
def columns(draw, kinds=("number", "category")):
    found = []
    for name in draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=3, unique=True)):
        kind = draw(st.sampled_from(kinds))
        special = draw(st.sampled_from(CODES)) if kind == "number" else ()
        found.append(Column(name, kind, draw(st.booleans()), special))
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
def models(draw, kinds=("tree", "rule_list", "scorecard")):
    pool, classes = draw(columns()), draw(st.sampled_from(CLASSES))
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
            return Leaf(counts())
        left = draw(st.integers(0, splits - 1))
        return Split(test(two_sided=False), node(left), node(splits - 1 - left))

    def scores():
        return tuple(draw(points) for _ in range(1 if len(classes) == 2 else len(classes)))

    def term():
        column = draw(st.sampled_from(pool))
        if column.kind == "number" and draw(st.booleans()):
            return LinearTerm(column, draw(points), scores())
        return RuleTerm(rule(), scores(), counts())

    kind = draw(st.sampled_from(kinds))
    if kind == "tree":
        return Tree(root=node(size), **common)
    if kind == "rule_list":
        rules = tuple(Rule(rule(), counts()) for _ in range(size))
        return RuleList(rules=rules, default=counts(), **common)
    terms = tuple(term() for _ in range(size))
    return Scorecard(terms=terms, intercept=scores(), slope=draw(points), **common)


def probes(columns, conditions, seed=0, rows=120):
    """Rows at every threshold and its float neighbours, with codes, blanks and unseen levels."""
    rng, frame = np.random.default_rng(seed), {"unused": np.arange(rows)}
    for column in columns:
        if column.kind == "category":
            padded = [f" {level}\t" for level in LEVELS[:3]]
            respelt = ["3.0", "3.00", "3.", "30.0", "03", "TRUE", "2024-02-29 00:00:00"]
            values = [*LEVELS, *padded, *respelt, "red\r\n", "unseen", "", "  ", None, None]
            dtype = "str"
        else:
            bounds = [x for c in conditions if c.column == column for x in (c.low, c.high)]
            edges = [x for x in (*bounds, *column.codes) if math.isfinite(x)]
            beside = [math.nextafter(x, side) for x in edges for side in (-math.inf, math.inf)]
            values, dtype = [*edges, *beside, -5.0, 1.0, 1e9, None, None], float
        order = rng.permutation(rows) % len(values)
        frame[column.name] = pd.Series([values[i] for i in order], dtype=dtype)
    return pd.DataFrame(frame)


@st.composite
def models_and_rows(draw, kinds=("tree", "rule_list", "scorecard")):
    """A model, and a DataFrame of raw rows that probes it."""
    model = draw(models(kinds))
    rules = model.terms if isinstance(model, Scorecard) else model.cases
    tests = [condition for rule in rules for condition in getattr(rule, "conditions", ())]
    return model, probes(model.columns, tests, draw(st.integers(0, 99)))


def run_python(source, frame):
    module = {}
    exec(source, module)
    return pd.DataFrame([module["predict"](row) for row in frame.to_dict("records")])


def run_sqlite(query, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("data", database, index=False)
        return pd.read_sql(query, database)


@cache
def _duckdb():
    return duckdb.connect(config={"threads": 1})


def run_duckdb(query, frame):
    return _duckdb().register("data", frame).execute(query).df()


def assert_same_answers(found, expected):
    assert list(found.columns[:2]) == ["prediction", "probability"]
    assert found["prediction"].tolist() == expected["prediction"].tolist()
    np.testing.assert_allclose(found["probability"], expected["probability"], rtol=1e-8, atol=0)

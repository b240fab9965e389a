"""Findings built by hand: a small loan book, with one model of each shape."""

import html
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from glassgap.evaluation.evaluate import evaluate
from glassgap.evaluation.predictors import KnownPredictions, ModelPredictor, Predictions
from glassgap.evaluation.scorers import ROC_AUC
from glassgap.learners.calibration import calibrate
from glassgap.readable import (
    Bin,
    Block,
    Categories,
    Cells,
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
    to_json,
)
from glassgap.readable.reference import Reference
from glassgap.records import ColumnProfile, DataProfile, Design, Estimate, Findings, Record
from glassgap.report.validator import validator_page
from glassgap.tables.rows import Rows

SHAPES = ("points_table", "scorecard", "linear", "tree", "rule_list", "constant")
MARKUP = '<img src=x onerror="alert(1)">'
JOBS = ("office", "sales", "self-employed")


@cache
def book(classes=("repaid", "default"), name="debt ratio", seed=0, size=2000):
    """Return the table, its rows, their true probabilities, and a fitted model of each shape."""
    random, n_classes = np.random.default_rng(seed), len(classes)
    debt = Column(name, blanks=True)
    arrears = Column("months since arrears", special=((-9.0, "no record"),))
    job = Column("job", "category", levels=JOBS)
    frame = pd.DataFrame(
        {
            name: np.where(random.random(size) < 0.1, np.nan, random.uniform(0, 60, size)),
            arrears.name: np.where(random.random(size) < 0.2, -9, random.integers(60, size=size)),
            job.name: random.choice(JOBS, size),
            "region": random.choice(["north", f"south {name}"], size, p=[0.6, 0.4]),
        }
    )
    cells = Cells.from_frame(frame, (debt, arrears, job))
    high, middling = Interval(debt, True, low=45), Interval(debt, low=22.5)
    recent, risky = Interval(arrears, high=12), Categories(job, levels=frozenset(JOBS[1:]))
    tests = (high, middling, recent, risky)
    effects = np.outer([2, 1, 2, 1], np.arange(n_classes))
    odds = np.exp((np.column_stack([t.holds(cells) for t in tests]) - 0.45) @ effects)
    truth = odds / odds.sum(axis=1, keepdims=True)
    labels = (truth.cumsum(axis=1) < random.random((size, 1))).sum(axis=1)
    weights, segments = np.ones(size), {"region": pd.Categorical(frame["region"])}

    points = [tuple(row[1:] if n_classes == 2 else row) for row in (6 * effects).tolist()]
    none, twig = (0,) * len(points[0]), Split(risky, Leaf(), Leaf())
    common = {"classes": classes, "target": "outcome", "cutoff": 0.35}
    additive = {"intercept": none, **common}
    blocks = [
        Block(test.column, (Bin(~test, none), Bin(test, own)))
        for test, own in zip(tests, points, strict=True)
        if test is not middling
    ]
    terms = [RuleTerm((test,), own) for test, own in zip(tests, points, strict=True)]
    slopes = tuple(point / 1600 for point in points[1])
    shapes = {
        "points_table": PointsTable(blocks=tuple(blocks), **additive),
        "scorecard": Scorecard(terms=tuple(terms), **additive),
        "linear": Scorecard(terms=(LinearTerm(debt, 30, slopes), terms[3]), **additive),
        "tree": Tree(
            root=Split(high, Split(recent, Leaf(), twig), Split(recent, twig, twig)), **common
        ),
        "rule_list": RuleList(
            rules=(Rule((high, risky)), Rule((recent, middling)), Rule((high,))), **common
        ),
        "constant": Tree(root=Leaf(), **common),
    }
    models = {}
    for shape, model in shapes.items():
        model = calibrate(model, cells, labels, weights)
        models[shape] = replace(model, reference=Reference.of(model, cells, weights))
    rows = Rows(cells, labels, weights, np.arange(size), segments=segments)
    return frame.assign(outcome=np.array(classes, object)[labels]), rows, truth, models


def record(entry, role, model=None, score=0.8, **metrics):
    shape = {"size": model.size, "conditions": model.n_conditions} if model else {}
    scores = {f"{kind}_{metric}": score for kind in ("cv", "test") for metric in ("roc_auc", "f1")}
    return Record(
        entry,
        entry,
        role,
        params={"depth": 3, "rate": 0.0123456},
        metrics={"cv_score": score, "cv_merit": score, **scores, **shape, **metrics},
        readable=model and to_json(model),
        variables={"job": 0.75, "age": 0.25} if model else {},
    )


@cache
def build(shape="points_table", classes=("repaid", "default"), name="debt ratio"):
    """Recommend a white box of this shape, with a tree for the surrogate."""
    _, rows, truth, models = book(classes, name)
    white_box = ModelPredictor.of(models[shape])
    predictors = {
        "black_box": KnownPredictions(rows.positions, Predictions.at(truth, 0.35)),
        "white_box": white_box,
        "surrogate": ModelPredictor.of(models["tree"]),
        "recommended": white_box,
    }
    records = (
        record("forest", "black_box", score=0.82),
        record(shape, "white_box", models[shape]),
        record("copy", "surrogate", models["tree"], 0.78, fidelity=0.9, agreement=0.95),
    )
    columns = (
        ColumnProfile("loan id", "number", 0, False, "an identifier"),
        ColumnProfile(name, "number", 200, True),
    )
    return Findings(
        study="5f1c09aa",
        recipe="default",
        dataset="loans",
        family="loans",
        digest="0123456789abcdef",
        seed=41,
        target="outcome",
        classes=classes,
        metric="roc_auc",
        max_size=7,
        tolerance=0.02,
        design=Design("cross_fit", "4 folds", 2000, 2000, 4),
        profile=DataProfile(2000, classes[1], columns, ("Dropped 3 rows with a blank target.",)),
        records=(*records, Record("ripper", "ripper", "white_box", "SKIPPED", note="too wide")),
        winners={each.role: each.entry for each in records},
        preferred="white_box",
        evaluation=evaluate(predictors, rows, ROC_AUC),
        curve={size: 0.8 - 0.2 / size for size in range(1, 16)},
        stand_ins={"job": {"grade": 0.6}},
        versions={"scikit-learn": "1.9.0"},
    )


def with_gap(findings, value, low, high, subject="recommended"):
    gaps = findings.evaluation.gaps | {subject: Estimate(value, low, high)}
    return replace(findings, evaluation=replace(findings.evaluation, gaps=gaps))


def with_records(findings, *records):
    return replace(findings, records=(*findings.records, *records))


def text_of(page):
    """Return what a reader sees of a page, or of the page of some findings."""
    body = (page if isinstance(page, str) else validator_page(page)).partition("<main>")[2]
    body = re.sub("</?(b|dfn|code|span)\\b[^>]*>", "", body)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())

"""Findings built by hand: a small loan book, with one model of each kind."""

from dataclasses import replace

import numpy as np
import pandas as pd

from glassgap.evaluation.metrics import brier, score
from glassgap.evaluation.verdict import assess
from glassgap.readable import (
    Categories,
    Cells,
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
    to_json,
)
from glassgap.readable.model import decide
from glassgap.records import ColumnProfile, DataProfile, Evidence, Findings, Predictions, Record


def build(
    white_box="tree", surrogate="scorecard", classes=("repaid", "default"), name="debt ratio"
):
    """Name the kind of each small winner: tree, rule_list, scorecard or constant."""
    rng, rows, n_classes = np.random.default_rng(0), 2000, len(classes)
    debt = Column(name, blanks=True)
    age = Column("months since arrears", special=((-9.0, "no record"),))
    job = Column("job", "category")
    frame = pd.DataFrame(
        {
            name: np.where(rng.random(rows) < 0.1, np.nan, rng.uniform(0, 60, rows)),
            age.name: np.where(rng.random(rows) < 0.2, -9, rng.integers(60, size=rows)),
            job.name: rng.choice(["office", "sales", "self-employed"], rows),
        }
    )
    cells = Cells.from_frame(frame, (debt, age, job))
    high, middling = Interval(debt, True, low=45), Interval(debt, low=22.5)
    recent = Interval(age, high=12)
    risky = Categories(job, levels=frozenset({"sales", "self-employed"}))
    tests = (high, middling, recent, risky)
    effects = np.outer([2, 1, 2, 1], np.arange(n_classes))
    odds = np.exp((np.column_stack([t.holds(cells) for t in tests]) - 0.55) @ effects)
    truth = odds / odds.sum(axis=1, keepdims=True)
    labels = (truth.cumsum(axis=1) < rng.random((rows, 1))).sum(axis=1)

    common = {"classes": classes, "target": "outcome", "cutoff": 0.35}
    points = [tuple(row[1:] if n_classes == 2 else row) for row in effects.astype(float).tolist()]
    twig = Split(risky, Leaf(), Leaf())
    terms = [RuleTerm((test,), p) for test, p in zip(tests, points, strict=True)]
    shapes = {
        "tree": Tree(
            root=Split(high, Split(recent, Leaf(), twig), Split(recent, twig, twig)), **common
        ),
        "rule_list": RuleList(
            rules=(Rule((high, risky)), Rule((recent, middling)), Rule((high,))), **common
        ),
        "scorecard": Scorecard(terms=tuple(terms), intercept=points[0], **common),
        "linear": Scorecard(
            terms=(LinearTerm(debt, 30, points[1]),), intercept=points[0], **common
        ),
        "constant": Tree(root=Leaf(), **common),
    }
    train, test = slice(1500), slice(1500, None)
    answers, records = {}, []
    for role, kind in (("black_box", "forest"), ("white_box", white_box), ("surrogate", surrogate)):
        record = Record(f"{role[0]}_{kind}", kind, role, params={"depth": 3, "rate": 0.0123456})
        probabilities, metrics = truth[test], {"cutoff": 0.35, "cpu_seconds": 1.5}
        if kind in shapes:
            model = shapes[kind].calibrated(cells.take(train), labels[train], np.ones(1500))
            probabilities = model.probabilities(cells.take(test))
            record = replace(record, readable=to_json(model))
            metrics |= {"size": model.size, "conditions": model.n_conditions}
        answers[role] = Predictions(probabilities, decide(probabilities, 0.35))
        f1 = score("f1", labels[test], probabilities, answers[role].decisions)
        metrics |= {"cv_score": f1, "test_f1": f1, "test_brier": brier(labels[test], probabilities)}
        records.append(replace(record, metrics=metrics))
    return Findings(
        study="5f1c09aa",
        recipe="default",
        dataset="loans",
        family="loans",
        digest="0123456789abcdef",
        seed=41,
        target="outcome",
        classes=classes,
        metric="f1",
        max_size=7,
        tolerance=0.02,
        split="stratified holdout and 5 folds",
        train_rows=1500,
        test_rows=500,
        profile=DataProfile(
            rows,
            classes[1],
            (
                ColumnProfile("loan id", "number", 0, False, "an identifier"),
                ColumnProfile(name, "number", 200, True),
            ),
            ("3 rows with a blank target were dropped.",),
        ),
        records=(
            *records,
            Record("svm", "svm", "black_box", "FAILED", note="ran out of time"),
            Record("ripper", "ripper", "white_box", "SKIPPED", note="needs two classes"),
            replace(records[0], entry="mlp", note="saw 1,000 of the rows"),
        ),
        winners={record.role: record.entry for record in records},
        preferred="white_box",
        assessment=assess(Evidence(labels[test], answers), "f1", 0.02, suspects=False),
        curve={size: 0.7 - 0.2 / size for size in range(1, 16)},
        properties={},
        versions={"glassgap": "0.1.0", "scikit-learn": "1.9.0"},
    )

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from glassgap import LookaheadTreeClassifier, RuleLoEClassifier, ScorecardClassifier
from glassgap.encoding.training_set import TrainingSet
from glassgap.evaluation.predictors import ModelPredictor
from glassgap.learners.additive.rulefit import RuleFitClassifier
from glassgap.learners.calibration import calibrate
from glassgap.learners.cart import CartClassifier
from glassgap.learners.ripper import RipperClassifier
from glassgap.learners.trepan import TrepanClassifier
from glassgap.readable import Cells, Column
from glassgap.settings import Settings
from glassgap.study.champion import ChampionScores
from glassgap.study.definition import Study
from glassgap.study.distillation import distillation_set, synthesise
from glassgap.tables.rows import Rows
from tests.learners.every import each
from tests.made_up import loans


class Truth:
    """A teacher that knows the true risks, which are nearly all far below a half."""

    def probabilities(self, cells):
        risk = expit(-4 + cells["a"] + 0.7 * cells["b"])
        return np.column_stack([1 - risk, risk])


def rare_events(count, seed=0, weights=None):
    random = np.random.default_rng(seed)
    cells = Cells.from_frame(pd.DataFrame(random.standard_normal((count, 4)), columns=[*"abcd"]))
    scores = Truth().probabilities(cells)
    labels = (random.random(count) < scores[:, 1]).astype(np.intp)
    weights = np.ones(count) if weights is None else weights
    return Rows(cells, labels, weights, np.arange(count), scores=scores[:, 1:])


def distilled(rows, teacher, metric, recipe="benchmark"):
    real = TrainingSet.of(rows.cells, rows.labels, (0, 1), rows.weights)
    study = Study.load(Settings(recipe=recipe, metric=metric))
    return distillation_set(real, rows, teacher, study, seed=0)


@each(
    [
        CartClassifier(goal="ranking"),
        LookaheadTreeClassifier(goal="ranking"),
        ScorecardClassifier(penalty=0.5),
        RuleFitClassifier(n_trees=8),
        RipperClassifier(n_thresholds=8),
        TrepanClassifier(n_queries=100),
        RuleLoEClassifier(n_restarts=1),
    ]
)
def test_surrogates_learn_to_rank_rare_events(learner):
    rows, fresh = rare_events(1000), rare_events(5000, seed=1)
    # A learner of decisions depends on a cut-off near the event rate; the others need none.
    cutoff, allowed = (0.04, 0.12) if learner.label_share is None else (0.5, 0.06)
    train = distilled(rows, ModelPredictor(Truth(), cutoff), "roc_auc")
    model = calibrate(learner.learn(train), rows.cells, rows.labels, rows.weights)
    best = roc_auc_score(fresh.labels, fresh.scores)
    assert roc_auc_score(fresh.labels, model.probabilities(fresh.cells)[:, 1]) > best - allowed


def test_true_labels_are_mixed_in_but_never_for_a_champion_or_the_paper():
    rows = rare_events(200)
    ours = distilled(rows, ModelPredictor(Truth(), 0.04), "roc_auc").blended(0.5)
    np.testing.assert_allclose(ours.targets[:, 1], (rows.scores[:, 0] + rows.labels) / 2)
    champions = distilled(rows, ChampionScores(), "roc_auc").blended(0.5)
    np.testing.assert_allclose(champions.targets[:, 1], rows.scores[:, 0])
    paper = distilled(rows, ModelPredictor(Truth(), None), "roc_auc", "paper").blended(0.5)
    assert paper.targets is None and len(paper) == 200


def test_for_decisions_the_teacher_labels_synthetic_rows_that_weigh_as_their_parents():
    rows = rare_events(300)
    heavy = rows.cells["c"] > 0
    rows = rare_events(300, weights=np.where(heavy, 1.9, 0.1))
    train = distilled(rows, ModelPredictor(Truth(), 0.04), "f1")
    assert len(train) > 1000
    assert list(train.labels) == list(Truth().probabilities(train.cells)[:, 1] > 0.04)
    assert np.average(train.cells["c"][300:] > 0, weights=train.weights[300:]) > 0.8
    assert CartClassifier().learn(train).rates[:, 1].max() > 0.9  # Decisions, not small risks.


def test_synthetic_rows_respect_column_kinds():
    frame = loans(300).drop(columns="default").assign(flag=np.arange(300) % 3 * 2.5)
    frame.loc[::7, "age"] = -9
    columns = [
        c if c.name != "age" else Column("age", special=((-9.0, ""),))
        for c in Cells.from_frame(frame).columns
    ]
    cells = Cells.from_frame(frame, columns)
    made, _ = synthesise(
        TrainingSet.of(cells, np.arange(300) % 2, (0, 1)), 2000, np.random.default_rng(0)
    )
    made, real = (pd.DataFrame(values, columns=frame.columns) for values in (made, cells.values))
    for name in ("job", "owner", "flag"):
        assert made[name].isin(real[name]).all()
    assert made["age"].isin([-9, *range(18, 80)]).all() and (made["age"] == -9).any()
    assert made["debt ratio"].between(real["debt ratio"].min(), real["debt ratio"].max()).all()
    assert made["debt ratio"].isin(real["debt ratio"]).mean() < 0.2
    assert made["income (k)"].isna().mean() == pytest.approx(
        real["income (k)"].isna().mean(), abs=0.04
    )

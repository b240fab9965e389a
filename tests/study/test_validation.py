import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from glassgap.encoding.training_set import TrainingSet
from glassgap.evaluation import metrics
from glassgap.readable import Cells, Column
from glassgap.study.distillation import synthesise
from glassgap.study.validation import best_cutoff, merit, validate
from tests.made_up import loans
from tests.support import contest, write_recipe

SCORERS = {"f1": reference.f1_score, "balanced_accuracy": reference.balanced_accuracy_score}


@pytest.mark.parametrize("metric", SCORERS)
@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.sampled_from([0.01, 0.2, 0.21, 0.5, 1.0])), max_size=25
    )
)
def test_no_cutoff_scores_better_than_the_chosen_one(metric, rows):
    labels, scores = map(np.array, zip(*rows, (0, 0.3), (1, 0.4), strict=True))
    best = max(SCORERS[metric](labels, scores >= value) for value in set(scores))
    assert SCORERS[metric](labels, scores > best_cutoff(metric, labels, scores)) == pytest.approx(
        best
    )


def test_scores_of_several_classes_match_scikit_learn():
    random = np.random.default_rng(0)
    labels, answers = random.integers(4, size=200), random.dirichlet(np.ones(4), 200)
    chosen = answers.argmax(axis=1)
    found = [
        metrics.score(name, labels, answers, chosen)
        for name in ("f1", "balanced_accuracy", "roc_auc")
    ]
    assert found == pytest.approx(
        [
            reference.f1_score(labels, chosen, average="macro"),
            reference.balanced_accuracy_score(labels, chosen),
            reference.roc_auc_score(labels, answers, multi_class="ovr"),
        ]
    )


@pytest.fixture
def training(tmp_path):
    entries = [{"model": "tree", "role": "white_box", "trials": 1}]
    return contest(loans(200), write_recipe(tmp_path, entries)).training


def test_a_folds_cutoff_ignores_that_folds_answers(training):
    random = np.random.default_rng(0)
    answers = [random.dirichlet([1, 1], len(check)) for _, check in training.folds]
    before = validate(training, answers).cutoffs
    answers[0] = np.where(training.checking(0).labels[:, None] == 1, [0.55, 0.45], [0.56, 0.44])
    after = validate(training, answers).cutoffs
    assert after[0] == before[0]
    assert after != before


def test_merit_breaks_near_ties_only(training):
    plain = merit(training, 0.80, roc_auc=0.85, conditions=12)
    assert merit(training, 0.798, roc_auc=0.85, conditions=2) > plain
    assert merit(training, 0.798, roc_auc=0.90, conditions=12) > plain
    assert merit(training, 0.75, roc_auc=0.90, conditions=2) < plain


def test_synthetic_rows_respect_column_kinds():
    frame = loans(300).drop(columns="default").assign(flag=np.arange(300) % 3 * 2.5)
    frame.loc[::7, "age"] = -9
    columns = [
        c if c.name != "age" else Column("age", special=((-9.0, ""),))
        for c in Cells.from_frame(frame).columns
    ]
    cells = Cells.from_frame(frame, columns)
    made = synthesise(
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


def test_a_model_that_gives_every_row_no_chance_still_gets_a_cutoff():
    assert best_cutoff("f1", np.array([0, 1, 0]), np.zeros(3)) == 0.5

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from glassgap.report.reasons import why_chosen
from glassgap.run import offline
from glassgap.study.validation import merit, validate
from glassgap.study.worker_state import TrainingSetCache
from tests.made_up import loans
from tests.support import findings, write_recipe

TABLE = {"model": "points_table", "role": "white_box", "trials": 1}
TREE = {"model": "tree", "role": "white_box", "trials": 1}


@pytest.fixture
def training(tmp_path):
    recipe = write_recipe(tmp_path, [TREE])
    contest = offline.contest(loans(200), target="default", recipe=recipe, metric="f1")
    return contest.selector.plan.training(0)


def test_a_folds_cutoff_ignores_that_folds_answers(training):
    random = np.random.default_rng(0)
    answers = [random.dirichlet([1, 1], len(fold.validation)) for fold in training.folds]
    before = validate(training, answers).cutoffs
    positive = training.validation_rows(0).labels[:, None] == 1
    answers[0] = np.where(positive, [0.55, 0.45], [0.56, 0.44])
    after = validate(training, answers).cutoffs
    assert after[0] == before[0]
    assert after != before


def test_merit_breaks_near_ties_only(training):
    plain = merit(training, 0.80, roc_auc=0.85, conditions=12)
    assert merit(training, 0.798, roc_auc=0.85, conditions=2) > plain
    assert merit(training, 0.798, roc_auc=0.90, conditions=12) > plain
    assert merit(training, 0.75, roc_auc=0.90, conditions=2) < plain


def interacting(rows, strength):
    random = np.random.default_rng(0)
    frame = loans(rows)[["debt ratio", "owner"]].assign(urban=random.integers(2, size=rows))
    either = (frame["owner"] == "yes") ^ (frame["urban"] == 1)
    odds = 4 * frame["debt ratio"] - 3 + strength * (either - 0.5)
    return frame.assign(default=random.logistic(size=rows) < odds)


@pytest.mark.parametrize(
    ("strength", "entry", "reason"),
    [(0, "points_table", "points_table"), (4, "lookahead_tree", "clearly_better")],
)
def test_the_points_table_is_recommended_unless_clearly_beaten(tmp_path, strength, entry, reason):
    recipe = write_recipe(tmp_path, [TREE | {"model": "lookahead_tree"}, TABLE], folds=3)
    found = findings(interacting(1200, strength), recipe)
    assert (found.recommended.entry, found.choice.reason) == (entry, reason)
    assert found.winners["white_box"] == entry
    assert (found.choice.lead.low > 0) == bool(strength)


def test_a_lead_that_is_certain_but_tiny_does_not_unseat_the_points_table(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.standard_normal((40_000, 3))).add_prefix("x")
    frame[["x0", "x1"]] = 2.0 * (frame[["x0", "x1"]] > 0)
    frame["default"] = random.logistic(size=len(frame)) < frame @ [1, 1, 0.5] - 2.5
    found = findings(frame, write_recipe(tmp_path, [TREE | {"model": "logistic"}, TABLE], folds=3))
    assert found.choice.lead.low > 0 and found.recommended.entry == "points_table"
    assert "too little to matter" in why_chosen(found)


def test_stated_bins_keep_the_points_table_and_their_cost_is_measured(tmp_path):
    recipe = write_recipe(tmp_path, [TREE | {"model": "lookahead_tree"}, TABLE], folds=3)
    found = findings(interacting(1200, 2), recipe, columns={"debt ratio": {"bins": [0.1]}})
    assert (found.recommended.entry, found.choice.reason) == ("points_table", "constraints")
    free = found.record(found.without_constraints)
    assert free.metrics["cv_score"] > found.recommended.metrics["cv_score"] + 0.05


def test_the_cache_is_bounded_by_what_its_sets_hold(training):
    train = training.training_set(0, None)
    cache, made = TrainingSetCache(max_bytes=5.5 * train.nbytes, max_sets=10), []

    def get(key):
        return cache.get(key, lambda: made.append(key) or replace(train))

    for key in "abab":
        get(key)
    assert made == ["a", "b"]
    for key in "cdefxya":
        get(key)
    assert made == [*"abcdefxya"]
    cache.max_bytes = 2 * train.nbytes
    for key in "ggahg":
        get(key)
    assert made[9:] == [*"gahg"]

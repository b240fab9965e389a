"""Every row judges once, and nothing that it judges has seen its label."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from glassgap.run.contest import Contest
from glassgap.run.repeats import pooled
from glassgap.run.workers import Inline
from glassgap.study.worker_state import TRAINING_SETS
from tests import faulty
from tests.made_up import loans
from tests.support import TINY, contest, every_model, findings, training_side, write_recipe

ENTRIES = [*TINY, {"model": "gradient_boosting", "role": "black_box", "trials": 1}]
ENTRIES += [{"model": "ensemble", "role": "black_box"}]


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    return write_recipe(tmp_path_factory.mktemp("recipe"), ENTRIES, folds=3)


@pytest.fixture(scope="module")
def whole(recipe):
    return contest(loans(240), recipe)


def test_nothing_used_for_a_fold_depends_on_its_labels(tmp_path):
    frame, path = loans(300), every_model(tmp_path, "default", folds=3)
    first = contest(frame, path)
    rows = first.layout.tests[2]
    frame.loc[rows, "default"] = frame.loc[rows[::-1], "default"].to_numpy()
    second = contest(frame, path, layout=first.layout)

    def selected(done, index):
        return [training_side(records[index]) for records in map(done.selector.records.get, names)]

    names = list(first.selector.entries)
    assert not first.findings().failures
    assert selected(first, 2) == selected(second, 2)
    assert first.selector.select()[2] == second.selector.select()[2]
    for name in names:
        before, after = (d.predictor(name, 2).predictions(d.tests[2]) for d in (first, second))
        np.testing.assert_array_equal(before.probabilities, after.probabilities)
    assert selected(first, 1) != selected(second, 1)


def test_the_gap_is_the_mean_of_the_gaps_between_each_folds_own_winners(whole):
    def area(index, subject):
        rows, entry = whole.tests[index], whole.selector.select()[index].subjects[subject]
        found = whole.predictor(entry, index).predictions(rows)
        return roc_auc_score(rows.labels, found.probabilities[:, 1])

    gaps = [area(index, "black_box") - area(index, "recommended") for index in (1, 2, 3)]
    found = whole.findings()
    assert found.verdicts["recommended"].gap == pytest.approx(np.mean(gaps))
    assert (found.design.train_rows, found.design.test_rows) == (240, 240)


def test_a_test_table_judges_the_very_model_that_ships_without_it(whole, recipe):
    later = loans(200, seed=1)
    TRAINING_SETS.clear()
    tested, plain = findings(loans(240), recipe, test=later), whole.findings()
    assert list(map(training_side, tested.records)) == list(map(training_side, plain.records))
    assert tested.recommended.entry == plain.recommended.entry
    risks = tested.recommended.load().predict(later)["probability"]
    assert tested.test_scores["recommended"] == pytest.approx(
        roc_auc_score(later["default"] == "bad", risks)
    )


def test_a_fit_without_two_folds_serves_both(tmp_path):
    trace = tmp_path / "trace"
    entries = [faulty.entry("a", trace=str(trace), label="a")]
    contest(loans(200), write_recipe(tmp_path, entries, faulty.SPACES, folds=4))
    assert Counter(trace.read_text().split()) == {"a": 6 + 4 + 1}


def resumed(whole, stored):
    TRAINING_SETS.clear()
    return Contest(whole.study, whole.dataset, 0, Inline(), stored)


def test_resuming_fits_only_what_is_missing_and_ends_alike(whole):
    before = whole.findings()
    again = resumed(whole, [record for record in before.records if record.role != "surrogate"])
    [surrogate] = again.run()
    assert training_side(surrogate) == training_side(before.winner("surrogate"))
    assert again.findings().evaluation == before.evaluation


def test_what_builds_on_a_black_box_is_redone_when_that_is(whole):
    records = whole.findings().records
    stored = [replace(r, teacher="an earlier winner") if r.teacher else r for r in records]
    assert [record.entry for record in resumed(whole, stored).run()] == ["tree_surrogate"]
    redone = resumed(whole, [record for record in records if record.entry != "svm"]).run()
    assert [record.entry for record in redone][:2] == ["svm", "ensemble"]


def test_a_failed_black_box_qualifies_every_verdict(tmp_path):
    entries = [*TINY, faulty.entry("broken", fault="raise")]
    found = findings(loans(150), write_recipe(tmp_path, entries, faulty.SPACES, folds=3))
    assert {verdict.failed for verdict in found.verdicts.values()} == {("broken",)}
    assert found.verdict_on("tree").failed == ("broken",)


def test_reshuffles_are_no_new_evidence_however_often_they_are_pooled(whole, recipe):
    seeds = [whole.findings(), findings(loans(240), recipe, seed=1)]
    once = pooled(seeds)
    margins = [seed.evaluation.gaps["recommended"].margin for seed in seeds]
    assert min(margins) <= once["recommended"].margin <= max(margins)
    assert pooled([replace(seeds[0], pooled=once), seeds[1]]) == once

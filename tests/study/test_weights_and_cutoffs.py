import numpy as np
import pytest
from sklearn import metrics

from glassgap.errors import InputError
from tests.made_up import loans
from tests.support import TINY, findings, training_side, write_recipe

TABLE = {"model": "points_table", "role": "white_box", "trials": 1}


def rare(rows, seed=0):
    frame = loans(rows, seed)
    odds = 4 * frame["debt ratio"] + frame["age"] / 30 - 7
    return frame.assign(default=np.random.default_rng(seed + 99).logistic(size=rows) < odds)


def test_weights_reach_every_score_and_their_scale_changes_nothing(tmp_path):
    recipe = write_recipe(tmp_path, [*TINY, TABLE], folds=3)
    frame, later = (loans(300, seed).eval("w = 0.2 + age / 17") for seed in (0, 1))
    found, rescaled = (
        findings(frame.eval(f"w = w * {k}"), recipe, weight="w", test=later.eval(f"w = w * {k}"))
        for k in (1, 0.001)
    )
    assert list(map(training_side, found.records)) == list(map(training_side, rescaled.records))
    assert found.verdicts["recommended"].high == pytest.approx(
        rescaled.verdicts["recommended"].high
    )
    risks = found.recommended.load().predict(later)["probability"]
    assert found.test_scores["recommended"] == pytest.approx(
        metrics.roc_auc_score(later["default"] == "bad", risks, sample_weight=later["w"])
    )


def test_weights_undo_an_oversampled_event_rate(tmp_path):
    frame = loans(1000).assign(w=lambda f: np.where(f["default"] == "bad", 1, 10))
    entries = [TABLE, TINY[0], TABLE | {"role": "surrogate"}]
    found = findings(frame, write_recipe(tmp_path, entries, folds=3), weight="w")
    for role in ("white_box", "surrogate"):
        risks = found.winner(role).load().predict(frame)["probability"]
        assert np.average(risks, weights=frame["w"]) == pytest.approx(300 / 7300, abs=0.01)


@pytest.mark.parametrize(
    ("cutoff", "measure", "expected"),
    [
        (None, lambda truth, flags: flags[truth].mean(), 0.75),
        ("sensitivity=0.9", lambda truth, flags: flags[truth].mean(), 0.9),
        ("specificity=0.9", lambda truth, flags: 1 - flags[~truth].mean(), 0.9),
        ("share=0.1", lambda truth, flags: flags.mean(), 0.1),
    ],
)
def test_a_cutoff_chosen_out_of_fold_holds_on_new_rows(tmp_path, cutoff, measure, expected):
    later = rare(6000, seed=1)
    found = findings(rare(6000), write_recipe(tmp_path, [TABLE]), test=later, cutoff=cutoff)
    flags = found.recommended.load().predict(later)["prediction"].to_numpy(bool)
    reached = measure(later["default"].to_numpy(), flags)
    assert reached == pytest.approx(expected, abs=0.05 if cutoff else 0.12)


@pytest.mark.parametrize(
    ("options", "cutoff"),
    [({"cutoff": 0.2}, 0.2), ({"cutoff": "cost=4:1"}, 0.2), ({"metric": "accuracy"}, 0.5)],
)
def test_fixed_cutoffs(tmp_path, options, cutoff):
    found = findings(loans(150), write_recipe(tmp_path, TINY[1:2], folds=3), **options)
    assert found.recommended.load().cutoff == cutoff


def test_on_the_credit_scale_more_points_are_safer_and_that_model_is_the_one_judged(tmp_path):
    later = rare(2000, seed=1)
    found = findings(rare(2000), write_recipe(tmp_path, [TABLE]), test=later, scale="600:50:20")
    answers = found.recommended.load().predict(later)
    odds = 1 / answers["probability"] - 1
    np.testing.assert_allclose(answers["points"], 600 + 20 * np.log2(odds / 50), atol=0.5)
    assert found.test_scores["recommended"] == pytest.approx(
        metrics.roc_auc_score(later["default"], -answers["points"])
    )


@pytest.mark.parametrize("options", [{"cutoff": 0.2}, {"scale": "600:50:20"}])
def test_options_for_two_classes_are_refused_beyond_them(tmp_path, options):
    with pytest.raises(InputError, match="needs two classes"):
        findings(loans(150, classes=3), write_recipe(tmp_path), **options)

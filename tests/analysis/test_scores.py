from dataclasses import replace

import numpy as np
import pytest

from glassgap.stats import benefit
from glassgap.stats.costs import SHARE, summarise
from glassgap.stats.paired import compare
from glassgap.stats.replication import NEMENYI, OPAQUE_SHARE, by_seed
from glassgap.stats.scores import Scores
from glassgap.stats.view import View
from tests.analysis.studies import cross_fitted, noise, study, table

COST = "cost_of_comprehensibility"


def costs(values, families=None):
    scores = table({f"set{i:03}": [0.5 + v, 0, 0.5, 0, 0.5] for i, v in enumerate(values)})
    return Scores(study(scores, families=families), View()).gap(COST)


def test_each_view_picks_its_own_winners():
    results = study(
        table({"a": [0.64, 0.81, 0.49, 0.36, 0.25]}), table({"a": [0.9, 0.8, 0.6, 0.7, 0.5]})
    )

    def cost(view):
        return tuple(Scores(results, view).gap(COST).loc["a", ["difference", "relative"]])

    assert cost(View()) == pytest.approx((0.28, 0.28 / 0.64))
    assert cost(View(winners="test")) == pytest.approx((0.32, 0.32 / 0.81))
    assert cost(View(metric="accuracy")) == pytest.approx((0.2, 0.25))


def test_a_cross_fitted_role_is_scored_by_each_folds_own_winners():
    results = study(table({"a": [0.9, 0.5, 0.8, 0.5, 0.7], "b": [0.9, 0.5, 0.8, 0.5, 0.7]}))
    results = cross_fitted(results, black_box_f1=[0.85, np.nan], white_box_f1=[0.6, np.nan])
    assert Scores(results, View()).gap(COST)["difference"].tolist() == [0.25, 0.1]
    assert Scores(results, View(winners="test")).gap(COST)["difference"].tolist() == [0.1, 0.1]


def test_cross_fitted_datasets_have_no_fair_sorting():
    scores = Scores(cross_fitted(study(noise(8, seeds=2))), View())
    assert list(benefit.groupings(scores)) == [benefit.SAME_SCORES]


def test_the_papers_tests_are_made_on_each_seed_alone():
    # Of the paper's six models, the first three are black boxes. Seed 1 reverses their order.
    ranked = {"random_forest": 6, "mlp": 5, "svm": 4, "tree": 3, "logistic": 2, "ripper": 1}
    scores = noise(12, seeds=2).reindex(columns=list(ranked))
    for entry, level in ranked.items():
        scores[entry] = [level / 10, 1 - level / 10] * 12
    found = by_seed(Scores(study(scores), View())).set_index(["finding", "seed"])["estimate"]
    assert found[OPAQUE_SHARE].tolist() == [1, 0]
    # The critical difference is 2.85 * sqrt(6 * 7 / (6 * 12)) = 2.18 ranks, which six pairs exceed.
    assert found[NEMENYI].tolist() == [6, 0]


def test_a_gap_averages_only_the_seeds_that_have_both_winners():
    rows = {
        ("a", 0): [0.9, 0, 0.7, 0, 0.5],
        ("a", 1): [0.7, 0, 0.6, 0, 0.5],
        ("a", 2): [0.1, 0, np.nan, np.nan, 0.5],
    }
    assert Scores(study(table(rows)), View()).gap(COST)["difference"].tolist() == [0.15]


def test_rounding_error_does_not_make_a_dataset_opaque():
    rows = {("a", 0): [0.1, 0, 0.15, 0, 0], ("a", 1): [0.2, 0, 0.15, 0, 0]}
    assert Scores(study(table(rows)), View()).gap(COST)["difference"].tolist() == [0]


def test_a_family_is_counted_once_by_its_first_name():
    results = study(noise(["pima", "diabetes", "wdbc"]), families={"diabetes": "pima"})
    scores = Scores(results, View(families_once=True))
    assert list(scores.gap(COST).index) == ["diabetes", "wdbc"]
    assert scores.duplicates == ["pima"]


def test_whatever_gave_no_score_is_listed_and_not_counted():
    scores = noise(["a", "b", "c"])
    scores.loc[("a", 0), "svm"] = np.nan
    results = replace(study(scores), planned=("a", "b", "c", "d"))
    results.datasets.loc[1, "status"] = "RUNNING"
    results.datasets.loc[2, "skipped"] = "ripper: needs two classes"
    read = Scores(results, View())
    assert list(read.gap(COST).index) == ["a", "c"]
    listed = read.omissions().set_index("dataset")
    assert listed["status"].to_dict() == {
        "a": "FAILED",
        "b": "RUNNING",
        "c": "SKIPPED",
        "d": "NOT STARTED",
    }
    assert listed.loc["a", "reason"] == "MemoryError"


def test_cost_summary_of_a_worked_case():
    summary = summarise(costs([-0.1, 0, 0, 0, 0, 0.1, 0.1, 0.1, 0.2, 0.4]))
    # Five in ten is the textbook case of Wilson's interval.
    assert summary.loc[SHARE].tolist() == pytest.approx([0.5, 0.2366, 0.7634], abs=1e-4)
    estimates = summary.xs("difference", level="scale")["estimate"].to_dict()
    assert estimates == pytest.approx({"median": 0.05, "mean": 0.08, "90th percentile": 0.22})


def test_the_interval_of_the_mean_agrees_with_theory_and_ignores_copies():
    values = np.random.default_rng(0).normal(0.05, 0.1, 80)
    copies = {f"set{i:03}": f"family{i // 3}" for i in range(240)}
    for gap in (costs(values), costs(values.repeat(3), copies)):
        _, low, high = summarise(gap).loc["mean", "difference"]
        assert high - low == pytest.approx(2 * 1.96 * values.std() / 80**0.5, rel=0.08)


def test_only_sorting_by_the_compared_scores_finds_a_benefit_in_noise():
    results = study(noise(300, seeds=2), noise(300, seeds=2, random_state=1))
    found = {
        way: compare(benefit.benefits(benefit.kinds(group)["opaque"])).significant
        for way, group in benefit.groupings(Scores(results, View())).items()
    }
    assert found == {
        benefit.SAME_SCORES: True,
        benefit.VALIDATION: False,
        benefit.OTHER_SEEDS: False,
    }


def test_a_surrogate_is_paired_with_the_white_box_of_its_model():
    scores = noise(12, means=(0.9, 0.9, 0.6, 0.8, 0.7))
    (pair,) = benefit.like_for_like(Scores(study(scores), View())).itertuples()
    assert (pair.surrogate, pair.white_box, pair.wins) == ("tree_surrogate", "tree", 12)
    assert pair.p_holm == 2 / 2**12

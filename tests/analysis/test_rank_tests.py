from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from glassgap.stats.paired import compare, holm
from glassgap.stats.ranking import Ranking
from tests.analysis.studies import noise, study


def ranking(scores):
    runs = study(scores).runs
    return Ranking.of(runs.assign(score=runs["test_f1"]).dropna(subset="score"))


@given(st.lists(st.integers(-4, 4), min_size=6, max_size=10).filter(any))
def test_wilcoxon_with_ties_matches_trying_every_sign(differences):
    untied = np.array([d for d in differences if d])
    ranks = stats.rankdata(abs(untied))
    sums = np.array(list(product([-1, 1], repeat=len(untied)))) @ ranks
    expected = (abs(sums) >= abs(np.sign(untied) @ ranks)).mean()
    assert compare(differences).p_value == pytest.approx(expected)


@pytest.mark.parametrize("size", [40, 90])
def test_wilcoxon_matches_scipy_on_many_datasets(size):
    differences = np.random.default_rng(0).normal(0.3, 1, size)
    assert compare(differences).p_value == pytest.approx(stats.wilcoxon(differences).pvalue)


@pytest.mark.parametrize("differences", [[], [1, 2, 3, 4, 5], [0] * 90])
def test_there_is_no_p_value_without_evidence(differences):
    assert compare(differences).p_value is None


@pytest.mark.parametrize("p_values", [[], [0.04, 0.01, 0.6, 0.011, 0.6]])
def test_holm_counts_only_the_tests_made(p_values):
    corrected = holm(pd.Series([*p_values, None]))
    order = np.argsort(p_values)
    expected = [
        min(1, max((len(p_values) - j) * p_values[order[j]] for j in range(i + 1)))
        for i in range(len(p_values))
    ]
    assert corrected.iloc[order].tolist() == pytest.approx(expected)
    assert np.isnan(corrected.iloc[-1])


def test_friedman_and_nemenyi_on_a_worked_case():
    same_order = Ranking(pd.DataFrame([[0.9, 0.8, 0.7]] * 8, columns=list("abc")))
    assert same_order.mean_ranks.to_dict() == {"a": 1, "b": 2, "c": 3}
    # The statistic is N(k - 1) = 16, on two degrees of freedom.
    assert same_order.friedman() == pytest.approx(np.exp(-8))
    # The critical difference is 2.343 * sqrt(k(k + 1) / 6N) = 1.17 ranks.
    assert (same_order.nemenyi().loc["a"] < 0.05).tolist() == [False, False, True]
    assert same_order.pairs()["p_holm"].tolist() == pytest.approx([3 * 2 / 2**8] * 3)


def test_a_planted_leader_is_found_and_noise_finds_nothing():
    planted = ranking(noise(40, means=(0.7, 0.75, 0.7, 0.7, 0.7)))
    pairs = planted.pairs()
    assert planted.friedman() < 1e-9
    assert pairs.loc[pairs["p_holm"] < 0.05, "first"].tolist() == ["svm"] * 4
    null = ranking(noise(40))
    assert null.friedman() > 0.05
    assert null.pairs()["p_holm"].min() > 0.05


def test_a_patchy_entry_goes_before_any_dataset_does():
    scores = noise(10)
    scores.iloc[:5, 0] = scores.iloc[9, 1] = np.nan
    kept = ranking(scores).scores
    assert kept.shape == (9, 4)
    assert "random_forest" not in kept


def test_seeds_are_not_counted_as_datasets():
    assert ranking(noise(3, seeds=10)).obstacle == "it needs 6 datasets, and has 3"

"""Diagnostics and segments, against scikit-learn, SciPy and statsmodels."""

import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit, softmax
from scipy.stats import ks_2samp
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from glassgap.evaluation.diagnostics import diagnose
from glassgap.evaluation.evaluate import evaluate
from glassgap.evaluation.predictors import KnownPredictions, Predictions
from glassgap.evaluation.scorers import ROC_AUC
from glassgap.evaluation.segments import partition, segment_scores
from glassgap.evaluation.stand_ins import stand_ins
from glassgap.readable import Cells
from glassgap.tables.rows import Rows
from tests.pages.findings import book


def rows_of(labels, weights=None, **more):
    count = len(labels)
    weights = np.ones(count) if weights is None else weights
    return Rows(
        Cells((), np.empty((count, 0))), np.asarray(labels), weights, np.arange(count), **more
    )


def answers(p, cutoff=0.3):
    return Predictions.at(np.column_stack([1 - p, p]), cutoff)


def draw(seed, count=1500):
    """Forecasts with ties, whose true calibration slope is 0.7."""
    random = np.random.default_rng(seed)
    p = expit(random.normal(-1, 1.3, count).round(1))
    return (random.random(count) < expit(0.2 + 0.7 * logit(p))).astype(np.intp), p, random


@pytest.mark.parametrize("weighted", [False, True])
def test_two_class_figures_equal_the_libraries(weighted):
    y, p, random = draw(0)
    w = 50 * random.lognormal(0, 0.7, len(y)) if weighted else np.ones(len(y))
    found = diagnose(rows_of(y, w), answers(p))
    value = {name: estimate.value for name, estimate in found.estimates.items()}
    area = metrics.roc_auc_score(y, p, sample_weight=w)
    false, true, _ = metrics.roc_curve(y, p, sample_weight=w)
    assert (value["roc_auc"], value["gini"]) == pytest.approx((area, 2 * area - 1))
    assert value["ks"] == pytest.approx((true - false).max())
    assert weighted or value["ks"] == pytest.approx(ks_2samp(p[y == 1], p[y == 0]).statistic)
    assert value["brier"] == pytest.approx(metrics.brier_score_loss(y, p, sample_weight=w))
    grid = np.linspace(0, 1, 51)
    assert found.classes[1].roc == pytest.approx(np.interp(grid, false, true), abs=6e-4)

    family, x = sm.families.Binomial(), logit(p)
    for name, design, offset in (("slope", sm.add_constant(x), None), ("intercept", x**0, x)):
        fit = sm.GLM(y, design, family, offset, var_weights=w / w.mean()).fit(cov_type="HC0")
        ours = found.estimates[f"calibration_{name}"]
        assert ours.value == pytest.approx(fit.params[-1], abs=1e-4)
        assert (ours.low, ours.high) == pytest.approx(fit.conf_int()[-1], abs=1e-3)

    for point in found.cutoffs[:16:3]:
        (tn, fp), (fn, tp) = metrics.confusion_matrix(
            y, p > point.cutoff, sample_weight=w, normalize="all"
        )
        assert point.sensitivity == pytest.approx(tp / (tp + fn))
        assert point.specificity == pytest.approx(tn / (tn + fp))
        assert (point.precision, point.flagged) == pytest.approx((tp / (tp + fp), tp + fp))
        assert point.net_benefit == pytest.approx(tp - fp * point.cutoff / (1 - point.cutoff))
    assert found.classes[1].recall == pytest.approx(
        metrics.recall_score(y, p > 0.3, sample_weight=w)
    )


def test_intervals_hold_the_truth_about_95_times_in_100():
    y, p, _ = draw(0, 400_000)
    truth = diagnose(rows_of(y), answers(p)).estimates
    names = ("ks", "brier", "calibration_slope", "calibration_intercept")
    held = []
    for seed in range(1, 201):
        y, p, _ = draw(seed, 600)
        found = diagnose(rows_of(y), answers(p)).estimates
        held.append([found[name].low <= truth[name].value <= found[name].high for name in names])
    assert np.mean(held, axis=0) == pytest.approx([0.95] * 4, abs=0.045)


def test_folds_rank_on_scales_of_their_own_and_widen_the_intervals():
    y, p, _ = draw(1)
    folds = np.arange(len(y)) % 3
    plain = diagnose(rows_of(y), answers(p), folds)
    shifted = diagnose(rows_of(y), answers(expit(logit(p) + 2 * folds)), folds)
    areas = [metrics.roc_auc_score(y[folds == k], p[folds == k]) for k in range(3)]
    assert shifted.estimates["roc_auc"].value == pytest.approx(np.mean(areas))
    assert shifted.estimates["ks"].value == pytest.approx(plain.estimates["ks"].value)
    assert np.trapezoid(shifted.classes[1].roc, dx=0.02) == pytest.approx(np.mean(areas), abs=0.003)
    alone = diagnose(rows_of(y), answers(p)).estimates["calibration_slope"]
    assert plain.estimates["calibration_slope"].margin == pytest.approx(alone.margin * 2**0.5)


def test_copies_of_a_row_in_one_group_are_no_new_evidence():
    y, p, _ = draw(2, 400)
    once = diagnose(rows_of(y), answers(p)).estimates
    copied = rows_of(np.repeat(y, 5), groups=np.repeat(np.arange(400), 5))
    again = diagnose(copied, answers(np.repeat(p, 5))).estimates
    for name in ("ks", "brier", "calibration_slope"):
        assert again[name].margin == pytest.approx(once[name].margin, rel=1e-3)


def test_several_classes_are_each_held_against_the_rest():
    random = np.random.default_rng(0)
    y = random.integers(3, size=600)
    p = softmax(np.eye(3)[y] + random.normal(size=(600, 3)), axis=1)
    found = diagnose(rows_of(y), Predictions.at(p, None))
    areas = metrics.roc_auc_score(y, p, multi_class="ovr", average=None)
    precision, recall, *_ = metrics.precision_recall_fscore_support(y, p.argmax(axis=1))
    ours = [(each.roc_auc, each.precision, each.recall) for each in found.classes]
    assert ours == pytest.approx(np.column_stack([areas, precision, recall]))
    assert "ks" not in found.estimates and not found.cutoffs


@pytest.mark.parametrize(
    ("labels", "p", "lacking"),
    [
        ([0] * 20, np.linspace(0.1, 0.9, 20), {"roc_auc", "ks", "calibration_intercept"}),
        ([0, 1] * 10, np.full(20, 0.4), {"calibration_slope"}),
        ([0] * 10 + [1] * 10, np.repeat([0.0, 1.0], 10), {"calibration_slope"}),
    ],
)
def test_a_figure_that_does_not_exist_is_left_out(labels, p, lacking):
    found = diagnose(rows_of(labels), answers(p)).estimates
    assert not lacking & set(found)
    assert np.isfinite([(e.value, e.low, e.high) for e in found.values()]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_any_awkward_rows_give_finite_figures(seed):
    """Every study computes these, so a table that trips them would lose its whole result."""
    random = np.random.default_rng(seed)
    count, n_classes = random.choice([2, 5, 12, 70]), random.choice([2, 2, 4])
    labels = random.choice(n_classes, count, p=random.dirichlet([0.5] * n_classes))

    def maybe(values):
        return values if random.random() < 0.4 else None

    def predictor():
        noise = random.normal(size=(count, n_classes)).round(random.choice([0, 3]))
        signal = random.choice([-1, 0, 1, 9]) * np.eye(n_classes)[labels] + noise
        found = Predictions.at(softmax(random.choice([0, 1, 900]) * signal, axis=1), None)
        return KnownPredictions(np.arange(count), found)

    rows = rows_of(
        labels,
        maybe(random.lognormal(0, 4, count)),
        groups=maybe(random.integers(random.choice([1, 4]), size=count)),
        times=maybe(random.random(count)),
        segments={"side": pd.Categorical(np.arange(count) % 2)},
    )
    predictors = {"black_box": predictor(), "recommended": predictor()}
    found = evaluate(predictors, rows, ROC_AUC, maybe(np.arange(count) % 2))
    assert json.dumps(asdict(found), allow_nan=False)
    for estimate in found.diagnostics["recommended"].estimates.values():
        assert estimate.low - 1e-9 <= estimate.value <= estimate.high + 1e-9


def test_no_calibration_bin_describes_fewer_than_ten_rows():
    p = np.repeat([0.05, 0.2, 0.5, 0.99], [1, 40, 30, 2])
    bins = diagnose(rows_of((p > 0.3).astype(np.intp)), answers(p)).calibration
    assert [(observed, rows) for _, observed, rows in bins] == [(0, 41), (1, 32)]


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ((200, 40, 20, 15), [("a", False, 200), ("b", False, 40), (None, True, 35)]),
        ((200, 100, 1), [("a", False, 200), ("b", True, 101)]),
        ((20, 20), []),
    ],
)
def test_small_segments_are_pooled_and_never_named(sizes, expected):
    levels = pd.Categorical(np.repeat(list("abcd")[: len(sizes)], sizes))
    assert [(name, pooled, len(rows)) for name, pooled, rows in partition(levels)] == expected


def test_segments_show_where_the_readable_model_falls_short():
    y, p, random = draw(3, 3000)
    south = np.arange(len(y)) >= 2000
    readable = np.where(south, random.permutation(p) / 2, p)
    rows = rows_of(y, segments={"region": pd.Categorical(np.where(south, "south", None))})
    found = {"black_box": answers(p), "recommended": answers(readable)}
    blank, second = segment_scores(rows, found)["region"]
    assert (blank.level, second.level, blank.gaps["roc_auc"].value) == ("", "south", 0)
    own, flagged = second.predictors["recommended"], readable > 0.3
    area = metrics.roc_auc_score(y[south], readable[south])
    assert own.scores["roc_auc"].value == pytest.approx(area)
    assert second.gaps["roc_auc"].low > 0.1
    assert (own.forecast, own.observed.value) == pytest.approx(
        (readable[south].mean(), y[south].mean())
    )
    wilson = proportion_confint(flagged[south].sum(), 1000, method="wilson")
    assert (own.flagged.low, own.flagged.high) == pytest.approx(wilson)
    assert own.ratio.value == pytest.approx(flagged[south].mean() / flagged[~south].mean())
    assert own.ratio.low < own.ratio.value < own.ratio.high < 1


def test_a_near_copy_stands_in_and_noise_does_not():
    frame, rows, _, models = book()
    random, debt = np.random.default_rng(0), frame["debt ratio"]
    wider = frame.drop(columns="outcome").assign(
        twin=debt + random.normal(0, 2, len(frame)),
        codes=random.integers(150, size=len(frame)).astype(str),
    )
    rows = replace(rows, cells=Cells.from_frame(wider))
    found = stand_ins(models["points_table"], rows, rows.positions)
    assert list(found["debt ratio"]) == ["twin"] and found["debt ratio"]["twin"] > 0.8
    assert found["job"] == {}

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from benchmarks.interval_coverage import SCENARIOS, Scenario, coverage, near_twins
from glassgap.evaluation.evaluate import evaluate
from glassgap.evaluation.intervals import paired, resampled
from glassgap.evaluation.predictors import KnownPredictions, Predictions
from glassgap.evaluation.scorers import SCORERS
from glassgap.readable import Cells
from glassgap.records import Estimate, Verdict
from glassgap.settings import METRICS
from glassgap.tables.rows import Rows

every_metric = pytest.mark.parametrize("metric", METRICS)


def noisy(labels, signal, seed, n_classes=2):
    noise = np.random.default_rng(seed).normal(size=(len(labels), n_classes))
    odds = np.exp((signal * np.eye(n_classes)[labels] + noise).round(1))
    return Predictions(odds / odds.sum(axis=1, keepdims=True), odds.argmax(axis=1))


def rows_of(labels, groups=None, weights=None):
    count = len(labels)
    weights = np.ones(count) if weights is None else weights
    return Rows(Cells((), np.empty((count, 0))), labels, weights, np.arange(count), groups)


def judged(labels, black_box, white_box, metric="f1", **more):
    rows, models = rows_of(labels, **more), {"black_box": black_box, "white_box": white_box}
    predictors = {name: KnownPredictions.of([(rows, found)]) for name, found in models.items()}
    return evaluate(predictors, rows, SCORERS[metric])


def verdict_on(labels, *models, leak=False, **more):
    gap = judged(labels, *models, **more).gaps["white_box"]
    return Verdict.of(gap, 0.02, rows=len(labels), leak=leak)


@pytest.mark.parametrize("scenario", [SCENARIOS[0], SCENARIOS[6], SCENARIOS[12], SCENARIOS[-2]])
@every_metric
def test_the_interval_covers_with_few_rows_classes_groups_and_time(scenario, metric):
    assert coverage(scenario, metric, trials=150)[0] >= 0.92


@every_metric
def test_the_interval_covers_when_the_models_often_agree_on_every_test_row(metric):
    assert coverage(near_twins("", 25, 0.08), metric, trials=150)[0] >= 0.92


def test_the_interval_is_no_wider_than_needed_on_many_rows():
    assert 0.92 <= coverage(Scenario("", 5000), "f1", trials=400)[0] <= 0.98


@pytest.mark.parametrize("n_classes", [2, 3])
@every_metric
def test_the_margin_on_many_rows_is_the_bootstraps(metric, n_classes):
    rng = np.random.default_rng(0)
    labels = rng.choice([0, *range(n_classes)], 4000)
    models = noisy(labels, 1.5, 1, n_classes), noisy(labels, 0.8, 2, n_classes)

    def gap(rows):
        a, b = (SCORERS[metric].score(labels[rows], m.take(rows), np.ones(4000)) for m in models)
        return a - b

    spread = np.std([gap(rng.integers(4000, size=4000)) for _ in range(250)])
    margin = paired(SCORERS[metric], rows_of(labels), *models).margin
    assert margin == pytest.approx(1.96 * spread, rel=0.12)


@pytest.mark.parametrize(
    ("rows", "signal", "leak", "ruling"),
    [
        (30, 2, False, "too little data to tell"),
        (3000, 2, False, "good enough"),
        (3000, 1, False, "not good enough"),
        (3000, 2, True, "check this column first"),
    ],
)
def test_rulings(rows, signal, leak, ruling):
    labels = np.arange(rows) % 2
    black_box, white_box = noisy(labels, 2, 0), noisy(labels, signal, 0)
    verdict = verdict_on(labels, black_box, white_box, leak=leak)
    gap = f1_score(labels, black_box.decisions) - f1_score(labels, white_box.decisions)
    assert verdict.ruling == ruling
    assert verdict.low < verdict.gap == pytest.approx(gap)


def test_copies_of_a_row_within_its_group_add_no_certainty():
    labels = np.arange(60) % 2
    models = noisy(labels, 2, 0), noisy(labels, 1, 1)
    rows = np.arange(60).repeat(20)
    copies = (Predictions(m.probabilities[rows], m.decisions[rows]) for m in models)
    once = verdict_on(labels, *models)
    grouped = verdict_on(labels[rows], *copies, groups=rows)
    assert (grouped.low, grouped.high) == pytest.approx((once.low, once.high))


@pytest.mark.parametrize(
    ("labels", "split"),
    [([0] * 50, {}), ([1], {}), ([0, 1] * 500, {"groups": np.full(1000, 7)})],
)
def test_one_class_one_row_or_one_group_tells_nothing(labels, split):
    labels = np.array(labels)
    verdict = verdict_on(labels, noisy(labels, 9, 0), noisy(labels, 9, 0), **split)
    assert (verdict.ruling, verdict.low, verdict.high) == ("too little data to tell", -1, 1)


@pytest.mark.parametrize(
    ("metric", "constant"), [*zip(METRICS, (0.4, 0.75, 0.5, 0.5), strict=True)]
)
def test_noise_does_not_beat_a_constant_guess(metric, constant):
    labels = (np.arange(800) % 4 == 0).astype(int)
    useless = judged(labels, noisy(labels, 0, 0), noisy(labels, 0, 1), metric)
    assert useless.constant_score == pytest.approx(constant)
    assert not useless.beats_constant
    assert judged(labels, noisy(labels, 0, 0), noisy(labels, 3, 1), metric).beats_constant


def test_a_few_heavy_rows_widen_the_interval():
    labels = np.arange(2000) % 2
    models, weights = (
        (noisy(labels, 2, 0), noisy(labels, 1, 1)),
        np.where(np.arange(2000) < 50, 500.0, 1),
    )
    even, uneven = (verdict_on(labels, *models, weights=w) for w in (None, weights))
    assert uneven.high - uneven.gap > 4 * (even.high - even.gap)


def test_cross_fitting_doubles_the_variance_of_independent_rows():
    labels, scorer = np.arange(20_000) % 2, SCORERS["roc_auc"]
    arguments = (scorer, rows_of(labels), noisy(labels, 1, 0), noisy(labels, 0.5, 1))
    ratio = paired(*arguments, np.arange(20_000) // 5000).margin / paired(*arguments).margin
    assert ratio == pytest.approx(2**0.5, rel=0.01)


def test_the_rows_that_an_undecided_verdict_asks_for_would_decide_it():
    labels = np.arange(600) % 2
    models = noisy(labels, 1.5, 0), noisy(labels, 1.5, 1)
    first = verdict_on(labels, *models, metric="accuracy")
    assert first.ruling == "too little data to tell"
    for share, decided in ((0.7, False), (1.4, True)):
        rows = np.tile(np.arange(600), round(share * (first.more_rows + 600) / 600))
        more = verdict_on(labels[rows], *(m.take(rows) for m in models), metric="accuracy")
        assert (more.ruling != first.ruling) == decided


def splits(gaps, margin):
    return [Estimate(gap, gap - margin, gap + margin) for gap in gaps]


def test_repeated_holdouts_use_the_corrected_resampled_t():
    gaps = [0.05, 0.09, 0.06, 0.08, 0.07]
    pooled = resampled(splits(gaps, 0.01), test_share=0.25)
    scale = stats.tstd(gaps) * (1 / 5 + 250 / 750) ** 0.5
    assert (pooled.low, pooled.high) == pytest.approx(stats.t.interval(0.95, 4, 0.07, scale))


def test_equal_gaps_on_small_splits_do_not_close_the_interval():
    assert resampled(splits([0, 0, 0], 0.12), test_share=0.25).high > 0.08
    assert coverage(near_twins("", 25, 0.03), "accuracy", trials=100, repeats=3)[0] >= 0.92

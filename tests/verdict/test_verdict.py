import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import confusion_matrix, f1_score

from benchmarks.interval_coverage import SCENARIOS, Scenario, coverage, near_twins
from glassgap.evaluation.diagnostics import diagnose
from glassgap.evaluation.intervals import paired
from glassgap.evaluation.metrics import score
from glassgap.evaluation.verdict import assess, pool
from glassgap.records import Assessment, Evidence, Predictions, Verdict
from glassgap.settings import METRICS

every_metric = pytest.mark.parametrize("metric", METRICS)


def noisy(labels, signal, seed, n_classes=2):
    noise = np.random.default_rng(seed).normal(size=(len(labels), n_classes))
    odds = np.exp((signal * np.eye(n_classes)[labels] + noise).round(1))
    return Predictions(odds / odds.sum(axis=1, keepdims=True), odds.argmax(axis=1))


def judge(labels, black_box, white_box, metric="f1", suspects=False, **split):
    evidence = Evidence(labels, {"black_box": black_box, "white_box": white_box}, **split)
    return assess(evidence, metric, 0.02, suspects=suspects)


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
        a, b = (
            score(metric, labels[rows], m.probabilities[rows], m.decisions[rows]) for m in models
        )
        return a - b

    spread = np.std([gap(rng.integers(4000, size=4000)) for _ in range(250)])
    margin = paired(Evidence(labels, {}), metric, *models).margin
    assert margin == pytest.approx(1.96 * spread, rel=0.12)


@pytest.mark.parametrize(
    ("rows", "signal", "suspects", "ruling"),
    [
        (30, 2, False, "too little data to tell"),
        (3000, 2, False, "good enough"),
        (3000, 1, False, "not good enough"),
        (3000, 2, True, "check this column first"),
    ],
)
def test_rulings(rows, signal, suspects, ruling):
    labels = np.arange(rows) % 2
    black_box, white_box = noisy(labels, 2, 0), noisy(labels, signal, 0)
    verdict = judge(labels, black_box, white_box, suspects=suspects).verdicts["white_box"]
    gap = f1_score(labels, black_box.decisions) - f1_score(labels, white_box.decisions)
    assert verdict.ruling == ruling
    assert verdict.low < verdict.gap == pytest.approx(gap)


def test_copies_of_a_row_within_its_group_add_no_certainty():
    labels = np.arange(60) % 2
    models = noisy(labels, 2, 0), noisy(labels, 1, 1)
    rows = np.arange(60).repeat(20)
    copies = (Predictions(m.probabilities[rows], m.decisions[rows]) for m in models)
    once = judge(labels, *models).verdicts["white_box"]
    grouped = judge(labels[rows], *copies, split="groups", groups=rows).verdicts["white_box"]
    assert (grouped.low, grouped.high) == pytest.approx((once.low, once.high))


@pytest.mark.parametrize(
    ("labels", "split"),
    [([0] * 50, {}), ([1], {}), ([0, 1] * 500, {"split": "groups", "groups": np.full(1000, 7)})],
)
def test_one_class_one_row_or_one_group_tells_nothing(labels, split):
    labels = np.array(labels)
    verdict = judge(labels, noisy(labels, 9, 0), noisy(labels, 9, 0), **split).verdicts["white_box"]
    assert (verdict.ruling, verdict.low, verdict.high) == ("too little data to tell", -1, 1)


@pytest.mark.parametrize(
    ("metric", "constant"), [*zip(METRICS, (0.4, 0.75, 0.5, 0.5), strict=True)]
)
def test_noise_does_not_beat_a_constant_guess(metric, constant):
    labels = (np.arange(800) % 4 == 0).astype(int)
    useless = judge(labels, noisy(labels, 0, 0), noisy(labels, 0, 1), metric)
    assert useless.constant_score == pytest.approx(constant)
    assert not useless.beats_constant
    assert judge(labels, noisy(labels, 0, 0), noisy(labels, 3, 1), metric).beats_constant


def test_without_a_black_box_there_are_diagnostics_but_no_verdicts():
    labels = np.arange(90) % 3
    answers = noisy(labels, 1, 0, 3)
    found = assess(Evidence(labels, {"surrogate": answers}), "f1", 0.02, suspects=False)
    diagnostics = found.diagnostics["surrogate"]
    assert not found.verdicts
    assert diagnostics.confusion == confusion_matrix(labels, answers.decisions).tolist()
    right = sum(rate * rows for _, rate, rows in diagnostics.calibration)
    assert right == pytest.approx((labels == answers.decisions).sum())


def test_each_leaf_is_a_bin_of_its_own():
    risk = np.array([0.1] * 4 + [0.8] * 2)
    answers = Predictions(np.column_stack([1 - risk, risk]), (risk > 0.5).astype(int))
    found = diagnose(np.array([0, 0, 0, 1, 1, 1]), answers).calibration
    np.testing.assert_allclose(found, [(0.1, 0.25, 4), (0.8, 1, 2)])


def splits(gaps, margin):
    verdicts = (Verdict("good enough", gap, gap - margin, gap + margin, "") for gap in gaps)
    return [Assessment({"surrogate": v}, {}, i, True) for i, v in enumerate(verdicts)]


def test_repeats_use_the_corrected_resampled_t():
    gaps = [0.05, 0.09, 0.06, 0.08, 0.07]
    pooled = pool(splits(gaps, 0.01), 0.02, suspects=False, test_share=0.25)
    scale = stats.tstd(gaps) * (1 / 5 + 250 / 750) ** 0.5
    verdict = pooled.verdicts["surrogate"]
    assert (verdict.low, verdict.high) == pytest.approx(stats.t.interval(0.95, 4, 0.07, scale))
    assert (verdict.ruling, pooled.constant_score) == ("not good enough", 0)


def test_equal_gaps_on_small_splits_do_not_close_the_interval():
    pooled = pool(splits([0, 0, 0], 0.12), 0.02, suspects=False, test_share=0.25)
    assert pooled.verdicts["surrogate"].ruling == "too little data to tell"
    assert coverage(near_twins("", 25, 0.03), "accuracy", trials=100, repeats=3)[0] >= 0.92

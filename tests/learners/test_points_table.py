"""The points table's learner, on tables whose true risk is known."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from glassgap import PointsTableClassifier
from glassgap.encoding.training_set import TrainingSet
from glassgap.errors import InputError
from glassgap.learners.points_table import segments
from glassgap.learners.points_table.binning import Steps
from glassgap.learners.points_table.table import as_table
from glassgap.learners.points_table.thresholds import roundest
from glassgap.learners.points_table.variables import Prebinned
from glassgap.readable import Cells


def draw(frame, log_odds, seed=0):
    return np.random.default_rng(seed + 99).random(len(frame)) < expit(np.asarray(log_odds, float))


def patients(rows=6000, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 90, rows),
            "income": random.lognormal(10.5, 0.6, rows).round(),
            "falls": random.poisson(0.7, rows),
            "ward": random.choice(list("abcdefgh"), rows),
            **{f"noise{j}": random.standard_normal(rows) for j in range(3)},
        }
    )
    log_odds = 0.04 * (frame["age"] - 60) + 1.5 * (frame["income"] <= 30000) - 2
    return frame, log_odds + 0.5 * frame["falls"] + frame["ward"].isin(["a", "b"])


def fit(frame, y, columns=None, **params):
    return PointsTableClassifier(**params).fit(frame, y, columns=columns).model_


def block(model, name):
    return next(block for block in model.blocks if block.column.name == name)


def ordinary(model, name):
    return [b for b in block(model, name).bins if b.condition.has_ordinary]


def thresholds(model, name):
    return [b.condition.high for b in ordinary(model, name)][:-1]


def names(model):
    return {column.name for column in model.columns}


def risks(model, frame, name, values):
    rows = frame.iloc[[0] * len(values)].assign(**{name: values})
    return model.predict(rows)["probability"].to_numpy()


@pytest.mark.parametrize("seed", range(3))
def test_comes_close_to_the_true_risk_with_the_true_variables(seed):
    frame, log_odds = patients(seed=seed)
    model = fit(frame, draw(frame, log_odds, seed))
    assert names(model) == {"age", "income", "falls", "ward"}
    assert 30000 in thresholds(model, "income")
    fresh, truth = patients(seed=10)
    y, risk = draw(fresh, truth), model.predict(fresh)["probability"]
    assert roc_auc_score(y, risk) > roc_auc_score(y, truth) - 0.01
    assert np.abs(risk - expit(truth)).mean() < 0.035


@pytest.mark.parametrize("seed", range(6))
def test_every_block_is_fit_to_sign(seed):
    frame, log_odds = patients(800 * (seed + 1), seed)
    model = fit(frame, draw(frame, log_odds, seed))
    for name in names(model):
        bins = ordinary(model, name)
        steps = np.diff([b.points[0] for b in bins])
        assert 2 <= len(bins) <= 6
        assert min(b.points[0] for b in bins) == 0
        assert min(b.rows for b in bins) >= 30
        assert (steps > 0).all() or (steps < 0).all()
        assert (steps * np.diff([b.counts[1] / sum(b.counts) for b in bins]) > 0).all()


def test_a_sharp_jump_keeps_its_digits_and_a_slope_gets_round_thresholds():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(0, 1000, 5000) for name in ("jump", "slope")})
    model = fit(frame, draw(frame, 8 * (frame["jump"] > 437) - 5.5 + frame["slope"] / 300))
    assert thresholds(model, "jump") == [437]
    assert all(threshold % 50 == 0 for threshold in thresholds(model, "slope"))


def test_one_clear_turn_is_kept_and_more_need_free():
    frame = pd.DataFrame({"x": np.random.default_rng(0).random(6000)})
    y = draw(frame, 2 * np.sin(3 * np.pi * frame["x"]))

    def turns(columns):
        points = [b.points[0] for b in ordinary(fit(frame, y, columns), "x")]
        return np.count_nonzero(np.diff(np.sign(np.diff(points))))

    assert [turns({"x": {"direction": d}}) for d in ("up", "free")] == [0, 2]
    assert turns(None) == 1


def test_bins_that_rounding_merges_at_a_turn_still_follow_their_rates():
    x = np.repeat([0, 1, 2, 3], 1000)
    y = np.tile(np.arange(1000), 4) < np.repeat([400, 20, 60, 300], 1000)
    train = TrainingSet.of(Cells.from_frame(pd.DataFrame({"x": x})), y.astype(int), (0, 1))
    steps = Steps(np.array([0, 1, 2, 3, -1]), np.array([[0.001, 0, 0.5, 2, 0.6]]))
    model = as_table(Prebinned.of(train).variables, [steps], np.zeros(1), (0, 1))
    assert thresholds(model, "x") == [2]


def test_a_variable_that_contradicts_its_own_rates_is_left_out_unless_the_user_says_so():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"old": random.random(8000) < 0.5}).astype(int)
    frame["treated"] = (random.random(8000) < 0.2 + 0.6 * frame["old"]).astype(int)
    y = draw(frame, 3 * frame["old"] - 0.7 * frame["treated"] - 2)
    assert y[frame["treated"] == 1].mean() > y[frame["treated"] == 0].mean()
    assert names(fit(frame, y)) == {"old"}
    model = fit(frame, y, {"treated": {"direction": "down"}})
    assert np.diff(risks(model, frame, "treated", [0, 1])) < -0.03


@pytest.mark.parametrize("direction", ["up", "down"])
def test_a_stated_direction_holds_for_every_input_whatever_the_data_say(direction):
    frame, log_odds = patients(3000)
    order = [*"hagbfcez", "d"]
    stated = {"direction": direction, "required": True}
    model = fit(frame, draw(frame, log_odds), {"age": stated, "ward": stated | {"order": order}})
    sign = 1 if direction == "up" else -1
    assert names(model) >= {"age", "ward"}
    assert (sign * np.diff(risks(model, frame, "age", np.arange(-50, 200))) >= 0).all()
    assert (sign * np.diff(risks(model, frame, "ward", order)) >= 0).all()


def test_stated_thresholds_and_required_columns_are_used():
    frame, log_odds = patients(3000)
    y = draw(frame, log_odds)
    columns = {"age": {"bins": [33, 34, 61.5, 300]}, "noise0": {"required": True}}
    model = fit(frame, y, columns, max_size=3)
    assert thresholds(model, "age") == [33, 34, 61.5, 300]
    assert names(model) == {"age", "income", "noise0"}
    with pytest.raises(InputError, match=r"2 columns are required .*'falls'.* limit is 1"):
        fit(frame, y, {"age": {"required": True}, "falls": {"required": True}}, max_size=1)


def test_blanks_and_codes_stand_apart_and_a_neutral_blank_gets_the_average():
    frame, log_odds = patients()
    part = np.arange(len(frame)) % 10
    y = draw(frame, log_odds + 2 * (part == 0) - 2 * (part == 1))
    frame["age"] = np.select([part == 0, part == 1], [np.nan, 999], frame["age"])
    special = {"special": {999: "refused"}}
    blank, code, middle = risks(fit(frame, y, {"age": special}), frame, "age", [np.nan, 999, 55])
    assert code < middle - 0.05 < middle + 0.2 < blank
    age = block(fit(frame, y, {"age": special | {"blank": "neutral"}}), "age")
    assert age.blank_bin.points[0] == pytest.approx(age.shares @ age.points[:, 0], abs=1)


def test_what_training_never_saw_gets_neutral_points():
    frame, log_odds = patients()
    model = fit(frame, draw(frame, log_odds))
    for each in model.blocks:
        assert each.blank_bin.points[0] == pytest.approx(each.shares @ each.points[:, 0], abs=1)
    unseen, usual, high = risks(model, frame, "ward", ["new", "e", "a"])
    assert abs(unseen - usual) < abs(unseen - high)


def test_a_few_blanks_get_no_bin_of_their_own():
    frame, log_odds = patients(2000)
    y = draw(frame, log_odds)
    frame.loc[np.flatnonzero(y)[:8], "age"] = np.nan
    assert block(fit(frame, y), "age").blank_bin.condition.has_ordinary


def test_levels_fit_on_a_line_and_rare_ones_are_never_named():
    random = np.random.default_rng(0)
    town = np.r_[random.integers(80, size=12000), [80] * 9]
    frame = pd.DataFrame({"town": [f"Little Town {k}" for k in town]})
    model = fit(frame, draw(frame, np.r_[random.standard_normal(80), 9][town]))
    listed = [b.condition.levels for b in ordinary(model, "town") if not b.condition.negated]
    assert len(listed) >= 3
    assert all(len(", ".join(f'"{level}"' for level in levels)) <= 60 for levels in listed)
    assert "Little Town 80" not in repr(model)


@pytest.mark.parametrize("size", [1, 7])
def test_the_risks_of_a_rare_event_average_to_its_rate(size):
    frame, log_odds = patients(50000)
    y = draw(frame, 2 * log_odds - 6)
    risk = fit(frame, y, max_size=size).predict(frame)["probability"]
    assert risk.mean() == pytest.approx(y.mean(), rel=0.05)


def test_three_classes_come_close_to_their_true_probabilities():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.integers(4, size=9000), "g": random.choice([*"pqr"], 9000)})
    scores = np.column_stack([frame["x"] - 1.5, 2.0 * (frame["g"] == "p"), 1.0 * (frame["x"] == 1)])
    y = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    truth = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    fitted = PointsTableClassifier().fit(frame, y)
    assert np.abs(fitted.predict_proba(frame) - truth).mean() < 0.015


def test_weights_shift_the_risk_and_their_scale_changes_nothing():
    frame, log_odds = patients(2000)
    y = draw(frame, log_odds)
    weights = np.where(y, 0.3, 1) * np.random.default_rng(0).uniform(1, 2, len(y))
    one, other = (PointsTableClassifier().fit(frame, y, weights * k) for k in (1, 1024))
    assert one.model_ == other.model_
    mean = np.average(one.predict_proba(frame)[:, 1], weights=weights)
    assert mean == pytest.approx(np.average(y, weights=weights), abs=0.005)


def test_a_teacher_teaches_what_few_labels_cannot():
    errors = np.zeros(2)
    for seed in range(4):
        frame, log_odds = patients(400, seed)
        truth = expit(log_odds.to_numpy(float))
        labels = draw(frame, log_odds, seed).astype(int)
        real = TrainingSet.of(Cells.from_frame(frame), labels, (0, 1))
        taught = replace(real, targets=np.column_stack([1 - truth, truth]), real=real)
        models = map(PointsTableClassifier().learn, (real, taught))
        errors += [np.abs(m.probabilities(real.cells)[:, 1] - truth).mean() for m in models]
    assert errors[1] < 0.9 * errors[0]


def test_finds_the_few_columns_that_matter_among_many():
    frame, log_odds = patients(3000)
    noise = pd.DataFrame(np.random.default_rng(1).standard_normal((3000, 300))).add_prefix("z")
    model = fit(pd.concat([noise, frame], axis=1), draw(frame, log_odds))
    assert names(model) >= {"age", "income", "falls", "ward"}
    assert model.size <= 5


def test_the_order_of_rows_and_columns_changes_nothing():
    frame, log_odds = patients(2000)
    y = draw(frame, log_odds)
    one, other = fit(frame, y), fit(frame.iloc[::-1, ::-1], y[::-1])
    assert str(one) == str(other)


@pytest.mark.parametrize("seed", range(20))
def test_the_search_for_cuts_matches_brute_force(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(5, 60, 7).astype(float)
    values, prices = random.standard_normal(7), random.random(6)
    events = rows * expit(values + random.standard_normal(7) / 2)

    def saving(cuts):
        starts = np.flatnonzero([True, *cuts])
        size, total, hits = (np.add.reduceat(x, starts) for x in (rows, rows * values, events))
        rises, rates = np.diff(total / size), hits / size
        noise = rates * (1 - rates) / size
        least = segments.MIN_DIFFERENCE * np.sqrt(noise[1:] + noise[:-1])
        signs = np.sign(rises).tolist()
        valley = all(a <= b for a, b in pairwise(signs)) and signs[:1] != [1]
        if not valley or len(starts) > 4 or size.min() < 25 or any(np.diff(rates) * signs < least):
            return -np.inf
        return (total**2 / size).sum() / 2 - total.sum() ** 2 / size.sum() / 2 - prices @ cuts

    slots = (rows * values)[None], rows[None], rows, np.array([rows - events, events])
    bins, saved = segments.segment(*slots, prices, 25.0, 4, segments.VALLEY)
    best = max(saving(np.array(cuts)) for cuts in product([False, True], repeat=6))
    assert saved == pytest.approx(best, abs=1e-6)
    assert saving(np.diff(bins) > 0) == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [(43, 52, 50), (31, 38, 35), (0.2991, 0.31, 0.3), (-3, 8, 0), (-1270, -1130, -1200), (4, 5, 4)],
)
def test_the_roundest_number_is_the_one_that_a_person_would_pick(low, high, expected):
    assert roundest(float(low), float(high), (low + high) / 2)[0] == expected


@pytest.mark.parametrize("scale", [1e-300, 1e-7, 1e15, 1e300])
def test_any_scale_of_numbers_is_binned(scale):
    x = np.arange(-100.0, 100)[:, None] * scale
    assert (
        PointsTableClassifier().fit(x, x[:, 0] > 30 * scale).score(x, x[:, 0] > 30 * scale) > 0.98
    )

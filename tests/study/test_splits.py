import numpy as np
import pytest

from glassgap.errors import InputError
from glassgap.settings import Settings
from glassgap.study.recipe import load_recipe
from glassgap.study.splits import earliest, split, stratified_order
from glassgap.tables.prepare import prepare
from tests.made_up import loans

RECIPE = load_recipe("default")[0]


def splits_of(frame, **options):
    return split(prepare(frame, "loans", Settings(target="default", **options)), RECIPE, 0)


def sides(splits):
    yield splits.train, splits.test
    yield from ((splits.train[fit], splits.train[check]) for fit, check in splits.folds)


def test_a_small_table_repeats_its_folds_and_each_round_covers_every_row_once():
    splits = splits_of(loans(200))
    rounds = [splits.folds[start : start + 5] for start in range(0, len(splits.folds), 5)]
    assert len(rounds) > 1 and len(splits_of(loans(2000)).folds) == 5
    assert all(
        sorted(np.concatenate([check for _, check in r])) == list(range(150)) for r in rounds
    )
    assert set(rounds[0][0][1]) != set(rounds[1][0][1])


def test_a_group_is_never_on_both_sides():
    person = np.random.default_rng(0).integers(40, size=300)
    for fit, check in sides(splits_of(loans(300).assign(person=person), group="person")):
        assert len(check) and not set(person[fit]) & set(person[check])


def test_models_learn_only_from_strictly_earlier_rows():
    month = np.random.default_rng(0).integers(24, size=400)
    splits = splits_of(loans(400).assign(month=month), time="month")
    assert len(splits.test) == pytest.approx(100, abs=15) and len(splits.folds) == 5
    assert all(month[fit].max() < month[check].min() for fit, check in sides(splits))


def test_time_and_groups_hold_together():
    day = np.arange(400)
    frame = loans(400).assign(day=day, person=day // 7)
    for fit, check in sides(splits_of(frame, time="day", group="person")):
        assert day[fit].max() // 7 < day[check].min() // 7


@pytest.mark.parametrize(
    ("option", "values", "cause"),
    [("group", np.arange(200) % 4, "4 groups"), ("time", np.arange(200) % 2, "distinct times")],
)
def test_too_few_groups_or_times_are_named(option, values, cause):
    with pytest.raises(InputError, match=cause):
        splits_of(loans(200).assign(key=values), **{option: "key"})


def test_a_capped_sample_is_stratified_and_keeps_a_rare_class():
    labels = np.repeat([0, 1, 2], [7000, 2992, 8])
    counts = np.bincount(labels[earliest(np.arange(10_000), stratified_order(labels, 0), 205)])
    assert counts.tolist() == pytest.approx([140, 60, 5], abs=1)

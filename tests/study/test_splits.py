import numpy as np
import pytest

from glassgap.errors import InputError
from glassgap.run.splits import lay_out
from glassgap.settings import Settings
from glassgap.study.folds import partition, stratified_sample
from glassgap.study.recipe import Recipe
from glassgap.tables.prepare import prepare
from tests.made_up import loans
from tests.support import TINY

both_ways = pytest.mark.parametrize("judged_on", ["holdout", "every_row"])


def layout_of(frame, judged_on="holdout", **options):
    recipe = Recipe(format_version=2, entries=TINY, judged_on=judged_on, repeat_rows=600)
    return lay_out(prepare(frame, "loans", Settings(target="default", **options)), recipe, 0)


def sides(layout):
    for index, split in enumerate(layout.splits):
        if index in layout.tests:
            yield split.train, layout.tests[index]
        yield from ((split.train[train], split.train[rows]) for train, rows in split.folds)


def test_a_small_table_repeats_its_folds_and_each_round_covers_every_row_once():
    [split] = layout_of(loans(200)).splits
    rounds = [split.folds[start : start + 5] for start in range(0, len(split.folds), 5)]
    assert len(rounds) > 1 and len(layout_of(loans(2000)).splits[0].folds) == 5
    for folds in rounds:
        assert sorted(np.concatenate([fold.validation for fold in folds])) == list(range(150))
    assert set(rounds[0][0].validation) != set(rounds[1][0].validation)


def test_cross_fitting_judges_every_row_once_and_ships_a_selection_on_all():
    layout = layout_of(loans(300), "every_row")
    assert layout.kind == "cross_fit" and 0 not in layout.tests
    assert list(layout.splits[0].train) == list(range(300))
    assert sorted(np.concatenate(list(layout.tests.values()))) == list(range(300))
    assert not any(set(train) & set(rows) for train, rows in sides(layout))


def test_a_table_with_many_events_keeps_one_holdout_and_still_ships_on_all_rows():
    layout = layout_of(loans(9000), "every_row")
    assert (layout.kind, len(layout.splits[0].train), len(layout.tests)) == ("refit", 9000, 1)


@both_ways
@pytest.mark.parametrize("people", [40, 700])
def test_a_group_is_never_on_both_sides(judged_on, people):
    person = np.random.default_rng(0).integers(people, size=1500)
    layout = layout_of(loans(1500).assign(person=person), judged_on, group="person")
    assert all(
        len(rows) and not set(person[train]) & set(person[rows]) for train, rows in sides(layout)
    )


def test_many_groups_make_even_stratified_folds():
    random = np.random.default_rng(0)
    groups, labels = random.integers(3000, size=6000), (random.random(6000) < 0.1).astype(int)
    numbers = partition(labels, groups, 4, np.random.RandomState(0))
    assert np.bincount(numbers) == pytest.approx(1500, rel=0.02)
    assert np.bincount(numbers, labels) == pytest.approx(labels.sum() / 4, rel=0.15)


@pytest.mark.parametrize(("judged_on", "judged"), [("holdout", 100), ("every_row", 200)])
def test_models_learn_only_from_strictly_earlier_rows(judged_on, judged):
    month = np.random.default_rng(0).integers(24, size=400)
    layout = layout_of(loans(400).assign(month=month), judged_on, time="month")
    assert sum(map(len, layout.tests.values())) == pytest.approx(judged, abs=15)
    assert all(month[train].max() < month[rows].min() for train, rows in sides(layout))


def test_few_moments_are_judged_on_the_last_alone():
    layout = layout_of(loans(400).assign(year=np.arange(400) // 100), "every_row", time="year")
    assert (layout.kind, list(layout.tests[1])) == ("refit", list(range(300, 400)))


@both_ways
def test_time_and_groups_hold_together(judged_on):
    day = np.arange(400)
    frame = loans(400).assign(day=day, person=day // 7)
    for train, rows in sides(layout_of(frame, judged_on, time="day", group="person")):
        assert day[train].max() // 7 < day[rows].min() // 7


@both_ways
@pytest.mark.parametrize(
    ("option", "values", "cause"),
    [("group", np.arange(200) % 4, "4 groups"), ("time", np.arange(200) % 2, "distinct times")],
)
def test_too_few_groups_or_times_are_named(judged_on, option, values, cause):
    with pytest.raises(InputError, match=cause):
        layout_of(loans(200).assign(key=values), judged_on, **{option: "key"})


def test_a_capped_sample_is_stratified_and_keeps_a_rare_class():
    labels = np.repeat([0, 1, 2], [7000, 2992, 8])
    counts = np.bincount(labels[stratified_sample(labels, 205, 0)])
    assert counts.tolist() == pytest.approx([140, 60, 5], abs=1)

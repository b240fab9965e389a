import pytest

from glassgap.settings import Settings
from glassgap.study.definition import Study
from tests.made_up import loans
from tests.support import findings, write_recipe


def trials(folder, search, first=(), budget=8, **settings):
    space = {
        "estimator": "sklearn.neighbors.KNeighborsClassifier",
        "search": search,
        "first": list(first),
    }
    entries = [{"model": "knn", "role": "black_box", "trials": budget}]
    recipe = write_recipe(folder, entries, {"knn": space}, judged_on="holdout", **settings)
    [record] = findings(loans(400), recipe).records
    return record.trials


def test_the_sampler_follows_the_first_settings_and_uses_the_range(tmp_path):
    search = {"n_neighbors": {"low": 1, "high": 150, "integer": True}}
    found = trials(tmp_path, search, [{"n_neighbors": 5}, {"n_neighbors": 9}])
    assert [trial["sampled"] for trial in found] == [False] * 2 + [True] * 6
    values = [trial["n_neighbors"] for trial in found]
    assert values[:2] == [5, 9] and len(set(values)) == 8 and max(values) > 20


def test_a_small_space_is_tried_whole_and_once(tmp_path):
    found = trials(tmp_path, {"n_neighbors": {"choices": [3, 4, 5, 6, 7, 8]}}, budget=20)
    assert sorted(trial["n_neighbors"] for trial in found) == [3, 4, 5, 6, 7, 8]


@pytest.mark.parametrize(("patience", "state"), [(0.7, "PRUNED"), (100, "COMPLETE")])
def test_a_hopeless_trial_is_stopped_and_a_failed_one_keeps_its_cause(tmp_path, patience, state):
    values = [15, 1, 5000]
    first = [{"n_neighbors": value} for value in values]
    found = trials(tmp_path, {"n_neighbors": {"choices": values}}, first, patience=patience)
    assert [trial["state"] for trial in found] == ["COMPLETE", state, "FAIL"]
    assert (found[1]["folds"] < 5) == (state == "PRUNED")
    assert "n_neighbors" in found[2]["cause"]


@pytest.mark.parametrize("recipe", ["benchmark", "thorough"])
def test_the_sampler_proposes_most_trials_of_every_entry(recipe):
    study = Study.load(Settings(recipe=recipe))
    for entry in study.recipe.entries:
        if not study.is_ensemble(entry):
            assert entry.trials > 2 * len(study.search(entry).first), entry.name

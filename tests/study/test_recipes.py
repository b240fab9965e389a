import pytest

from glassgap.errors import InputError
from glassgap.run import offline
from glassgap.settings import Settings
from glassgap.study.definition import Study
from tests.made_up import loans
from tests.support import ROOT, TINY, contest, write_recipe

KNN = {
    "estimator": "sklearn.neighbors.KNeighborsClassifier",
    "search": {"n_neighbors": {"low": 1, "high": 25, "integer": True}},
}


def test_every_built_in_search_space_is_used_by_a_recipe_that_loads():
    studies = [
        Study.load(Settings(recipe=path.stem)) for path in (ROOT / "pipelines").glob("*.yaml")
    ]
    used = {name for study in studies for name in study.spaces}
    assert used == {path.stem for path in (ROOT / "search_spaces").glob("*.yaml")}


@pytest.mark.parametrize("space", [KNN, {"estimator": "sklearn.svm.LinearSVC"}])
def test_any_classifier_joins_with_one_file_and_one_line(tmp_path, space):
    entries = [{"model": "mine", "role": "black_box", "trials": 6}, TINY[-1]]
    mine, surrogate = (
        contest(loans(200), write_recipe(tmp_path, entries, {"mine": space})).findings().records
    )
    assert len(mine.trials) == (6 if space is KNN else 1)
    assert mine.metrics["test_roc_auc"] > 0.8 and surrogate.teacher == "mine"


@pytest.fixture
def study_id(tmp_path):
    def study(entries=({"model": "knn", "role": "black_box"},), space=KNN, **options):
        recipe = write_recipe(tmp_path, list(entries), {"knn": space})
        return offline.contest(loans(), target="default", recipe=recipe, **options).study.id

    return study


def test_a_studys_id_follows_its_recipe_spaces_and_options(study_id):
    changed = [
        study_id([{"model": "knn", "role": "black_box", "trials": 3}]),
        study_id(space=KNN | {"fixed": {"p": 1}}),
        study_id(metric="accuracy"),
        study_id(max_size=5),
        study_id(cutoff=0.2),
        study_id(drop="age"),
        study_id(test=loans(seed=1)),
        study_id(test=loans(seed=2)),
        study_id(champion=lambda frame: frame["debt ratio"]),
        study_id(champion=lambda frame: frame["age"]),
    ]
    assert len({study_id(), *changed}) == len(changed) + 1


def test_a_studys_id_ignores_spelling_defaults_and_the_tolerance(study_id):
    assert study_id(drop="age,job") == study_id(drop=["JOB", "age"])
    assert study_id(cutoff="cost=10:2") == study_id(cutoff="cost=5:1")
    assert study_id() == study_id(tolerance=0.1, seed=4, jobs=1, metric="roc_auc", segment="")


def test_a_benchmark_and_a_decision_have_their_own_defaults():
    def defaults(study):
        return study.recipe_name, study.scorer.name, study.recipe.judged_on

    assert defaults(Study.load(Settings())) == ("default", "roc_auc", "every_row")
    assert defaults(Study.load(Settings(), benchmark=True)) == ("benchmark", "f1", "holdout")
    assert defaults(Study.load(Settings(recipe="paper"))) == ("paper", "f1", "holdout")


@pytest.mark.parametrize(
    ("entry", "space", "cause"),
    [
        ({"model": "svn"}, KNN, "Did you mean svm"),
        ({"role": "blackbox"}, KNN, "entries.0.role"),
        ({"trails": 3}, KNN, "entries.0.trails"),
        ({"variant": "paper"}, KNN, "no variant 'paper'"),
        ({"role": "white_box"}, KNN, "does not end as a tree"),
        ({"role": "surrogate"}, KNN, "need an entry with the role black_box"),
        ({}, KNN | {"estimator": "sklearn.neighbours.KNN"}, "Cannot make knn"),
        ({}, KNN | {"fixed": {"neighbours": 3}}, "neighbours"),
        ({}, KNN | {"fixed": {"inputs": "unit"}}, "inputs is one of"),
        ({}, KNN | {"first": [{"n_neighbors": 99}]}, "outside `search`"),
        ({}, KNN | {"search": {"p": {"low": 2, "high": 1}}}, "low must not exceed high"),
        ({}, KNN | {"format_version": 9}, "format_version"),
        ({}, {"estimator": "sklearn.linear_model.Ridge"}, "not a scikit-learn classifier"),
        ({}, {"estimator": "os.getcwd"}, "not a scikit-learn classifier"),
    ],
)
def test_a_mistake_is_named_on_load(tmp_path, entry, space, cause):
    path = write_recipe(tmp_path, [{"model": "knn", "role": "black_box"} | entry], {"knn": space})
    with pytest.raises(InputError, match=cause):
        Study.load(Settings(recipe=path))

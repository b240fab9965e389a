"""What the docs of 0.1.0 show still works: its imports, its Python calls and its recipes."""

from pathlib import Path
from pkgutil import resolve_name

import pytest
import yaml
from sklearn.datasets import load_breast_cancer

import glassgap
from glassgap.settings import Settings
from glassgap.study.definition import Study
from tests.made_up import loans
from tests.support import findings, write_recipe

RELEASED = Path(__file__).parent / "v0_1_0"
NAMES = """
compare load_model ScorecardClassifier LookaheadTreeClassifier LeagueOfExpertsClassifier
LeagueOfExpertsRegressor RuleLoEClassifier BRCGClassifier errors.InputError
learners.base.ReadableClassifier readable.to_sql readable.to_python readable.to_json
readable.from_json readable.ModelError report.regions.regions_figure report.section.Section
report.study_page.write_study_report stats.scores.Scores stats.view.View tracking.load_study
"""


@pytest.mark.parametrize("name", NAMES.split())
def test_a_documented_name_imports(name):
    assert callable(resolve_name(f"glassgap.{name}"))


@pytest.mark.parametrize("name", ["default", "quick", "paper", "league", "mine"])
def test_a_released_recipe_opens_whole_with_its_own_search_spaces(name):
    path = RELEASED / "pipelines" / f"{name}.yaml"
    written, study = yaml.safe_load(path.read_text()), Study.load(Settings(recipe=path))
    for entry, given in zip(study.recipe.entries, written.pop("entries"), strict=True):
        assert entry.model_dump(include=set(given)) == given
        space = yaml.safe_load((RELEASED / "search_spaces" / f"{entry.model}.yaml").read_text())
        assert study.spaces[entry.model].model_dump(exclude_unset=True) == space
    paper = written.pop("protocol", None) == "paper"
    assert (study.recipe.positive == "label_one") == paper == (not study.recipe.tune_cutoffs)
    assert study.recipe.model_dump(include=set(written)) == written | {"format_version": 2}


def test_every_released_search_space_still_fits(tmp_path):
    spaces = {p.stem: yaml.safe_load(p.read_text()) for p in RELEASED.glob("search_spaces/*")}
    entries = [{"model": name, "role": "other", "trials": 1, "max_size": 7} for name in spaces]
    recipe = write_recipe(tmp_path, entries, spaces, folds=2, judged_on="holdout")
    found = findings(loans(200), recipe)
    assert not found.failures
    scores = {record.entry: record.metrics["test_roc_auc"] for record in found.records}
    assert len(scores) == 16 and min(scores.values()) > 0.6


def test_the_documented_python_session(workdir):
    frame = load_breast_cancer(as_frame=True).frame
    result = glassgap.compare(frame, target="target", recipe="quick", jobs=1)

    assert {"role", "best", "status", "note", "test_f1"} <= set(result.leaderboard)
    assert result.verdict.ruling in result.to_html().lower()
    assert result.verdict.low < result.verdict.gap < result.verdict.high
    assert result.model in (result.white_box, result.surrogate)
    answers = result.model.predict(frame)
    assert list(answers)[:3] == ["prediction", "probability", "reason"]
    assert (answers["prediction"] == frame["target"]).mean() > 0.9
    assert glassgap.load_model(result.register("tumours")).predict(frame).equals(answers)

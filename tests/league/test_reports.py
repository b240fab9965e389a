import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons

from glassgap.errors import InputError
from glassgap.learners.league import LeagueOfExpertsClassifier, LeagueOfExpertsRegressor
from glassgap.records import StudyResults
from glassgap.report.league import league_section
from glassgap.report.regions import regions_figure
from glassgap.settings import Settings
from glassgap.study.definition import Study

COLUMNS = ["dataset", "seed", "entry", "model", "test_accuracy", "size", "routing_features"]
RUNS = [
    ("a", 0, "rule_loe", "rule_loe", 0.9, 10, None),
    ("a", 1, "rule_loe", "rule_loe", 0.7, 6, None),
    ("b", 0, "rule_loe", "rule_loe", 0.6, 4, None),
    ("a", 0, "tree", "tree", 0.7, 10, None),
    ("b", 0, "tree", "tree", 0.6, 10, None),
    ("a", 0, "brcg_rarer", "brcg", 0.95, 2, None),
    ("a", 0, "loe", "loe", 0.9, 90, 20),
    ("a", 0, "loe_2", "loe", 0.8, 90, 2),
    ("a", 0, "loe_auto", "loe", 0.85, 90, 5),
    ("a", 0, "loe_plain", "loe", 0.5, 90, 20),
]


def results(rows):
    runs = pd.DataFrame(rows, columns=COLUMNS).assign(status="FINISHED", role="other", best=False)
    datasets = runs[["dataset", "seed"]].drop_duplicates().assign(status="FINISHED")
    return StudyResults("id", "league", "f1", 7, runs, datasets, pd.DataFrame())


def test_the_tables_average_seeds_first_and_compare_like_with_like():
    section = league_section(results(RUNS))
    tables = {table.name: table.frame for table in section.tables}
    assert section.findings[0] == (
        "On 2 datasets, the mean accuracy of rule_loe is 0.700 and that of tree 0.650; "
        "rule_loe is ahead on 1 and behind on 0."
    )
    means = tables["league_scores"].set_index("recipe entry")["all (mean)"]
    assert means.dropna().to_dict() == pytest.approx({"rule_loe": 0.7, "tree": 0.65})
    rules = tables["league_rules"].set_index("entry")
    assert rules.loc["rule_loe", ["datasets", "size"]].tolist() == [2, 6]
    assert tables["league_routing"]["entry"].tolist() == ["loe_2", "loe_auto", "loe"]
    line, ring = section.figures[0].figure.axes[0].lines
    assert line.get_xydata().tolist() == [[2, 0.8], [20, 0.9]]
    assert ring.get_xydata().tolist() == [[5, 0.85]]


def test_a_study_without_a_league_says_so():
    section = league_section(results(RUNS[3:6]))
    assert "--recipe league" in section.findings[0]
    assert not section.tables


def test_the_recipe_skips_only_brcg_beyond_two_classes():
    study = Study.load(Settings(recipe="league"))
    assert {e.model for e in study.recipe.entries if study.exclusion_reason(e, (), 3)} == {"brcg"}


@pytest.mark.parametrize("kind", [LeagueOfExpertsClassifier, LeagueOfExpertsRegressor])
def test_the_figure_marks_each_anchor_on_the_routing_features(kind):
    X, y = make_moons(200, noise=0.1, random_state=0)
    X = pd.DataFrame(np.c_[np.zeros(200), X], columns=["idle", "$a", "b$"])
    league = kind(n_experts=3, n_iter=1, n_routing_features=2).fit(X, y)
    axes = regions_figure(league, X, y).axes[0]
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("$a", "b$")
    assert np.array_equal([text.get_position() for text in axes.texts], league.anchors_[:, 1:])
    with pytest.raises(InputError, match="two of the 3 columns"):
        regions_figure(league, X, y, features=(1, 1))

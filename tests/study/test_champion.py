"""The user's own model as the benchmark and the teacher."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score

from glassgap.errors import InputError
from tests.made_up import loans
from tests.support import TINY, contest, findings, write_recipe

ENTRIES = [*TINY, {"model": "logistic", "role": "surrogate", "trials": 1}]
NUMBERS = ["debt ratio", "age"]


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    return write_recipe(tmp_path_factory.mktemp("recipe"), ENTRIES, folds=3)


def poor_risk(frame):
    """A champion that goes mostly by age, which tells nothing."""
    return expit(frame["age"] / 10 + frame["debt ratio"] - 6)


def test_a_poor_champion_is_still_the_benchmark_and_its_surrogate_explains_it(recipe):
    frame = loans(400)
    found = findings(frame.assign(score=poor_risk(frame)), recipe, champion="score")
    surrogate = found.winner("surrogate")
    assert (found.winners["black_box"], surrogate.teacher) == ("champion", "champion")
    assert found.evaluation.gaps["challenger"].high < 0
    assert surrogate.metrics["rank_fidelity"] > 0.97
    assert surrogate.metrics["cv_fidelity"] > found.record("tree_surrogate").metrics["cv_fidelity"]
    assert "age" in {column.name for column in surrogate.load().columns}
    assert not any("score" in r.variables for r in found.records)
    assert found.preferred == "white_box"


@pytest.mark.parametrize("form", [lambda p: 1 - p, lambda p: 600 - 50 * np.log(p / (1 - p))])
def test_scores_may_run_either_way_and_on_any_scale(recipe, form):
    frame, later = loans(300), loans(300, seed=1)
    frame["score"], later["score"] = (form(0.1 + f["debt ratio"] / 2) for f in (frame, later))
    found = findings(frame, recipe, champion="score", test=later)
    expected = roc_auc_score(later["default"] == "bad", later["debt ratio"])
    assert found.test_scores["black_box"] == pytest.approx(expected)
    assert found.winner("black_box").note


def test_a_function_gives_what_a_column_of_its_scores_gives(recipe):
    frame = loans(300)
    called = findings(frame, recipe, champion=poor_risk)
    column = findings(frame.assign(score=poor_risk(frame)), recipe, champion="score")
    assert called.test_scores == pytest.approx(column.test_scores)
    assert (called.champion.name, column.champion.name) == ("poor_risk", "score")


def test_a_champion_that_learnt_these_very_rows_looks_too_good(recipe):
    frame = loans(400)

    def looks_overfitted(rows):
        forest = RandomForestClassifier(20, random_state=0).fit(rows[NUMBERS], rows["default"])
        return findings(
            frame[[*NUMBERS, "default"]], recipe, champion=forest
        ).champion_looks_overfitted

    assert looks_overfitted(frame)
    assert not looks_overfitted(loans(400, seed=1))


@pytest.mark.parametrize(
    ("classes", "champion", "cause"),
    [
        (3, poor_risk, "probability for each"),
        (2, lambda frame: frame["nothing"], "KeyError"),
        (2, lambda frame: frame["income (k)"], "blank or infinite"),
        (2, lambda frame: frame["default"], "KeyError"),
    ],
)
def test_a_champion_that_cannot_serve_is_refused_with_the_cause(recipe, classes, champion, cause):
    with pytest.raises(InputError, match=cause):
        contest(loans(150, classes=classes), recipe, champion=champion)

import numpy as np
import pandas as pd
import pytest

from glassgap.stats import regression, replication
from tests.analysis.studies import noise, study


def sample(datasets=70, width=30, random_state=0):
    generator = np.random.default_rng(random_state)
    properties = pd.DataFrame(generator.lognormal(size=(datasets, width))).add_prefix("x")
    return properties, pd.Series(generator.normal(0, 0.02, datasets)), pd.Series(range(datasets))


def test_errors_equal_refitting_without_each_family():
    properties, outcome, family = sample(width=1)
    family //= 2
    x = (properties["x0"] - properties["x0"].mean()) / properties["x0"].std(ddof=0)
    slope = np.polyfit(x, outcome, 1)[0]
    refits = np.array([np.polyfit(x[family != k], outcome[family != k], 1)[0] for k in range(35)])
    error = np.sqrt(34 / 35 * ((refits - slope) ** 2).sum())
    fit = regression.least_squares(properties, outcome, family).loc["x0"]
    assert fit["effect"] == pytest.approx(slope)
    assert fit["high"] - slope == pytest.approx(2.0322 * error, rel=1e-4)


def test_copies_of_datasets_add_no_confidence():
    parts = sample(width=3)
    once = regression.least_squares(*parts)
    thrice = regression.least_squares(*(pd.concat([p] * 3, ignore_index=True) for p in parts))
    assert thrice["p_value"].tolist() == pytest.approx(once["p_value"].tolist())
    assert (thrice["p_ordinary"] < once["p_ordinary"]).all()


def test_planted_effects_are_found():
    properties, outcome, family = sample()
    outcome += 0.1 * (properties["x3"].rank(pct=True) - properties["x7"].rank(pct=True))
    properties.loc[:4, "x3"] = np.nan
    effects = regression.screen(properties, outcome, family)
    found = effects.loc[effects["q_value"] < 0.05, "effect"]
    assert np.sign(found).to_dict() == {"x3": 1, "x7": -1}
    model = regression.sparse_model(properties, outcome, family)
    assert model.better
    assert set(model.effects.index[:2]) == {"x3", "x7"}


def test_noise_finds_nothing_even_when_every_dataset_is_there_twice():
    parts = [pd.concat([part] * 2, ignore_index=True) for part in sample(40, width=40)]
    assert regression.screen(*parts)["q_value"].min() > 0.05
    model = regression.sparse_model(*parts)
    assert not model.better
    assert model.error > 0.95 * model.constant_error


def test_what_cannot_be_fitted_is_empty():
    properties, outcome, family = sample(width=2)
    for x, y in (
        (properties.assign(x1=2 * properties["x0"]), outcome),
        (properties.assign(x1=0.1), outcome),
        (properties, outcome * 0),
        (properties.head(11), outcome),
    ):
        assert regression.least_squares(x, y, family).empty


def test_replication_traces_an_effect_to_parity5():
    scores = noise([*(f"set{i}" for i in range(28)), "parity5", "parity5+5"])
    scores.loc["parity5", "svm"] = 1.0
    results = study(scores, families={"set1": "set0"}, recipe="paper")
    results.properties["ns_ratio"] = np.arange(30) % 2
    results.properties.loc["parity5", regression.RATIOS] = np.nan
    table = replication.replicate(results).query("metric == 'f1' and winners == 'test'")
    ours = table[~table["families_once"]].set_index("finding")

    opaque = scores[["random_forest", "svm"]].max(axis=1) > scores[["tree", "logistic"]].max(axis=1)
    assert ours.loc[replication.OPAQUE_SHARE, "estimate"] == pytest.approx(opaque.mean())
    assert table.loc[table["finding"] == replication.FRIEDMAN, "datasets"].tolist() == [30, 29]
    alone = ours[ours.index.str.startswith("ns_ratio, alone, ")]
    assert alone["datasets"].tolist() == [30, 29, 29, 28]
    assert (alone["p_ordinary"] < 0.05).tolist() == [True, False, False, False]
    assert alone["estimate"].iloc[0] < 0
    assert alone["p_value"].min() > 0.05

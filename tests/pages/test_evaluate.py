"""``glassgap evaluate``: drift, scores and fresh counts for a model that exists already."""

import json
from dataclasses import replace

import mlflow
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import glassgap
from glassgap.cli import main
from glassgap.errors import InputError, StoreError
from glassgap.evaluation.drift import drift
from glassgap.readable import Cells, Column, from_json, to_json
from glassgap.readable.reference import Histogram
from glassgap.report.monitoring import shift
from tests.made_up import loans
from tests.pages.findings import SHAPES, book, text_of
from tests.support import ROOT, findings, write_recipe

RELEASED = ROOT / "tests/released/v0_1_0"


@pytest.fixture(scope="module")
def model():
    return book()[3]["points_table"]


@pytest.fixture
def later():
    return book(seed=1)[0].copy()


def drifted(before, now):
    column = Column("x")
    first, second = (Cells((column,), np.asarray(v, float)[:, None]) for v in (before, now))
    histogram = Histogram.of(first, column, np.ones(len(first)))
    return histogram, drift(histogram, second, np.ones(len(second)))


def test_psi_is_the_textbook_sum_over_the_stored_bins():
    random = np.random.default_rng(0)
    before, now = random.normal(50, 10, 4000), random.normal(54, 12, 3000)
    histogram, found = drifted(before, now)
    edges = [-np.inf, *histogram.edges, np.inf]
    p, q = (pd.cut(v, edges).value_counts().to_numpy() / len(v) for v in (before, now))
    assert found.psi == pytest.approx(((q - p) * np.log(q / p)).sum())
    assert p == pytest.approx([0.1] * 10, abs=0.04) and not set(histogram.edges) & set(before)


@pytest.mark.parametrize("factor", [1000, 12, 1 / 12, 1 / 100])
@pytest.mark.parametrize("zeros", [0, 0.9])
def test_a_column_in_another_unit_stands_out(factor, zeros):
    random = np.random.default_rng(0)
    before, now = random.lognormal(8, 0.8, (2, 3000)) * (random.random((2, 3000)) >= zeros)
    assert shift(drifted(before, now)[1]) == "stable"
    found = drifted(before, now * factor)[1]
    assert shift(found) == "large" and found.piled_up > 0.5


@given(st.lists(st.floats(-1e300, 1e300) | st.sampled_from([0, 1, np.nan]), min_size=1, max_size=9))
def test_any_numbers_fall_in_bins_of_at_least_ten_rows(values):
    values = np.repeat(values, np.arange(len(values)) * 4 + 3)
    histogram, found = drifted(values, values)
    assert sum(histogram.counts) == len(values) and found.psi == 0
    assert not histogram.edges or min(histogram.counts[:-1]) >= 10


def test_a_small_sample_of_the_same_rows_is_seldom_called_a_shift():
    random = np.random.default_rng(0)
    before = random.normal(size=2000)
    grades = [shift(drifted(before, random.normal(size=40))[1]) for _ in range(200)]
    assert grades.count("moderate") + grades.count("large") <= 6 < grades.count("could be chance")


def test_shipped_models_hold_their_training_counts_but_no_rare_level(tmp_path):
    frame = loans(200)
    frame.loc[:2, "job"] = "astronaut"
    entries = [{"model": "logistic", "role": "white_box", "trials": 1}]
    shipped = findings(frame, write_recipe(tmp_path, entries, folds=2)).recommended
    result = glassgap.evaluate(shipped.load(), frame)
    assert "job" in result.psi and "astronaut" not in shipped.readable + result.to_html()
    assert [*result.psi.values(), result.score_psi] == pytest.approx([0] * (len(result.psi) + 1))


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gets_scores_and_fresh_counts(shape, later):
    model = book()[3][shape]
    result = glassgap.evaluate(model, later)
    found, events = json.loads(result.to_json()), later["outcome"] == "default"
    area = roc_auc_score(events, model.predict(later)["probability"])
    assert found["rows"] == 2000 and set(found["scores"]["roc_auc"]) == {"value", "low", "high"}
    assert found["scores"]["roc_auc"]["value"] == pytest.approx(area)
    assert max([*found["psi"].values(), found["score_psi"]]) < 0.05
    assert set(found["psi"]) == {column.name for column in model.columns}
    assert f"{found['counts'][0]['rows']:,}" in text_of(result.to_html())


def test_an_edited_threshold_is_counted_afresh(model, later):
    edited = json.loads(to_json(model))
    edited["blocks"] = json.loads(
        json.dumps(edited["blocks"]).replace(" 45", " 30").replace("[45", "[30")
    )
    result = glassgap.evaluate(from_json(json.dumps(edited)), later)
    low = later[later["debt ratio"] <= 30]
    rate = (low["outcome"] == "default").mean()
    assert result.details.evidence[0].rows == len(low)
    assert f"up to 30 0 {len(low):,}" in (text := text_of(result.to_html()))
    assert f"{rate:.1%} was" in text


def test_without_labels_there_is_still_drift_with_unseen_levels_and_new_blanks(model, later):
    later["debt ratio"] /= 100
    later.loc[:49, "job"], later.loc[50, "job"] = "pilot", "the only astronaut"
    later["months since arrears"] = later["months since arrears"].mask(later.index < 7)
    result = glassgap.evaluate(model, later.drop(columns="outcome"), segment="region")
    found = result.to_dict()
    assert found["scores"] == {} and found["psi"]["debt ratio"] > 1 and found["score_psi"] > 0.1
    assert found["unseen"] == {"job": 51} and found["unseen_levels"] == {"job": {"pilot": 50}}
    assert found["new_blanks"] == {"months since arrears": 7}
    assert found["alerts"][0].startswith("debt ratio") and "same unit" in found["alerts"][0]
    everything = result.to_html() + result.to_json() + repr(result)
    assert "astronaut" not in everything and "north" in text_of(result.to_html())


def test_whole_weights_equal_repeated_rows(model, later):
    later["w"] = 1 + (later["job"] == "sales") * 2
    weighted = glassgap.evaluate(model, later.assign(w=later["w"] / 7), weight="w")
    repeated = glassgap.evaluate(model, later.loc[later.index.repeat(later["w"])])
    assert weighted.psi == pytest.approx(repeated.psi) and weighted.psi["job"] > 0.1
    for name, estimate in repeated.scores.items():
        assert weighted.scores[name].value == pytest.approx(estimate.value, abs=1e-6)


def test_rows_of_one_class_and_too_few_rows(model, later):
    result = glassgap.evaluate(model, later[later["outcome"] == "repaid"], segment="region")
    assert "roc_auc" not in result.scores and "all of one" in text_of(result.to_html())
    assert json.loads(result.to_json())["scores"]["accuracy"]["value"] > 0.5
    with pytest.raises(InputError, match="at least 10 rows"):
        glassgap.evaluate(model, later[:3])
    with pytest.raises(InputError, match="takes a readable model"):
        glassgap.evaluate(later, model)


def test_a_variable_without_training_counts_is_named(model, later):
    reference = replace(model.reference, variables=model.reference.variables[:2])
    result = glassgap.evaluate(replace(model, reference=reference), later)
    assert "job" not in result.psi and "no PSI, of job" in repr(result)


@pytest.mark.parametrize(("name", "table"), [("scorecard_2", "loans"), ("tree_3", "grades")])
def test_a_model_of_the_first_release_says_what_it_cannot_give(name, table):
    model = glassgap.load_model(RELEASED / f"models/{name}_classes.json")
    result = glassgap.evaluate(model, RELEASED / f"{table}.csv")
    assert result.scores["roc_auc"].value > 0.7 and (result.psi, result.score_psi) == ({}, None)
    assert "can give no PSI" in text_of(result.to_html())


def test_the_command_prints_json_writes_a_page_and_logs_a_run(workdir, model, later):
    (workdir / "model.json").write_text(to_json(model), encoding="utf-8")
    later.to_csv("may.csv", index=False)
    done = CliRunner().invoke(main, ["evaluate", "model.json", "may.csv", "--json", "--out=may"])
    assert done.exit_code == 0, done.output
    found = json.loads(done.stdout)
    assert found == json.loads((workdir / "may/evaluation.json").read_text("utf-8"))
    assert "like the training rows" in (workdir / "may/report.html").read_text("utf-8")
    [run] = mlflow.search_runs(search_all_experiments=True, output_format="list")
    assert run.data.metrics["roc_auc"] == found["scores"]["roc_auc"]["value"]
    assert run.data.metrics["psi_debt ratio"] == found["psi"]["debt ratio"]


def test_a_store_that_refuses_costs_only_the_run(tmp_path, monkeypatch, model, later):
    def refuse(*_, **__):
        raise StoreError("Permission denied.")

    monkeypatch.setattr("glassgap.run.monitoring.log_evaluation", refuse)
    (tmp_path / "model.json").write_text(to_json(model), encoding="utf-8")
    with pytest.warns(UserWarning, match="not logged. Permission denied"):
        result = glassgap.evaluate(tmp_path / "model.json", later)
    assert result.run_id is None and result.rows == 2000

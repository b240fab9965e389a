"""What the terminal, the page and summary.json say about one dataset."""

import json
import re
from dataclasses import replace

import pandas as pd
import pytest

from glassgap.readable import Cells
from glassgap.records import Champion, Choice, ColumnProfile, Design, Diagnostics, Estimate, Record
from glassgap.report.console import dataset_summary, description
from glassgap.report.dataset import write_dataset_report
from glassgap.report.reasons import how_cutoff_was_chosen, why_chosen
from glassgap.report.validator import validator_page
from glassgap.report.verdict import headline, verdict_sentence
from glassgap.report.worked_example import worked_example
from tests.made_up import loans
from tests.pages.findings import (
    MARKUP,
    SHAPES,
    book,
    build,
    record,
    text_of,
    with_gap,
    with_records,
)
from tests.support import ROOT, contest, write_recipe

SUMMARY_V1 = json.loads((ROOT / "tests/released/v0_1_0/summary.json").read_text("utf-8"))


@pytest.fixture
def findings():
    return with_gap(build(), 0.005, -0.002, 0.012)


def everywhere(findings):
    plain = description(findings).replace("\\", "")
    return [" ".join(t.split()) for t in (dataset_summary(findings), plain, text_of(findings))]


@pytest.mark.parametrize(
    ("gap", "start", "more"),
    [
        ((0.005, -0.002, 0.012), "Good enough", "costs at most 0.012 of ROC AUC, within"),
        ((-0.02, -0.03, -0.01), "Good enough", "costs nothing"),
        ((0.04, 0.03, 0.05), "Not good enough", "at least 0.030 and at most 0.050"),
        ((0.01, -0.01, 0.03), "Too little data to tell", "about 6,000 more rows (2,500 of them"),
        ((0.02, 0.01, 0.03), "Too little data to tell", "no likely number of rows"),
        ((0.01, 0.0, 0.02004), "Too little data to tell", "at most 0.02004"),
    ],
)
def test_one_verdict_says_the_most_that_readability_can_cost(findings, gap, start, more):
    findings = with_gap(findings, *gap)
    assert headline(findings)[0].startswith(f"{start}: ") and description(findings).startswith(
        start
    )
    for text in everywhere(findings):
        assert more in text and "the best black box (forest)" in text and text.count(start) == 1


def test_the_terminal_ends_with_the_model_and_the_verdict(findings):
    before, model, after = dataset_summary(findings).partition(str(findings.recommended.load()))
    assert model and len(before.splitlines()) < 20 and "ripper SKIPPED: too wide" in before
    assert " ".join(after.split()) == headline(findings)[0]


def test_a_failed_black_box_qualifies_every_verdict(findings):
    findings = with_records(findings, Record("svm", "svm", "black_box", "FAILED", note="timed out"))
    for text in (*everywhere(findings), verdict_sentence(findings, "copy")):
        assert ", though a black box failed" in text and "black box svm failed" in text
    assert 'class="verdict good"' not in validator_page(findings)


def test_a_leak_or_a_useless_model_is_not_offered_for_registering(findings):
    assert "glassgap register loans" in text_of(findings)
    column = ColumnProfile("paid\nlate", "number", 0, True, "a possible leak", suspect=True)
    leaking = replace(findings, profile=replace(findings.profile, columns=(column,)))
    useless = replace(findings, evaluation=replace(findings.evaluation, beats_constant=False))
    for each, words in ((leaking, '"paid\\nlate" alone predicts'), (useless, "constant guess")):
        assert words in headline(each)[1] and words in text_of(each)
        assert "glassgap register" not in text_of(each)


def test_a_test_file_that_overlaps_the_training_rows_is_a_caution(tmp_path):
    entries = [{"model": "logistic", "role": "white_box", "trials": 1}]
    done = contest(loans(120), write_recipe(tmp_path, entries, folds=2), test=loans(120)[:60])
    assert any("60 of the 60 test rows" in caution for caution in headline(done.findings())[1:])


def test_a_model_that_clearly_beats_the_black_box_shows_it_to_be_weak(findings):
    assert len(headline(with_records(findings, record("big", "other", score=0.83)))) == 1
    other = with_records(findings, record("big", "other", score=0.9))
    small = replace(findings, entry_gaps={"copy": Estimate(-0.03, -0.05, -0.01)})
    assert "may be weak" in headline(other)[1] and "big has a validation" in headline(other)[1]
    assert "copy clearly beats it, by 0.030" in headline(small)[1]


@pytest.mark.parametrize(
    ("lead", "words"),
    [
        ((0.1, 0.08, 0.12), "look too good"),
        ((-0.05, -0.07, -0.03), "low bar"),
        ((0, -1, 1), "apart"),
    ],
)
def test_a_champion_is_named_and_held_against_our_own_black_box(findings, lead, words):
    own = findings.evaluation
    scores, diagnostics = (
        part | {"challenger": part["white_box"]} for part in (own.scores, own.diagnostics)
    )
    evaluation = replace(own, scores=scores, diagnostics=diagnostics)
    findings = replace(findings, evaluation=evaluation, champion=Champion("pd_2019", "column"))
    for text in everywhere(with_gap(findings, *lead, "challenger")):
        assert "your own model (pd_2019)" in text and words in text and "own training rows" in text


def test_a_choice_against_the_validation_score_is_explained_by_the_figures(findings):
    assert why_chosen(findings).endswith("no readable model has a higher validation ROC AUC.")
    longer = record("longer", "white_box", book()[3]["tree"], 0.803, cv_merit=0.79, conditions=30)
    reason = why_chosen(with_records(findings, longer))
    assert "no readable model has a higher" not in reason
    assert "longer has a higher validation ROC AUC (0.8030 against 0.8000)" in reason
    assert "more conditions (30 against 6), so its merit is 0.7900 against 0.8000" in reason


def test_a_beaten_points_table_is_shown_with_what_the_interactions_buy():
    table = record("table", "white_box", book()[3]["points_table"], 0.75)
    choice = Choice("clearly_better", "table", Estimate(0.05, 0.03, 0.07))
    text = text_of(replace(with_records(build("tree"), table), choice=choice))
    assert "That buys 0.050 of ROC AUC" in text and "Take one line for each variable" in text
    assert "interactions buy" in text and not re.search(r"\.[A-Z][a-z]", text)
    additive = replace(with_records(build("linear"), table), choice=choice)
    assert "interactions" not in text_of(additive)


def test_the_cost_of_constraints_is_stated(findings):
    free = record("free", "other", book()[3]["points_table"], 0.812)
    for text in everywhere(replace(with_records(findings, free), without_constraints="free")):
        assert "columns file cost 0.012 of ROC AUC" in text


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("", "best sum of sensitivity and specificity"),
        ("0.35", "that you set"),
        ("cost=5:1", "costs 5 false alarms"),
        ("share=0.1", "flagging 10%"),
        ("sensitivity=0.9", "sensitivity of at least 0.9"),
    ],
)
def test_the_cutoff_is_explained(findings, rule, words):
    findings = replace(findings, cutoff_rule=rule)
    assert words in how_cutoff_was_chosen(findings, findings.recommended.load())


def test_the_page_holds_what_a_validator_asks_for(findings):
    text, found = text_of(findings), findings.evaluation.diagnostics["recommended"]
    (tn, fp), (fn, tp) = found.confusion
    ks, rival = found.estimates["ks"], findings.evaluation.diagnostics["black_box"].estimates["ks"]
    for expected in (
        f"KS {ks.value:.3f} {ks.low:.3f} to {ks.high:.3f} {rival.value:.3f}",
        *(f"repaid {tn:,} {fp}", f"default {fn} {tp}", "Decision curve", "one-sided"),
        *("repeated 4 times", "The gap is largest for", "job 75% grade (60%)", "age (25%)"),
        *("from 7 to 8 changes the validation ROC AUC by +0.004"),
        *("Skipped. too wide", "loan id number 0 an identifier", "blank target", "Seed 41"),
    ):
        assert expected in text
    assert "sex looks like a protected characteristic" in text_of(build(name="sex"))
    held_out = replace(findings, design=Design("holdout", "", 1500, 500))
    assert "fitted on 1,500 rows, and judged on 500 rows held out" in text_of(held_out)
    assert '<a href="../report.html">' in validator_page(findings, back="../report.html")


@pytest.mark.parametrize("classes", [("repaid", "default"), ("a", "b", "c")])
@pytest.mark.parametrize("shape", SHAPES[:-1])
def test_the_made_up_row_adds_up_and_is_scored_as_it_would_be_served(shape, classes):
    model = book(classes)[3][shape]
    row = worked_example(model)
    frame = pd.DataFrame([dict(row.values)])
    served = model.probabilities(Cells.from_frame(frame, model.columns))[0]
    assert row.probabilities == pytest.approx(served)
    for k, total in enumerate(row.totals):
        assert sum(float(points[k]) for _, points in row.steps) == pytest.approx(float(total))


def test_users_text_stays_text_in_a_description(findings):
    text = description(replace(findings, champion=Champion(f"[a](b) {MARKUP}\n```", "python")))
    assert "\\[a\\](b) \\<img" in text and "\n```" not in text


@pytest.mark.parametrize("roles", [(), ("black_box",), ("white_box",)])
def test_a_run_that_lacks_a_role_has_no_verdict(findings, roles):
    kept, own = {*roles, *["recommended"] * ("white_box" in roles)}, findings.evaluation
    scores, diagnostics = ({k: part[k] for k in kept} for part in (own.scores, own.diagnostics))
    findings = replace(
        findings,
        winners={role: findings.winners[role] for role in roles},
        preferred="white_box" if "white_box" in roles else None,
        evaluation=replace(own, scores=scores, diagnostics=diagnostics, gaps={}, segments={}),
    )
    assert all("No verdict" in text for text in everywhere(findings))


def test_findings_of_the_first_release_render_without_the_new_evidence(findings):
    own = findings.evaluation
    old = {name: Diagnostics(d.confusion, d.calibration) for name, d in own.diagnostics.items()}
    evaluation = type(own)(own.scores, own.gaps, old, own.constant_score, own.beats_constant)
    text = text_of(validator_page(replace(findings, evaluation=evaluation, stand_ins={}), "f1"))
    assert "earlier release" in text and "Calibration" in text and "Good enough" in text


def test_the_summary_keeps_its_first_keys_and_reports_the_metric_asked_for(findings, tmp_path):
    page = write_dataset_report(findings, tmp_path, "f1").read_text("utf-8")
    summary = json.loads((tmp_path / "summary.json").read_text("utf-8"))
    assert set(SUMMARY_V1) <= set(summary) and summary["format_version"] == 1
    for key in ("test_scores", "gaps", "verdicts", "diagnostics"):
        assert set(summary[key]) == set(SUMMARY_V1[key])
    for key in ("verdicts", "diagnostics"):
        assert set(SUMMARY_V1[key]["surrogate"]) <= set(summary[key]["surrogate"])
    f1 = {role: scores["f1"] for role, scores in findings.evaluation.scores.items()}
    assert (summary["metric"], summary["verdict_metric"]) == ("f1", "roc_auc")
    assert summary["test_scores"]["white_box"] == f1["white_box"]
    assert summary["recommended"]["gap"]["value"] == pytest.approx(
        f1["black_box"] - f1["white_box"]
    )
    assert f"F1 {f1['recommended']:.3f}" in text_of(page) and "verdict is in ROC AUC" in page

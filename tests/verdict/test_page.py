import html
import re
import shutil
from dataclasses import replace
from itertools import pairwise

import pytest

from glassgap.records import Assessment, ColumnProfile, Record, Verdict
from glassgap.report.validator import headline, validator_page
from tests.verdict.findings import build

MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def findings():
    return build()


def text_of(findings):
    body = validator_page(findings).partition("<main>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def ruled(findings, *verdict):
    verdicts = dict.fromkeys(("white_box", "surrogate"), Verdict(*verdict, "a method"))
    return replace(findings, assessment=replace(findings.assessment, verdicts=verdicts))


@pytest.mark.parametrize(("role", "entry"), [("white_box", "w_tree"), ("surrogate", "s_scorecard")])
def test_the_preferred_model_leads(findings, role, entry):
    findings = replace(findings, preferred=role)
    first, second = headline(findings)
    verdict = findings.assessment.verdicts[role]
    assert entry in first and entry not in second
    assert first.lower().startswith(verdict.ruling)
    assert f"{verdict.low:.3f} to {verdict.high:.3f}" in first and "tolerance of 0.02" in first
    assert f"The preferred model: the {role.replace('_', ' ')} {entry}" in text_of(findings)


def test_rounding_never_hides_which_side_of_the_tolerance_a_bound_is_on(findings):
    close = ruled(findings, "too little data to tell", 0.01, 0, 0.02004)
    assert "0.00000 to 0.02004" in headline(close)[0]


def test_a_gap_pooled_over_splits_is_called_a_mean(findings):
    assert "mean gap" not in headline(findings)[0]
    assert "mean gap" in headline(ruled(findings, "good enough", 0.0123, 0.01, 0.015))[0]


def test_suspects_and_useless_models_are_named(findings):
    column = ColumnProfile("paid\nlate", "number", 0, True, "a possible leak", suspect=True)
    findings = replace(
        findings,
        profile=replace(findings.profile, columns=(column,)),
        assessment=replace(findings.assessment, beats_constant=False),
    )
    *_, suspect, constant = headline(findings)
    assert '"paid\\nlate"' in suspect and "--drop" in suspect
    assert constant.startswith("No model beats a constant guess")
    assert suspect in text_of(findings) and constant in text_of(findings)


@pytest.mark.parametrize(("lead", "warned"), [(0.01, False), (0.05, True)])
def test_a_model_that_outscores_the_black_box_is_named(findings, lead, warned):
    score = findings.winner("black_box").metrics["cv_score"] + lead
    rival = Record("big_logistic", "logistic", "other", metrics={"cv_score": score})
    sentences = headline(replace(findings, records=(*findings.records, rival)))
    assert ("understate the cost: big_logistic" in sentences[-1]) == warned


def test_the_page_holds_what_a_validator_asks_for(findings):
    text = text_of(findings)
    (tn, fp), (fn, tp) = findings.assessment.diagnostics["white_box"].confusion
    for expected in (
        *(f"repaid {tn} {fp}", f"default {fn} {tp}", "at the cut-off 0.35", "Calibration"),
        "from 7 to 8 changes the validation F1 by +0.004",
        *("Failed. ran out of time", "Skipped. needs two classes", "saw 1,000 of the rows"),
        *("loan id number 0 an identifier", "blank target", "0123456789abcdef", "Seed 41"),
        "scikit-learn 1.9.0",
    ):
        assert expected in text
    for good, bad in (case.counts for case in findings.winner("white_box").load().cases):
        assert f"{bad / (good + bad):.1%} default {bad:.0f} of {good + bad:.0f} rows" in text


@pytest.mark.parametrize("classes", [(False, True), tuple("abcdefgh")])
@pytest.mark.parametrize("kind", ["tree", "rule_list", "scorecard", "linear", "constant"])
def test_every_kind_of_model_is_drawn_and_its_names_stay_text(kind, classes):
    findings = replace(build(kind, kind, (*classes[1:], MARKUP), MARKUP), dataset=MARKUP)
    page = validator_page(findings)
    assert not re.search("<img|<script|https?:|url\\(", page)
    assert findings.winner("white_box").load().decision_rule in text_of(findings)
    assert ('class="tree"' in page) == (kind in ("tree", "constant"))


@pytest.mark.parametrize("roles", [(), ("black_box",), ("surrogate",)])
def test_a_run_with_missing_roles_and_no_curve_gets_no_verdict(findings, roles):
    diagnostics = {role: findings.assessment.diagnostics[role] for role in roles}
    findings = replace(
        findings,
        winners={role: findings.winners[role] for role in roles},
        preferred="surrogate" if "surrogate" in roles else None,
        assessment=Assessment({}, diagnostics, 0.4, True),
        curve={},
    )
    assert headline(findings)[0].startswith("No verdict")
    assert "No verdict" in text_of(findings) and "ran out of time" in text_of(findings)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_in_a_browser_the_page_fits_a_notebook_frame_and_fetches_nothing():
    from playwright.sync_api import sync_playwright

    source = html.escape(validator_page(build(name=MARKUP + "x" * 80)))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.set_content(f'<iframe width="760" height="600" srcdoc="{source}"></iframe>')
        frame = page.frames[1]
        assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
        root = frame.locator(".split").first
        assert MARKUP in root.inner_text()
        top, leaves = root.bounding_box(), [x.bounding_box() for x in frame.locator(".leaf").all()]
    assert not requests
    assert len(leaves) == 7 and all(leaf["y"] > top["y"] + top["height"] for leaf in leaves)
    assert all(a["x"] + a["width"] < b["x"] for a, b in pairwise(leaves))

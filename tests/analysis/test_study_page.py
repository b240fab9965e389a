import json
import re
import runpy
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from glassgap.errors import StoreError
from glassgap.report.questions.replication import replication
from glassgap.report.section import Section, Table
from glassgap.report.study_page import write_study_report
from glassgap.stats.scores import Scores
from glassgap.stats.view import View
from tests.analysis.studies import cross_fitted, noise, study

HOSTILE = ["<img src=x onerror=alert(1)>", "$\\frac$", "=1+1", "a\x01--b", "数据", '"</table>']
MEANS = (0.9, 0.85, 0.6, 0.7, 0.8)


def read(page):
    """The page's text and its summary, once checked for stray missing values."""
    text = re.sub(r"(?s)<(script|style)>.*?</\1>|<[^>]*>", " ", page.read_text(encoding="utf-8"))
    assert not re.search(r"\b(nan|NaN|inf|None)\b|&lt;NA", text)
    summary = (page.parent / "summary.json").read_text()
    return text, json.loads(summary, parse_constant=pytest.fail)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    scores = noise([*HOSTILE, *"abcdef"], means=MEANS)
    scores.loc["a", "tree_surrogate"] = np.nan
    extra = Section(
        "More", ["<b>Bold</b>"], tables=[Table("more", "More", pd.DataFrame({"x": [1]}))]
    )
    out = tmp_path_factory.mktemp("report")
    (out / "b.html").write_text("The page of b", encoding="utf-8")
    return write_study_report(study(scores), out, extra=[extra], links={"b": "b.html"})


def test_findings_state_the_planted_order(page):
    text, summary = read(page)
    assert "beats the best white box on 12 of 12 datasets" in text
    assert "surrogates do better, Wilcoxon p = 0.00098" in text
    assert "random_forest ranks best" in text
    assert "Left out for want of a black box or a surrogate: a." in text
    assert "MemoryError" in text
    assert "&lt;b&gt;Bold" in text
    assert "Goethals, Martens and Evgeniou (2022)" in text
    assert "nearest-neighbour error rate" in text
    assert "sorted into kinds by validation scores" in text
    assert summary["format_version"] == 1
    assert len(summary["tables"]["datasets"]) == 12


def test_every_figure_and_table_is_saved(page):
    _, summary = read(page)
    figures = [name for section in summary["sections"] for name in section["figures"]]
    assert len(figures) == 6
    for name in figures:
        assert (
            ElementTree.parse(page.parent / "figures" / f"{name}.svg").getroot().tag[-3:] == "svg"
        )
        assert (page.parent / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    for name, rows in summary["tables"].items():
        assert len(pd.read_csv(page.parent / "tables" / f"{name}.csv")) == len(rows)
    assert "'=1+1" in (page.parent / "tables" / "datasets.csv").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def test_on_a_phone_the_page_is_offline_sortable_linked_and_inert(page, browser):
    tab = browser.new_page(offline=True, viewport={"width": 390, "height": 800})
    requests, trouble = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.goto(page.as_uri())
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    assert set(HOSTILE) < set(tab.locator("#datasets td:first-child").all_text_contents())
    assert tab.evaluate("[...document.images].map(i => i.naturalWidth > 0)") == [True] * 6
    heading = tab.locator("#datasets th button").last
    assert "\u21c5" in heading.evaluate("button => getComputedStyle(button, '::after').content")
    for descending in (False, True):
        heading.click()
        *cells, missing = tab.locator("#datasets td:last-child").all_text_contents()
        assert cells == sorted(cells, key=float, reverse=descending)
        assert missing == "\N{EN DASH}"
    assert [url for url in requests if not url.startswith("data:")] == [page.as_uri()]
    assert not trouble
    tab.locator("#datasets a").click()
    assert tab.inner_text("body") == "The page of b"


def test_in_mlflows_sandboxed_frame_every_link_works(page, browser):
    tab = browser.new_page()
    tab.set_content('<iframe sandbox="allow-scripts" width="900" height="600"></iframe>')
    tab.evaluate(
        """html => document.querySelector("iframe").src =
            URL.createObjectURL(new Blob([html], {type: "text/html"}))""",
        page.read_text(encoding="utf-8"),
    )
    frame = tab.frame_locator("iframe")
    frame.get_by_role("link", name="Terms").click()
    assert frame.locator("#terms h2").evaluate("h => h.getBoundingClientRect().top") < 100
    assert not frame.locator("a:not([href^='#'])").count()


def test_the_page_shows_the_merit_that_chose_a_lower_validation_score(tmp_path):
    results = study(noise(1, means=(0.9, 0.5, 0.7, 0.6, 0.8)))
    runs = results.runs.set_index("entry")
    runs.loc[["tree", "logistic"], ["cv_merit", "best"]] = [[0.5, False], [0.55, True]]
    text, summary = read(write_study_report(replace(results, runs=runs.reset_index()), tmp_path))
    assert "less a small charge for a low ROC AUC and for each condition" in text
    winner = summary["tables"]["winners"][0]
    shown = [winner[key] for key in ("entry", "cv_merit", "rival", "rival_cv_merit")]
    assert shown == ["logistic", 0.55, "tree", 0.5]


def test_the_replication_says_how_many_datasets_each_seed_has():
    results = study(noise(3, seeds=2).drop(("set000", 1)), recipe="paper")
    tables = {table.name: table.frame for table in replication(Scores(results, View())).tables}
    assert tables["replication_seeds"].iloc[-1].tolist() == ["Datasets", "90", "3", "2"]


def test_a_study_of_the_users_tables_opens_with_their_verdicts(tmp_path):
    rulings, gap = ["good enough"] * 2 + ["not good enough"], np.array([0.0, 0.01, 0.08])
    parents = {"gap": gap, "low": gap - 0.01, "high": gap + 0.01, "tolerance": 0.02}
    results = cross_fitted(study(noise(3, means=MEANS)), verdict=rulings, **parents)
    text, summary = read(write_study_report(results, tmp_path))
    assert "“good enough” on 2 and “not good enough” on 1" in summary["sections"][0]["findings"][0]
    assert "the largest is 0.080, on set002. The recommended model is logistic on 3." in text


def unfinished():
    results = study(noise(2))
    return replace(results, datasets=results.datasets.assign(status="KILLED"))


def empty():
    nothing = pd.DataFrame()
    return replace(
        study(noise(1)), runs=nothing, datasets=nothing, properties=nothing, planned=("a",)
    )


@pytest.mark.parametrize(
    ("build", "statement"),
    [
        (lambda: study(noise(1)), "On set000 the best black box scores"),
        (lambda: study(noise(3), recipe="paper"), "it needs 6 datasets, and has 3"),
        (lambda: study(noise(2).iloc[:, :4]), "no dataset has both a surrogate and a white box"),
        (lambda: study(noise(2).iloc[:, :1]), "No ranking"),
        (lambda: study(noise(13) * 0), "the models tie on every dataset"),
        (unfinished, "2 datasets did not finish"),
        (empty, "1 dataset did not finish"),
    ],
)
def test_a_thin_study_gets_plain_statements(build, statement, tmp_path):
    text, _ = read(write_study_report(build(), tmp_path, View(winners="test")))
    assert statement in text
    assert "optimistic" in text
    assert ("68.89%" in text) == (build().recipe == "paper")


def run_script(name, load_study, monkeypatch, *arguments):
    monkeypatch.setattr("glassgap.tracking.load_study", load_study)
    main = runpy.run_path(str(Path(__file__).parents[2] / "analysis" / f"{name}.py"))["main"]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    "name",
    [
        "model_ranking",
        "cost_of_comprehensibility",
        "cost_of_explainability",
        "benefit_of_explaining",
        "dataset_properties",
        "replication",
    ],
)
def test_each_script_answers_its_question(name, monkeypatch, tmp_path):
    def load_study(*asked):
        assert asked == ("abc123", "trial")
        return study(noise(3), families={"set001": "set000"}, recipe="paper")

    options = "--study abc123 --experiment trial --metric accuracy --winners test --families-once"
    result = run_script(name, load_study, monkeypatch, *options.split(), "--out", str(tmp_path))
    assert result.stdout.startswith(name.replace("_", " ").capitalize())
    assert "Scores are accuracy" in result.stdout
    assert "as duplicates: set001" in result.stdout
    assert (tmp_path / "tables" / f"{name}.csv").exists() == (name != "dataset_properties")


def test_a_script_reports_errors_without_a_traceback(monkeypatch):
    def no_store(*_):
        raise StoreError("No study yet.")

    result = run_script("model_ranking", no_store, monkeypatch)
    assert (result.exit_code, result.stderr) == (2, "Error: No study yet.\n")
    result = run_script("replication", lambda *_: study(noise(1)), monkeypatch)
    assert result.exit_code == 2
    assert "--recipe paper" in result.stderr

"""The pages as a browser lays them out."""

import shutil
from dataclasses import replace
from itertools import pairwise

import pytest

import glassgap
from glassgap.report.validator import validator_page
from tests.pages.findings import MARKUP, SHAPES, book, build, with_gap

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")

LONG = MARKUP + "x" * 40
#: The text of whatever leaves the screen, or spills out of its own cell.
CUT_OFF = """() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
    return [...document.querySelectorAll("main *")].filter(element => {
        const box = element.getBoundingClientRect();
        const spills = element.matches("td, th, pre, .risks div, .leaf")
            && element.scrollWidth > element.clientWidth + 1;
        return box.width && (box.left < 0 || box.right > innerWidth || spills);
    }).map(element => element.textContent.slice(0, 60));
}"""


@pytest.fixture(scope="module")
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        yield page
    assert not fetched


def check_layout(page, source):
    page.set_content(source)
    for width in (390, 1200):
        page.set_viewport_size({"width": width, "height": 844})
        assert page.evaluate(CUT_OFF) == [], width
    assert not page.locator("script, img").count() and MARKUP in page.inner_text("main")


@pytest.mark.parametrize(
    ("shape", "n_classes"),
    [*((shape, 2) for shape in SHAPES), *((shape, 3) for shape in SHAPES[:5]), ("points_table", 9)],
)
def test_nothing_is_cut_or_off_screen_and_names_stay_text(page, shape, n_classes):
    classes = (*range(n_classes - 1), LONG)
    check_layout(page, validator_page(replace(build(shape, classes, LONG), dataset=LONG)))


@pytest.mark.parametrize(("shape", "n_classes"), [("points_table", 2), ("tree", 3)])
def test_the_monitoring_page_fits_too(page, shape, n_classes):
    frame, _, _, models = book((*range(n_classes - 1), LONG), LONG)
    moved = frame.assign(job=LONG, **{LONG: frame[LONG] * 12})
    check_layout(page, glassgap.evaluate(models[shape], moved, segment="region").to_html())


@pytest.mark.parametrize("width", [390, 1200])
def test_the_first_screen_says_what_to_use_how_good_it_is_and_what_to_do(page, width):
    page.set_viewport_size({"width": width, "height": 844})
    page.set_content(validator_page(with_gap(build(), 0.005, -0.023, 0.018)))
    for text in ("Good enough", "A points table", "0.5 is a coin toss", "glassgap register loans"):
        box = page.get_by_text(text).first.bounding_box()
        assert box["y"] + box["height"] <= 844, text


def test_points_are_pictured_and_only_possible_totals_are_listed_with_a_key(page):
    page.set_content(validator_page(build()))
    points = [int(text) for text in page.locator(".model .points").all_inner_texts()]
    bars = page.locator(".picture span span").evaluate_all("bars => bars.map(b => b.offsetWidth)")
    assert [bar / max(bars) for bar in bars] == pytest.approx([p / 12 for p in points], abs=0.01)
    assert page.locator(".risks b").all_inner_texts() == ["0", "6", "12", "18", "24", "30"]
    shade = "element => getComputedStyle(element).backgroundColor"
    key, cell = (page.locator(css).first.evaluate(shade) for css in (".key", ".risks .flagged"))
    assert key == cell != page.locator(".risks div").first.evaluate(shade)


def test_each_base_stands_beside_its_class(page):
    findings = build("scorecard", ("a", "b", "c"))
    page.set_content(validator_page(findings))
    shown = dict(row.split() for row in page.locator(".bases tbody tr").all_inner_texts())
    assert list(shown) == ["a", "b", "c"]
    assert tuple(map(float, shown.values())) == findings.recommended.load().intercept


def test_a_tree_is_a_diagram_on_a_wide_screen_and_an_outline_on_a_phone(page):
    page.set_content(validator_page(build("tree")))
    for width, start, size in ((1200, "x", "width"), (390, "y", "height")):
        page.set_viewport_size({"width": width, "height": 844})
        leaves = [
            leaf.bounding_box() for leaf in page.locator(".tree").first.locator(".leaf").all()
        ]
        assert len(leaves) == 7
        assert all(a[start] + a[size] <= b[start] for a, b in pairwise(leaves))

"""The project's files agree with each other."""

import re
import tomllib

import yaml

from glassgap.cli import main
from tests.support import ROOT


def test_conda_installs_what_the_package_depends_on():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    conda = yaml.safe_load((ROOT / "conda.yaml").read_text())
    assert conda["dependencies"][-1]["pip"] == project["dependencies"]


def test_every_option_is_a_parameter_of_its_entry_point_with_the_same_default():
    entry_points = yaml.safe_load((ROOT / "MLproject").read_text())["entry_points"]
    for entry_point, name in (("main", "run"), ("report", "report"), ("register", "register")):
        parameters, options = entry_points[entry_point]["parameters"], main.commands[name].params
        assert set(parameters) == {option.name for option in options}
        for option in options:
            if isinstance(option.default, str | int | float):
                assert parameters[option.name]["default"] == str(option.default).lower()


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}

    dead = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text(encoding="utf-8")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                dead.append(f"{page.name}: {link}")
    assert not dead


def test_imports_point_down_the_layers_and_only_tracking_knows_mlflow():
    text = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")
    layers = re.findall(r"^\| `(\w+)/`", text, re.M)
    wrong = []
    for position, layer in enumerate(layers):
        above = {f"glassgap.{name}" for name in layers[:position]}
        above |= set() if layer == "tracking" else {"mlflow"}
        for file in (ROOT / "glassgap" / layer).rglob("*.py"):
            source = file.read_text(encoding="utf-8")
            imported = re.findall(r"^\s*(?:from|import) (glassgap\.\w+|mlflow)", source, re.M)
            wrong += [f"{layer}/{file.name}: {name}" for name in above.intersection(imported)]
    assert len(layers) == 12 and not wrong

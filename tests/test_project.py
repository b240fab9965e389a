"""The project's files agree with each other."""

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

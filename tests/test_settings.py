import inspect
from dataclasses import fields

import pytest

import glassgap
from glassgap.cli import main
from glassgap.errors import InputError
from glassgap.settings import Settings
from tests.made_up import loans


def test_every_setting_is_an_option_of_run_and_a_keyword_of_compare():
    names = {option.name for option in fields(Settings)}
    assert {option.name for option in main.commands["run"].params} == names | {"dataset"}
    assert set(inspect.signature(glassgap.compare).parameters) == names | {"frame", "name"}


def test_text_as_typed_equals_pythons_values_and_empty_means_unset():
    typed = Settings(seed="3", tolerance="0.05", scale="600:50:20", drop=("",), properties="true")
    assert typed == Settings(seed=3, tolerance=0.05, scale=(600, 50, 20), properties=True)
    assert Settings(**{option.name: "" for option in fields(Settings)}) == Settings()
    assert Settings(group=0).group == "0"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_size", 0),
        ("max_size", 2.5),
        ("seed", -1),
        ("tolerance", 2),
        ("tolerance", "nan"),
        ("metric", "auc"),
        ("cutoff", "1.5"),
        ("cutoff", "cost=5"),
        ("cutoff", "recall=0.9"),
        ("scale", "600:0:20"),
        ("repeats", True),
    ],
)
def test_a_wrong_value_is_named_as_each_interface_spells_it(name, value):
    with pytest.raises(InputError, match=f"^--{name.replace('_', '-')} is .*; got {value!r}"):
        Settings(**{name: value})
    with pytest.raises(InputError, match=f"^`{name}` is "):
        glassgap.compare(loans(50), "default", **{name: value})


@pytest.mark.parametrize("option", ["time", "test"])
def test_repeats_are_refused_where_there_is_only_one_split(option):
    with pytest.raises(InputError, match=f"--repeats cannot be used with --{option}"):
        Settings(repeats=2, **{option: "later"})

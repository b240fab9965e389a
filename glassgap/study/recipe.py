"""Recipes and search spaces: their YAML format, checked on load."""

import difflib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from glassgap.errors import InputError
from glassgap.settings import Metric

_PACKAGE = Path(__file__).parents[1]
#: The wheel carries the YAML inside the package; a checkout keeps it beside the package.
BUILT_IN = _PACKAGE if (_PACKAGE / "pipelines").is_dir() else _PACKAGE.parent

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$", max_length=100)]
Params = dict[str, Any]
#: The model of an entry that mixes the other black boxes. It needs no search space.
ENSEMBLE = "ensemble"
#: The recipe fields that make the protocol of Goethals et al. (2022).
PAPER_PROTOCOL = {
    "metric": "f1",
    "judged_on": "holdout",
    "positive": "label_one",
    "tune_cutoffs": False,
    "break_near_ties": False,
    "bag_folds": False,
    "soft_labels": False,
    "calibrate_surrogates": False,
    "calibrate_black_boxes": False,
}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Dimension(_Strict):
    """What Optuna may try for one parameter: ``choices``, or a range from ``low`` to ``high``."""

    choices: Annotated[list[bool | int | float | str | None], Field(min_length=1)] | None = None
    low: float | None = None
    high: float | None = None
    log: bool = False
    integer: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.choices is not None and self.low is None and self.high is None:
            return self
        if self.choices is not None or self.low is None or self.high is None:
            raise ValueError("give either choices, or both low and high")
        if self.low > self.high or (self.log and self.low <= 0):
            raise ValueError("low must not exceed high, and must be above 0 on a log scale")
        return self

    def __contains__(self, value: Any) -> bool:
        if self.low is None or self.high is None:
            return value in (self.choices or ())
        return isinstance(value, int | float) and self.low <= value <= self.high


class Search(_Strict):
    """Parameters that are fixed, searched, tried first, and cheapened during the search."""

    fixed: Params = {}
    search: dict[str, Dimension] = {}
    first: list[Params] = []
    while_searching: Params = {}

    @model_validator(mode="after")
    def _check(self) -> Self:
        for trial in self.first:
            for name, value in trial.items():
                if value not in self.search.get(name, ()):
                    raise ValueError(f"the first trial {name}: {value!r} is outside `search`")
        return self


class SearchSpace(Search):
    """A file in ``search_spaces/``. A variant stands in for the whole of the top-level search."""

    format_version: Literal[1]
    estimator: Annotated[str, Field(pattern=r"^\w+(\.\w+)+$")]
    variants: dict[str, Search] = {}


class Entry(_Strict):
    """One model in one role."""

    name: Name
    model: Name
    role: Literal["black_box", "white_box", "surrogate", "unconstrained", "other"]
    variant: str | None = None
    fixed: Params = {}
    trials: PositiveInt = 10
    max_size: PositiveInt | None = None
    max_rows: Annotated[int, Field(ge=50)] | None = None
    search_rows: Annotated[int, Field(ge=50)] | None = None
    constrained: bool = True

    @model_validator(mode="before")
    @classmethod
    def _default_name(cls, data: Any) -> Any:
        if not isinstance(data, dict) or "name" in data:
            return data
        role = data.get("role")
        suffix = f"_{role}" if role in ("surrogate", "unconstrained") else ""
        return {"name": f"{data.get('model')}{suffix}", **data}


class Recipe(_Strict):
    """A file in ``pipelines/``; ``docs/recipes.md`` explains each field."""

    format_version: Literal[1, 2]
    metric: Metric | None = None
    judged_on: Literal["holdout", "every_row"] | None = None
    positive: Literal["rarer", "label_one"] = "rarer"
    tune_cutoffs: bool = True
    break_near_ties: bool = True
    bag_folds: bool = True
    soft_labels: bool = True
    calibrate_surrogates: bool = True
    calibrate_black_boxes: bool = True
    test_share: Annotated[float, Field(gt=0, lt=1)] = 0.25
    folds: Annotated[int, Field(ge=2)] = 5
    patience: Annotated[float, Field(ge=0)] = 0.7
    repeat_rows: Annotated[int, Field(ge=0)] = 0
    fold_rows: Annotated[int, Field(ge=100)] = 50_000
    max_cells: Annotated[int, Field(ge=10_000)] = 16_000_000
    synthetic_rows: Annotated[int, Field(ge=0)] = 0
    time_limit: Annotated[float, Field(gt=0)] = 3600
    entries: Annotated[list[Entry], Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _migrate(cls, data: Any) -> Any:
        """Restate version 1's ``protocol`` as the fields that it stood for."""
        if not isinstance(data, dict) or data.get("format_version") != 1:
            return data
        rest = dict(data, format_version=2)
        if (protocol := rest.pop("protocol", "glassgap")) not in ("glassgap", "paper"):
            raise ValueError(f"protocol is glassgap or paper, not {protocol!r}")
        return (PAPER_PROTOCOL if protocol == "paper" else {}) | rest

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [entry.name for entry in self.entries]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"give each entry its own name; {', '.join(repeated)} is used twice")
        roles = {entry.role for entry in self.entries}
        if "surrogate" in roles and "black_box" not in roles:
            raise ValueError("surrogates need an entry with the role black_box to learn from")
        return self


def load_recipe(recipe: str) -> tuple[Recipe, dict[str, SearchSpace]]:
    """Read a built-in recipe by name or any recipe by path, with the search spaces it uses.

    A search space is looked for in ``search_spaces/`` beside the recipe, then beside the recipe's
    folder, then among the built-in ones.
    """
    built_in = {path.stem: path for path in (BUILT_IN / "pipelines").glob("*.yaml")}
    path = built_in.get(recipe, Path(recipe))
    if not path.is_file():
        names = ", ".join(sorted(built_in))
        raise InputError(f"There is no recipe {recipe!r}. Give a YAML file, or one of {names}.")
    loaded = _read(Recipe, path)
    folders = [BUILT_IN, path.resolve().parents[1], path.resolve().parent]
    files = {file.stem: file for top in folders for file in top.glob("search_spaces/*.yaml")}
    spaces = {}
    for entry in loaded.entries:
        if entry.model == ENSEMBLE and ENSEMBLE not in files:
            if entry.role != "black_box":
                raise InputError(f"{path}: the ensemble has the role black_box.")
            continue
        if entry.model not in files:
            close = difflib.get_close_matches(entry.model, files, n=1)
            hint = f"Did you mean {close[0]}?" if close else "Put one beside the recipe."
            raise InputError(f"{path}: there is no search_spaces/{entry.model}.yaml. {hint}")
        if entry.model not in spaces:
            spaces[entry.model] = _read(SearchSpace, files[entry.model])
        if entry.variant and entry.variant not in spaces[entry.model].variants:
            raise InputError(f"{path}: {files[entry.model]} has no variant {entry.variant!r}.")
    return loaded, spaces


def _read[T: BaseModel](kind: type[T], path: Path) -> T:
    try:
        return kind.model_validate(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    except ValidationError as error:
        problems = "; ".join(
            f"{'.'.join(map(str, problem['loc'])) or 'the file'}: {problem['msg']}"
            for problem in error.errors()
        )
        raise InputError(f"{path}: {problems}.") from None

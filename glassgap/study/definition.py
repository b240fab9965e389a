"""A study: a recipe with its search spaces and the user's options, identified by their hash."""

from __future__ import annotations

import hashlib
import json
import pkgutil
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import get_tags

from glassgap.encoding.scaling import INPUTS
from glassgap.errors import InputError
from glassgap.learners.base import ReadableClassifier
from glassgap.records import SMALL_ROLES
from glassgap.settings import METRICS, Metric, Settings
from glassgap.study.recipe import Entry, Params, Recipe, Search, SearchSpace, load_recipe

#: Raise this when a change to the code alters results, so that stored ones are not mixed with new.
METHOD_VERSION = 1
MAX_SIZE_LIMIT = 50
#: Parameters that say how to prepare the matrix, with the values they take, default first.
PREPARATION = {"inputs": ("standard", *INPUTS), "columns": ("all", "screened")}


@dataclass(frozen=True)
class Study:
    """Everything but the data and the seed that decides a result."""

    recipe_name: str
    recipe: Recipe
    spaces: dict[str, SearchSpace]
    metric: Metric = "f1"
    max_size: int = 7
    tolerance: float = 0.02
    repeats: int = 1
    table: Settings = field(default_factory=Settings)

    @classmethod
    def load(cls, recipe: str, **options: Any) -> Study:
        """Read a recipe, and check it and the options before any work starts."""
        study = cls(Path(recipe).stem, *load_recipe(recipe), **options)
        for wrong, message in (
            (study.metric not in METRICS, f"The metric is one of {', '.join(METRICS)}"),
            (not 1 <= study.max_size <= MAX_SIZE_LIMIT, f"--max-size is 1 to {MAX_SIZE_LIMIT}"),
            (not 0 <= study.tolerance < 1, "--tolerance is a score difference, such as 0.02"),
            (study.repeats < 1, "--repeats is at least 1"),
            (
                study.repeats > 1 and study.table.time is not None,
                "--repeats cannot be used with --time, because time allows only one split",
            ),
        ):
            if wrong:
                raise InputError(f"{message}.")
        for entry in study.recipe.entries:
            study._check(entry)
        return study

    @cached_property
    def description(self) -> dict[str, Any]:
        """The study as plain data, defaults included."""
        spaces = {name: space.model_dump() for name, space in self.spaces.items()}
        return {
            "method_version": METHOD_VERSION,
            "recipe": self.recipe.model_dump(exclude={"time_limit"}),
            "search_spaces": spaces,
            "metric": self.metric,
            "max_size": self.max_size,
            "tolerance": float(self.tolerance),
            "repeats": self.repeats,
            "table": asdict(self.table),
        }

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(json.dumps(self.description, default=str).encode()).hexdigest()[:12]

    @property
    def follows_paper(self) -> bool:
        return self.recipe.protocol == "paper"

    def search(self, entry: Entry) -> Search:
        space = self.spaces[entry.model]
        return space.variants[entry.variant] if entry.variant else space

    def size_limit(self, entry: Entry) -> int | None:
        return (entry.max_size or self.max_size) if entry.role in SMALL_ROLES else entry.max_size

    def build(self, entry: Entry, params: Params, seed: int = 0) -> tuple[BaseEstimator, Params]:
        """Return the unfitted estimator for these parameters, and how to prepare its matrix."""
        settings = {**self.search(entry).fixed, **params, **entry.fixed}
        preparation = {name: settings.pop(name, values[0]) for name, values in PREPARATION.items()}
        estimator = pkgutil.resolve_name(self.spaces[entry.model].estimator)(**settings)
        if "random_state" in estimator.get_params(deep=False) and "random_state" not in settings:
            estimator.set_params(random_state=seed)
        limit = self.size_limit(entry)
        if isinstance(estimator, ReadableClassifier) and (limit or entry.role == "unconstrained"):
            tuned = settings.get("max_size")
            estimator.set_params(max_size=min(filter(None, (limit, tuned)), default=None))
        return estimator, preparation

    def cannot_learn(self, entry: Entry, n_classes: int) -> str:
        """Say why an entry does not apply to a table; empty if it does."""
        multi_class = get_tags(self.build(entry, {})[0]).classifier_tags.multi_class
        return "" if multi_class or n_classes == 2 else f"{entry.model} learns two classes only"

    def _check(self, entry: Entry) -> None:
        search, source = self.search(entry), f"search_spaces/{entry.model}.yaml"
        example = {name: (d.choices or [d.low])[0] for name, d in search.search.items()}
        try:
            # Only a classifier is ever called, whatever else the file may name.
            kind = pkgutil.resolve_name(self.spaces[entry.model].estimator)
            if not (isinstance(kind, type) and issubclass(kind, ClassifierMixin)):
                raise TypeError("its estimator is not a scikit-learn classifier.")
            estimator, _ = self.build(entry, example | search.while_searching)
        except (ImportError, OSError, AttributeError, TypeError, ValueError) as error:
            raise InputError(f"Cannot make {entry.name} from {source}: {error}") from None
        if entry.role in (*SMALL_ROLES, "unconstrained") and not ends_readable(estimator):
            raise InputError(
                f"{entry.name} cannot have the role {entry.role}, because {entry.model} does not "
                "end as a tree, rule list or scorecard. Give it the role black_box or other."
            )
        for name, allowed in PREPARATION.items():
            given = [(search.fixed | entry.fixed).get(name, allowed[0])]
            given += (search.search[name].choices or [None]) if name in search.search else []
            if not set(given) <= set(allowed):
                raise InputError(f"{source}: {name} is one of {', '.join(dict.fromkeys(allowed))}.")


def ends_readable(estimator: BaseEstimator) -> bool:
    return isinstance(estimator, ReadableClassifier) and estimator.ends_readable

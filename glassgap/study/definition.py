"""A study: a recipe with its search spaces and the user's settings, identified by their hash."""

import hashlib
import json
import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import get_tags

from glassgap.encoding.scaling import INPUTS
from glassgap.errors import InputError
from glassgap.evaluation.scorers import SCORERS, Scorer
from glassgap.learners.base import ReadableClassifier
from glassgap.readable import Column
from glassgap.records import SMALL_ROLES
from glassgap.settings import Settings
from glassgap.study.constraints import is_constrained
from glassgap.study.recipe import (
    ENSEMBLE,
    PAPER_PROTOCOL,
    Entry,
    Params,
    Recipe,
    Search,
    SearchSpace,
    load_recipe,
)

#: Raise this when a change to the code alters results, so that stored ones are not mixed with new.
METHOD_VERSION = 2
#: Parameters that say how to prepare the matrix, with the values they take, default first.
PREPARATION = {"inputs": ("standard", *INPUTS), "columns": ("all", "screened")}
#: The entries that a study adds to its recipe's, where the table calls for them.
CHAMPION, WITHOUT_CONSTRAINTS = "champion", "without_constraints"
#: The settings that change results, apart from those on reading a table, and the seed.
_IDENTIFYING = ("metric", "max_size", "repeats", "cutoff", "scale")


@dataclass(frozen=True)
class Study:
    """Everything but the data and the seed that decides a result.

    Attributes
    ----------
    settings : Settings
        With the metric resolved, and without the user's objects, so that it can go to workers.
    inputs : mapping
        What else results depend on, as plain data: the resolved options on reading the table, and
        hashes of the test table and of the champion's scores.
    """

    recipe_name: str
    recipe: Recipe
    spaces: dict[str, SearchSpace]
    settings: Settings
    inputs: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, settings: Settings, *, benchmark: bool = False) -> Study:
        """Read the recipe and check it. A ``benchmark`` has other defaults than a decision."""
        name = settings.recipe or ("benchmark" if benchmark else "default")
        recipe, spaces = load_recipe(name)
        judged_on = recipe.judged_on or ("holdout" if benchmark else "every_row")
        metric = settings.metric or recipe.metric or ("f1" if benchmark else "roc_auc")
        paper = recipe.model_dump(include=set(PAPER_PROTOCOL)) == PAPER_PROTOCOL
        study = cls(
            "paper" if paper else Path(name).stem,
            recipe.model_copy(update={"judged_on": judged_on}),
            spaces,
            replace(settings, metric=metric, columns=None, champion=None, test=None),
        )
        for entry in recipe.entries:
            if entry.model in spaces:
                study._check(entry)
        return study

    def __getstate__(self) -> dict[str, Any]:
        """A copy, since one thread may fill the caches while another pickles."""
        return vars(self).copy()

    @cached_property
    def description(self) -> dict[str, Any]:
        """The study as plain data. What is unset is left out, so a new option changes no id."""
        chosen = {name: getattr(self.settings, name) for name in _IDENTIFYING}
        recipe = self.recipe.model_dump(exclude={"time_limit", "metric"}, exclude_defaults=True)
        spaces = {name: s.model_dump(exclude_defaults=True) for name, s in self.spaces.items()}
        whole = {"method_version": METHOD_VERSION, "recipe": recipe, "search_spaces": spaces}
        whole |= {name: value for name, value in chosen.items() if value is not None}
        return whole | ({"table": dict(sorted(self.inputs.items()))} if self.inputs else {})

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(json.dumps(self.description, default=str).encode()).hexdigest()[:12]

    @property
    def scorer(self) -> Scorer:
        return SCORERS[str(self.settings.metric)]

    def entries(self, columns: Sequence[Column], *, champion: bool = False) -> list[Entry]:
        """Return the recipe's entries, with the champion and the cost of constraints if due."""
        added = [Entry(name=CHAMPION, model=CHAMPION, role="black_box")] * champion
        tables = [e for e in self.recipe.entries if e.model == "points_table"]
        twin = next((entry for entry in tables if entry.role == "white_box"), None)
        if twin and any(map(is_constrained, columns)):
            changes = {"name": WITHOUT_CONSTRAINTS, "role": "other", "constrained": False}
            added.append(twin.model_copy(update=changes | {"max_size": self.size_limit(twin)}))
        if taken := {entry.name for entry in added} & {e.name for e in self.recipe.entries}:
            raise InputError(f"The study needs the entry name {min(taken)}. Rename the recipe's.")
        return [*self.recipe.entries, *added]

    def is_ensemble(self, entry: Entry) -> bool:
        return entry.model == ENSEMBLE and ENSEMBLE not in self.spaces

    def is_champion(self, entry: Entry) -> bool:
        return entry.name == CHAMPION and entry not in self.recipe.entries

    def search(self, entry: Entry) -> Search:
        space = self.spaces[entry.model]
        return space.variants[entry.variant] if entry.variant else space

    def size_limit(self, entry: Entry) -> int | None:
        return entry.max_size or (self.settings.max_size if entry.role in SMALL_ROLES else None)

    def build(
        self, entry: Entry, params: Params, seed: int = 0, n_classes: int = 2
    ) -> tuple[BaseEstimator, Params]:
        """Return the unfitted estimator for these parameters, and how to prepare its matrix."""
        chosen = {**self.search(entry).fixed, **params, **entry.fixed}
        preparation = {name: chosen.pop(name, values[0]) for name, values in PREPARATION.items()}
        estimator = pkgutil.resolve_name(self.spaces[entry.model].estimator)(**chosen)
        readable = isinstance(estimator, ReadableClassifier)
        supplied: Params = {"random_state": seed}
        if readable:
            # A cut-off that is tuned afterwards needs a good ranking, not the likelier class.
            cut_later = n_classes == 2 and self.scorer.by_class and self.recipe.tune_cutoffs
            ranks = cut_later and entry.role != "surrogate"
            supplied["goal"] = "ranking" if ranks else self.scorer.goal
        known = estimator.get_params(deep=False)
        supplied = {k: v for k, v in supplied.items() if k in known and k not in chosen}
        limit = self.size_limit(entry)
        if readable and (limit or entry.role == "unconstrained"):
            supplied["max_size"] = min(filter(None, (limit, chosen.get("max_size"))), default=None)
        return estimator.set_params(**supplied), preparation

    def exclusion_reason(self, entry: Entry, columns: Sequence[Column], n_classes: int) -> str:
        """Say why an entry does not apply to a table; empty if it does."""
        if self.is_champion(entry) or self.is_ensemble(entry):
            return ""
        estimator, _ = self.build(entry, {})
        if isinstance(estimator, ReadableClassifier):
            constrained = columns if entry.role in SMALL_ROLES else ()
            return estimator.exclusion_reason(constrained, n_classes)
        multi_class = get_tags(estimator).classifier_tags.multi_class
        return "" if multi_class or n_classes == 2 else "it learns two classes only"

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
                "end as a tree, rule list, scorecard or points table. Give it the role black_box "
                "or other."
            )
        for name, allowed in PREPARATION.items():
            given = [(search.fixed | entry.fixed).get(name, allowed[0])]
            given += (search.search[name].choices or [None]) if name in search.search else []
            if not set(given) <= set(allowed):
                raise InputError(f"{source}: {name} is one of {', '.join(dict.fromkeys(allowed))}.")


def ends_readable(estimator: BaseEstimator) -> bool:
    return isinstance(estimator, ReadableClassifier) and estimator.ends_readable

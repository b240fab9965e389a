"""Ask the user's own model for its scores: a column, a model in MLflow, or a Python object."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from glassgap.errors import GlassgapError, InputError
from glassgap.readable import Label, Model
from glassgap.readable.cells import Cells, Floats
from glassgap.readable.schema import level_name
from glassgap.records import Champion
from glassgap.settings import Settings
from glassgap.tables.table import Table
lazy from glassgap.tracking import load_champion

Score = Callable[[pd.DataFrame, Sequence[Label]], Any]


def champion_scores(settings: Settings, tables: Sequence[Table]) -> tuple[Champion, list[Floats]]:
    """Return each table's scores, with a column for each class or, for two classes, just one."""
    given = settings.champion
    if column := settings.champion_column:
        return Champion(column, "column"), [_checked(table.scores, table) for table in tables]
    score: Score
    if isinstance(given, str):
        model, exact = load_champion(given)
        score, champion = partial(_ask, model), Champion(given, "model", exact)
    else:
        score = partial(_ask, given)
        champion = Champion(getattr(given, "__name__", type(given).__name__), "python")
    found = []
    for table in tables:
        assert table.raw is not None
        features = table.raw.loc[:, [str(name).strip() != table.target for name in table.raw]]
        try:
            answers = score(features, table.model_classes)
        except GlassgapError:
            raise
        except Exception as error:
            raise InputError(
                f"--champion {champion.name} cannot score {table.name}: "
                f"{type(error).__name__}: {error}"
            ) from error
        found.append(_checked(answers, table))
    return champion, found


def _ask(model: Any, frame: pd.DataFrame, classes: Sequence[Label]) -> Any:
    if isinstance(model, Model):
        found = model.probabilities(Cells.from_frame(frame, model.columns))
        return _by_class(found, model.classes, classes)
    if hasattr(model, "feature_names_in_"):
        frame = frame[list(model.feature_names_in_)]
    if hasattr(model, "predict_proba"):
        return _by_class(model.predict_proba(frame), model.classes_, classes)
    if not (ask := getattr(model, "decision_function", model if callable(model) else None)):
        raise InputError(
            "--champion is a column of scores, a models:/ URI, a fitted classifier with "
            f"predict_proba, or a function of a DataFrame; got {type(model).__name__}."
        )
    found = ask(frame)
    if np.ndim(found) < 2 or np.shape(found)[1] == 1:
        return found
    # Columns that are not named after the classes are in scikit-learn's order.
    names = set(map(level_name, getattr(found, "columns", ())))
    named = names == set(map(level_name, classes))
    return _by_class(found, found.columns if named else sorted(classes), classes)


def _by_class(probabilities: Any, own: Sequence[Any], classes: Sequence[Label]) -> Floats:
    """Reorder a model's columns. One that learnt two other labels gives its last column."""
    probabilities, names = np.asarray(probabilities, dtype=float), list(map(level_name, own))
    wanted = list(map(level_name, classes))
    if sorted(names) == sorted(wanted):
        return probabilities[:, [names.index(name) for name in wanted]]
    if len(names) == len(wanted) == 2:
        return probabilities[:, 1]
    raise InputError(f"--champion predicts the classes {names}, but the target has {wanted}.")


def _checked(answers: Any, table: Table) -> Floats:
    rows, n_classes = len(table.labels), len(table.classes)
    try:
        scores = np.asarray(answers, dtype=float).reshape(rows, -1)
    except TypeError, ValueError:
        raise InputError(
            f"--champion must give a score or probability for each of the {rows:,} rows."
        ) from None
    if not np.isfinite(scores).all():
        raise InputError("--champion gives a blank or infinite score for some rows.")
    if scores.shape[1] == 1 and n_classes == 2:
        return scores
    if scores.shape[1] != n_classes or scores.min() < 0 or np.ptp(scores.sum(axis=1)) > 0.02:
        raise InputError(
            f"The target has {n_classes} classes, so --champion must give a probability for each; "
            "one column of scores serves only two."
        )
    return scores / scores.sum(axis=1, keepdims=True)

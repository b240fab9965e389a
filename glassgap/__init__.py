"""What a readable model costs against the best black box, and the best readable model."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# MLflow reads this when it is imported, so it has to be set before any module of ours runs.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")

if TYPE_CHECKING:
    from glassgap.api import Comparison, compare
    from glassgap.errors import GlassgapError
    from glassgap.learners.additive.scorecard import ScorecardClassifier
    from glassgap.learners.brcg import BRCGClassifier
    from glassgap.learners.league import (
        LeagueOfExpertsClassifier,
        LeagueOfExpertsRegressor,
        RuleLoEClassifier,
    )
    from glassgap.learners.lookahead_tree import LookaheadTreeClassifier
    from glassgap.learners.points_table import PointsTableClassifier
    from glassgap.run.loading import load_model
    from glassgap.run.monitoring import ModelEvaluation, evaluate

__version__ = "0.2.0"
__all__ = [
    "BRCGClassifier",
    "Comparison",
    "GlassgapError",
    "LeagueOfExpertsClassifier",
    "LeagueOfExpertsRegressor",
    "LookaheadTreeClassifier",
    "ModelEvaluation",
    "PointsTableClassifier",
    "RuleLoEClassifier",
    "ScorecardClassifier",
    "compare",
    "evaluate",
    "load_model",
]

# Each name is imported on first use, so that a learner needs no MLflow and `--help` needs nothing.
_HOMES = {
    "BRCGClassifier": "learners.brcg",
    "Comparison": "api",
    "GlassgapError": "errors",
    "LeagueOfExpertsClassifier": "learners.league",
    "LeagueOfExpertsRegressor": "learners.league",
    "LookaheadTreeClassifier": "learners.lookahead_tree",
    "ModelEvaluation": "run.monitoring",
    "PointsTableClassifier": "learners.points_table",
    "RuleLoEClassifier": "learners.league",
    "ScorecardClassifier": "learners.additive.scorecard",
    "compare": "api",
    "evaluate": "run.monitoring",
    "load_model": "run.loading",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'glassgap' has no attribute {name!r}")
    return getattr(import_module(f"glassgap.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

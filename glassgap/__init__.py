"""What a readable model costs against the best black box, and the best readable model."""

import os

# Each name is imported on first use, so that a learner needs no MLflow and `--help` needs nothing.
lazy from glassgap.api import Comparison, compare
lazy from glassgap.errors import GlassgapError
lazy from glassgap.learners.additive.scorecard import ScorecardClassifier
lazy from glassgap.learners.brcg import BRCGClassifier
lazy from glassgap.learners.league import (
    LeagueOfExpertsClassifier,
    LeagueOfExpertsRegressor,
    RuleLoEClassifier,
)
lazy from glassgap.learners.lookahead_tree import LookaheadTreeClassifier
lazy from glassgap.learners.points_table import PointsTableClassifier
lazy from glassgap.run.loading import load_model
lazy from glassgap.run.monitoring import ModelEvaluation, evaluate

# MLflow reads this when it is imported, so it has to be set before any module of ours runs.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")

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

"""The only code that imports MLflow: writing runs, querying them, and the registry."""

from glassgap.tracking.champion import load_champion
from glassgap.tracking.monitoring import log_evaluation
from glassgap.tracking.query import load_findings, load_study
from glassgap.tracking.registry import register

__all__ = ["load_champion", "load_findings", "load_study", "log_evaluation", "register"]

"""The only code that imports MLflow: writing runs, querying them, and the registry."""

from glassgap.tracking.query import load_findings, load_study
from glassgap.tracking.registry import register

__all__ = ["load_findings", "load_study", "register"]

"""The names under which a study is stored. ``docs/tracking.md`` describes them for users."""

from __future__ import annotations

from mlflow.entities import Run
from pydantic import TypeAdapter

from glassgap.errors import StoreError
from glassgap.records import Findings, Record

FORMAT_VERSION = "1"

FORMAT = "glassgap.format_version"
#: "dataset" for a parent run, "model" for a child, "report" for a study's page, and "launcher"
#: for the run that ``mlflow run`` opens.
KIND = "glassgap.kind"
STUDY = "glassgap.study"
DIGEST = "glassgap.data_hash"
#: When a command last asked for this parent run, as a fixed-width count of nanoseconds.
ASKED = "glassgap.asked"
PLANNED = "glassgap.planned"
PARENT = "mlflow.parentRunId"
DESCRIPTION = "mlflow.note.content"
#: Prefix of the metrics that hold dataset properties.
PROPERTY = "property."

RECORD_FILE = "record.json"
FINDINGS_FILE = "findings.json"
PAGE_FILE = "report.html"
MODEL_FOLDER = "model"

RECORDS = TypeAdapter(Record)
FINDINGS = TypeAdapter(Findings)


def checked(run: Run) -> Run:
    """Refuse a run that a later release wrote in a format that this one does not know."""
    if (version := run.data.tags.get(FORMAT)) != FORMAT_VERSION:
        raise StoreError(
            f"Run {run.info.run_id} has format version {version}, and this release reads "
            f"version {FORMAT_VERSION}. Upgrade glassgap."
        )
    return run

"""The names under which a study is stored. ``docs/tracking.md`` describes them for users."""

import re

from mlflow.entities import Run

from glassgap.errors import StoreError

FORMAT_VERSION = "2"
READABLE_VERSIONS = ("1", FORMAT_VERSION)

FORMAT = "glassgap.format_version"
#: "dataset" for a parent run, "model" for a child, "report" for a study's page, "evaluation" for
#: a model measured on new rows, and "launcher" for the run that ``mlflow run`` opens.
KIND = "glassgap.kind"
STUDY = "glassgap.study"
DIGEST = "glassgap.data_hash"
#: The file that was read, relative to a local store's folder if it lies in there.
FILE = "glassgap.file"
FILE_HASH = "glassgap.file_hash"
#: When a command last asked for this parent run, as a fixed-width count of nanoseconds.
ASKED = "glassgap.asked"
PLANNED = "glassgap.planned"
#: What an evaluation is of, hashed; and that together with the table and the options.
SERIES = "glassgap.series"
EVALUATION = "glassgap.evaluation"
PARENT = "mlflow.parentRunId"
DESCRIPTION = "mlflow.note.content"
#: Prefix of the metrics that hold dataset properties.
PROPERTY = "property."
#: The metric with a step for each trial of the search.
TRIAL_SCORE = "trial_score"

RECORD_FILE = "record.json"
FINDINGS_FILE = "findings.json"
PAGE_FILE = "report.html"
MODEL_FOLDER = "model"

MAX_TAG_LENGTH = 7900


def kind(name: str) -> dict[str, str]:
    """Return the tags that mark a new run as ours."""
    return {FORMAT: FORMAT_VERSION, KIND: name}


def checked(run: Run) -> Run:
    """Refuse a run that a later release wrote in a format that this one does not know."""
    if (version := run.data.tags.get(FORMAT)) not in READABLE_VERSIONS:
        raise StoreError(
            f"Run {run.info.run_id} has format version {version}, and this release reads up to "
            f"version {FORMAT_VERSION}. Upgrade glassgap."
        )
    return run


def verbatim(text: str, limit: int = MAX_TAG_LENGTH - 100) -> str:
    """Fence text for MLflow's Markdown, with a fence that nothing in the text can close."""
    text = text[: limit // 3 if "```" in text else limit]
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"

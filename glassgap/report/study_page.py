"""The report of a study: one self-contained page, with its figures, tables and summary."""

import base64
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from glassgap.evaluation.scorers import SCORERS
from glassgap.records import StudyResults
from glassgap.report import figures
from glassgap.report.pages import render
from glassgap.report.questions import coverage
from glassgap.report.questions.benefit import benefit_of_explaining
from glassgap.report.questions.costs import cost_of_comprehensibility, cost_of_explainability
from glassgap.report.questions.properties import dataset_properties
from glassgap.report.questions.ranking import model_ranking
from glassgap.report.questions.replication import replication
from glassgap.report.questions.verdicts import verdicts
from glassgap.report.section import Section, Table
from glassgap.report.wording import fidelity_meaning, merit_meaning, reading, words
from glassgap.stats.scores import Scores
from glassgap.stats.view import View
from glassgap.tables.spreadsheet import write_csv

FORMAT_VERSION = 1
#: A browser would break a line inside "p = 1e-05".
_P_VALUE = re.compile(r"(\bp = \S+)")
_METRIC_MEANINGS = {
    "accuracy": "The share of rows whose class is predicted correctly.",
    "balanced_accuracy": "The share of each class that is predicted correctly, averaged.",
    "f1": "The harmonic mean of precision and recall for the positive class, from 0 to 1. With "
    "more than two classes it is averaged over them.",
    "roc_auc": "The chance that a row of a class gets a higher probability of it than a row of "
    "another class: 0.5 is guessing and 1 is perfect.",
}
_QUESTIONS = (
    verdicts,
    cost_of_comprehensibility,
    cost_of_explainability,
    benefit_of_explaining,
    model_ranking,
    dataset_properties,
)


def write_study_report(
    results: StudyResults,
    out: Path,
    view: View = View(),  # noqa: B008
    extra: Sequence[Section] = (),
    links: Mapping[str, str] | None = None,
) -> Path:
    """Write ``report.html``, ``summary.json``, ``figures/`` and ``tables/`` into a folder.

    Parameters
    ----------
    results : StudyResults
        As :func:`glassgap.tracking.load_study` returns it.
    out : Path
        The folder. Files in it are overwritten.
    view : View, optional
    extra : sequence of Section
        Further sections, shown after the built-in questions.
    links : mapping, optional
        The relative address of each dataset's own page.

    Returns
    -------
    Path
        The page.
    """
    scores = Scores(results, view)
    questions = [*_QUESTIONS, replication] if results.recipe == "paper" else _QUESTIONS
    answers = [*filter(None, (question(scores) for question in questions)), *extra]
    missing = coverage.omissions(scores)
    sections = [*answers, *([missing] if missing else []), coverage.datasets(scores)]
    drawings = {name: svg for section in sections for name, svg in save(section, out).items()}

    summary = {
        "format_version": FORMAT_VERSION,
        "study": results.study,
        "recipe": results.recipe,
        "max_size": int(results.max_size),
        "metric": scores.metric,
        "winners": view.winners,
        "families_once": view.families_once,
        "datasets": len(scores.datasets),
        "sections": [_outline(section) for section in sections],
        "tables": {t.name: _records(t.frame) for section in sections for t in section.tables},
    }
    text = json.dumps(summary, indent=1, allow_nan=False)
    (out / "summary.json").write_text(text + "\n", encoding="utf-8")
    page = render(
        "study.html",
        summary=summary,
        reading=reading(scores),
        metric=SCORERS[scores.metric].title,
        tuned_metric=SCORERS[results.metric].title,
        metric_meaning=_METRIC_MEANINGS[scores.metric],
        merit_meaning=merit_meaning(scores),
        fidelity_meaning=fidelity_meaning(scores),
        links=links or {},
        answers=answers,
        missing=missing,
        sections=sections,
        drawings={
            name: base64.b64encode(svg.read_bytes()).decode() for name, svg in drawings.items()
        },
        columns=_columns,
        pieces=_P_VALUE.split,
    )
    (out / "report.html").write_text(page, encoding="utf-8")
    return out / "report.html"


def save(section: Section, out: Path) -> dict[str, Path]:
    """Write a section's tables and figures under a folder, and return each figure's SVG."""
    (out / "tables").mkdir(parents=True, exist_ok=True)
    for table in section.tables:
        write_csv(table.frame, out / "tables" / f"{table.name}.csv")
    return {c.name: figures.save(c.figure, out / "figures", c.name) for c in section.figures}


def _outline(section: Section) -> dict[str, Any]:
    return {
        "title": section.title,
        "findings": list(section.findings),
        "notes": list(section.notes),
        "figures": [chart.name for chart in section.figures],
        "tables": [table.name for table in section.tables],
    }


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    # Not to_json, which would round the smallest p-values.
    known = frame.notna() & ~frame.isin([float("inf"), -float("inf")])
    return frame.astype(object).where(known, None).to_dict("records")


def _columns(table: Table) -> list[dict[str, Any]]:
    """Lay a table out for the page: a heading and, per cell, its text and what it sorts by."""
    columns = []
    for name, values in table.frame.items():
        numeric = values.dtype.kind in "iuf"
        spec = ""
        if values.dtype.kind == "f":
            spec = ".2g" if name.startswith(("p_", "q_")) else "z.3f"
        spec = table.formats.get(name, spec)
        cells = [
            ("\N{EN DASH}", "") if pd.isna(value) else (format(value, spec), value)
            for value in values
        ]
        # These are looked up in MLflow under their own names.
        heading = name.replace("rival_", "rival's ") if "cv_" in name else words(name)
        columns.append({"heading": heading, "numeric": numeric, "cells": cells})
    return columns

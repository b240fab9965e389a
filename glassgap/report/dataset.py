"""One dataset's report on disk: the validator's page, its summary and its small models."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from glassgap.records import CONTEST_ROLES, SMALL_ROLES, Findings
from glassgap.report.reasons import why_chosen
from glassgap.report.validator import validator_page
from glassgap.report.verdict import headline
from glassgap.settings import Metric

FORMAT_VERSION = 1


def write_dataset_report(findings: Findings, out: Path, metric: Metric | None = None) -> Path:
    """Write ``report.html``, ``summary.json`` and the winners' JSON; return the page's path.

    Parameters
    ----------
    metric : str, optional
        The metric whose scores are reported. The verdict stays in the study's own, which the
        tolerance is stated in.
    """
    files = {
        "summary.json": json.dumps(summary(findings, metric), indent=1, allow_nan=False),
        "report.html": validator_page(findings, metric),
    }
    winners = [(role, findings.winner(role)) for role in SMALL_ROLES]
    for name, record in (*winners, ("recommended", findings.recommended)):
        if record and record.readable:
            files[f"{name}.json"] = record.readable
    out.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (out / name).write_text(text, encoding="utf-8")
    return out / "report.html"


def summary(findings: Findings, metric: Metric | None = None) -> dict[str, Any]:
    """Return the content of ``summary.json``, which ``docs/validation.md`` describes."""
    evaluation, reported = findings.evaluation, replace(findings, metric=metric or findings.metric)
    verdicts = {name: asdict(verdict) for name, verdict in findings.verdicts.items()}
    diagnostics = {name: asdict(each) for name, each in evaluation.diagnostics.items()}

    def by_role(values: dict[str, Any]) -> dict[str, Any]:
        return {role: values[role] for role in CONTEST_ROLES if role in values}

    def about(name: str) -> dict[str, Any]:
        gap = evaluation.metric_gaps.get(reported.metric, {}).get(name)
        return {
            "test_score": reported.test_scores.get(name),
            "gap": gap and asdict(gap),
            "diagnostics": diagnostics.get(name),
        }

    chosen = findings.recommended
    return {
        "format_version": FORMAT_VERSION,
        "study": findings.study,
        "dataset": findings.dataset,
        "seed": findings.seed,
        "metric": reported.metric,
        "verdict_metric": findings.metric,
        "tolerance": findings.tolerance,
        "findings": headline(findings),
        "winners": findings.winners,
        "preferred": findings.preferred,
        "test_scores": by_role(reported.test_scores),
        "gaps": {name: {"difference": d, "relative": r} for name, (d, r) in reported.gaps.items()},
        "verdicts": by_role(verdicts),
        "diagnostics": by_role(diagnostics),
        "constant_score": evaluation.constant_score,
        "beats_constant": evaluation.beats_constant,
        "validation_by_size": findings.curve,
        "verdict": verdicts.get("recommended"),
        "recommended": chosen
        and {
            "entry": chosen.entry,
            "why": why_chosen(findings),
            "notes": chosen.load().notes,
            "variables": chosen.variables,
            "stand_ins": findings.stand_ins,
            **about("recommended"),
        },
        "champion": findings.champion
        and {
            **asdict(findings.champion),
            "looks_overfitted": findings.champion_looks_overfitted,
            "challenger": about("challenger"),
        },
        "design": asdict(findings.design),
        "segments": {
            column: list(map(asdict, segments)) for column, segments in evaluation.segments.items()
        },
        "failed": {record.entry: record.note for record in findings.failures},
    }

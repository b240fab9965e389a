"""Results as plain text, for the terminal and for a run's description."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

import numpy as np

from glassgap.evaluation.scorers import SCORERS
from glassgap.readable.conditions import printable
from glassgap.records import CONTEST_ROLES, GAPS, Findings, Record
from glassgap.report.validator import headline

WIDTH = 100


def dataset_summary(findings: Findings) -> str:
    """Return the leaderboard, the three gaps, the best small model and the verdict."""
    classes = findings.classes
    task = (
        f"positive class {printable(classes[1])}"
        if len(classes) == 2
        else f"{len(classes)} classes"
    )
    parts = [
        f"{printable(findings.dataset)}: {findings.design.train_rows:,} training and "
        f"{findings.design.test_rows:,} test rows, {task}, scored by {SCORERS[findings.metric].title}",
        _leaderboard(findings),
        "\n".join(
            f"{name.replace('_', ' '):<26}{difference:+.3f}  ({relative:+.1%})"
            for name, (difference, relative) in findings.gaps.items()
        ),
    ]
    if best := findings.winner(findings.preferred):
        parts += [f"Best small model, by validation: {best.entry}", str(best.load())]
    parts.append("\n".join(textwrap.fill(printable(line), WIDTH) for line in headline(findings)))
    return "\n\n".join(filter(None, parts))


def study_summary(datasets: Sequence[Findings]) -> str:
    """Return each dataset's winners on the test rows, and the mean gaps."""
    rows = [["dataset", *(cell for role in CONTEST_ROLES for cell in (role.replace("_", " "), ""))]]
    for findings in datasets:
        row = [printable(findings.dataset)]
        for role in CONTEST_ROLES:
            row += [_number(findings.test_scores.get(role), 3), findings.winners.get(role, "")]
        rows.append(row)
    lines = [f"Test {SCORERS[datasets[0].metric].title} of the winners by validation", ""]
    lines += [_aligned(rows, right=(1, 3, 5)), ""]
    for name in GAPS:
        if gaps := [findings.gaps[name] for findings in datasets if name in findings.gaps]:
            difference, relative = np.mean(gaps, axis=0)
            label = f"mean {name.replace('_', ' ')}"
            lines.append(
                f"{label:<31}{difference:+.3f}  ({relative:+.1%}) over {len(gaps)} datasets"
            )
    return "\n".join(lines).rstrip()


def ranked(records: Sequence[Record]) -> list[Record]:
    """Order records by role, and within one as validation ranks them."""
    roles = [*CONTEST_ROLES, "other"]
    return sorted(records, key=lambda r: (roles.index(r.role), -r.metrics.get("cv_merit", -np.inf)))


def _leaderboard(findings: Findings) -> str:
    columns = {
        "cv_score": 3,
        f"test_{findings.metric}": 3,
        "size": 0,
        "conditions": 0,
        "fidelity": 3,
    }
    rows = [["", "role", "entry", "validation", "test", "size", "conditions", "fidelity", ""]]
    for record in ranked(findings.records):
        note = record.note if record.status == "FINISHED" else f"{record.status}: {record.note}"
        rows.append(
            [
                "*" if record.entry in findings.winners.values() else "",
                record.role.replace("_", " "),
                record.entry,
                *(_number(record.metrics.get(name), digits) for name, digits in columns.items()),
                printable(note),
            ]
        )
    return _aligned(rows, right=range(3, 8)) + "\n* its role's winner by validation"


def _number(value: float | None, digits: int) -> str:
    return "" if value is None else f"{value:.{digits}f}"


def _aligned(rows: list[list[str]], right: Sequence[int]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(widths[i]) if i in right else cell.ljust(widths[i])
            for i, cell in enumerate(row)
        ).rstrip()
        for row in rows
    )

"""A study's results as plain text, for the terminal and for a run's description."""

import re
import textwrap
from collections.abc import Sequence

import numpy as np

from glassgap.evaluation.scorers import SCORERS
from glassgap.readable.wording import aligned, printable
from glassgap.records import CONTEST_ROLES, GAPS, Findings, Record
from glassgap.report import phrases
from glassgap.report.phrases import paragraph
from glassgap.report.reasons import constraints_cost, why_chosen
from glassgap.report.verdict import headline

#: An underscore inside a word means nothing to Markdown, and entries' names are full of them.
_MARKDOWN = re.compile(r"[\\`*\[\]<>&~|]|(?<![^\W_])_|_(?![^\W_])")


def dataset_summary(findings: Findings) -> str:
    """Return the winners and their gaps, then the recommended model, and last the verdict."""
    return "\n\n".join([*_results(findings), *map(paragraph, headline(findings))])


def description(findings: Findings) -> str:
    """Return the summary as Markdown, with the verdict first."""
    escaped = [_MARKDOWN.sub(r"\\\g<0>", line) for line in headline(findings)]
    # An indented block is code whatever it holds, while a user's name could close a fence.
    return "\n\n".join([*escaped, textwrap.indent("\n\n".join(_results(findings)), "    ")])


def study_summary(datasets: Sequence[Findings]) -> str:
    """Return each dataset's winners on the test rows, and the mean gaps."""
    rows = [["dataset", *(cell for role in CONTEST_ROLES for cell in (role.replace("_", " "), ""))]]
    for findings in datasets:
        row = [printable(findings.dataset)]
        for role in CONTEST_ROLES:
            row += [_number(findings.test_scores.get(role), 3), findings.winners.get(role, "")]
        rows.append(row)
    lines = [f"Test {SCORERS[datasets[0].metric].title} of the winners by validation", ""]
    lines += [*aligned(rows, left=(0, 2, 4, 6)), ""]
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


def _results(findings: Findings) -> list[str]:
    classes, design = findings.classes, findings.design
    task = (
        f"positive class {printable(classes[1])}"
        if len(classes) == 2
        else f"{len(classes)} classes"
    )
    rows = f"{design.train_rows:,} training and {design.test_rows:,} test rows"
    if design.kind in ("cross_fit", "refit"):
        folds = f" in {design.outer_folds} folds" * (design.outer_folds > 1)
        rows = f"{design.train_rows:,} rows, {design.test_rows:,} judged unseen{folds}"
    parts = [
        f"{printable(findings.dataset)}: {rows}, {task}, scored by {phrases.metric_name(findings)}",
        _winners(findings),
        "\n".join(
            f"{name.replace('_', ' '):<26}{difference:+z.3f}  ({relative:+z.1%})"
            for name, (difference, relative) in findings.gaps.items()
        ),
        "\n".join(
            paragraph(f"{record.entry} {record.status}: {record.note}")
            for record in findings.records
            if record.status != "FINISHED"
        ),
    ]
    if findings.recommended:
        reasons = f"{why_chosen(findings)} {constraints_cost(findings)}"
        parts += [paragraph(reasons), str(findings.recommended.load())]
    return list(filter(None, parts))


def _winners(findings: Findings) -> str:
    rows = [["", "winner", "validation", "test", "size", "conditions", "fidelity"]]
    winners = [(role, findings.winner(role)) for role in CONTEST_ROLES]
    for role, record in (*winners, ("recommended", findings.recommended)):
        if record:
            metrics = record.metrics
            rows.append(
                [
                    role.replace("_", " "),
                    printable(record.entry),
                    _number(metrics.get("cv_score"), 3),
                    _number(findings.test_scores.get(role), 3),
                    *(_number(metrics.get(name), 0) for name in ("size", "conditions")),
                    _number(metrics.get("fidelity"), 3),
                ]
            )
    lines = aligned(rows, left=(0, 1)) if len(rows) > 1 else []
    if lines and findings.design.kind in ("cross_fit", "refit"):
        lines.append(
            "(Test scores judge the winners that were chosen again without the test rows.)"
        )
    return "\n".join(lines)


def _number(value: float | None, digits: int) -> str:
    return "" if value is None else f"{value:.{digits}f}"

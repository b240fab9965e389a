"""What the scripts in ``analysis/`` share: their options, their errors and their output."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from glassgap.cli.options import plain_errors, report_options
from glassgap.report.questions.coverage import omissions
from glassgap.report.section import Section
from glassgap.report.study_page import save
from glassgap.report.wording import left_out, reading
from glassgap.stats.scores import Scores
from glassgap.stats.view import View


def script(main: Callable[[str | None, str | None, View, Path], None]) -> click.Command:
    """Make a command of ``main(study, experiment, view, out)``."""

    @click.command(help=main.__doc__, context_settings={"show_default": True})
    @report_options
    def command(study: str | None, experiment: str | None, out: Path, **view: Any) -> None:
        with plain_errors():
            main(study, experiment, View(**view), out)

    return command


def publish(section: Section, scores: Scores, out: Path) -> None:
    """Save a section's tables and figures, and print its findings with what was left out."""
    for part in filter(None, [section, omissions(scores)]):
        save(part, out)
        click.echo("\n".join([part.title, *(f"- {line}" for line in part.findings), *part.notes]))
    click.echo("\n".join([reading(scores), *left_out(scores.duplicates, "as duplicates")]))
    click.echo(f"Figures and tables are in {out}.", err=True)

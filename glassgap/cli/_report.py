"""``glassgap report``."""

from pathlib import Path
from typing import Any

import click

from glassgap.cli.options import report_options, text_option
lazy from glassgap.report.build import write_report
lazy from glassgap.report.dataset import write_dataset_report
lazy from glassgap.stats.view import View
lazy from glassgap.tracking import load_findings


@click.command()
@report_options
@text_option("--dataset", "NAME", "Write the validator's page of this dataset alone.")
def report(
    study: str | None, experiment: str | None, dataset: str | None, out: Path, **view: Any
) -> None:
    """Write report.html, summary.json, figures and tables.

    A study of one dataset gets the validator's page. A study of several gets the analysis, with
    each dataset's own page under datasets/.
    """
    if dataset:
        findings = load_findings(dataset, study, experiment)
        click.echo(write_dataset_report(findings, out, view["metric"]))
    else:
        click.echo(write_report(out, study, experiment, View(**view)))

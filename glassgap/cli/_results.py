"""``glassgap results``."""

import sys

import click

from glassgap.cli.options import study_options
lazy from glassgap.tables.spreadsheet import write_csv
lazy from glassgap.tracking import load_study


@click.command()
@study_options
def results(study: str | None, experiment: str | None) -> None:
    """Print a CSV with a row for each model of a study."""
    loaded = load_study(study, experiment)
    write_csv(loaded.runs.assign(study=loaded.study), sys.stdout)

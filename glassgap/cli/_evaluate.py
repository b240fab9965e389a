"""``glassgap evaluate``."""

import warnings
from pathlib import Path
from typing import Any

import click

from glassgap.cli.options import FILE, settings_options, text_option
lazy from glassgap.run import monitoring


@click.command()
@click.argument("model_uri")
@click.argument("file", type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="evaluation",
    help="The folder to write report.html and evaluation.json to.",
)
@text_option("--target", "COLUMN", "The labels.  [default: the model's target, if it is there]")
@text_option("--name", "NAME", "What to call the table.  [default: the file's name]")
@settings_options("segment", "weight", "missing", "encoding", "experiment")
def evaluate(model_uri: str, file: Path, as_json: bool, out: Path, **options: Any) -> None:
    """Measure a model on FILE: how far the rows have drifted and, with labels, its scores.

    It writes a page, and logs a run that is linked to the model's version.
    """
    with warnings.catch_warnings(record=True) as caught:
        result = monitoring.evaluate(model_uri, file, out=out, **options)
    click.echo(result.to_json() if as_json else result)
    for warning in caught:
        click.echo(f"Warning: {warning.message}", err=True)
    logged = f", and logged as the run {result.run_id}" if result.run_id else ""
    click.echo(f"\nWritten to {out / 'report.html'}{logged}.", err=True)

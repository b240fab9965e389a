"""``glassgap predict``."""

import sys
from pathlib import Path
from typing import Any

import click

from glassgap.cli.options import FILE, settings_options
from glassgap.errors import InputError
from glassgap.settings import Settings
lazy from glassgap.run.loading import load_model
lazy from glassgap.tables.scoring import read_for
lazy from glassgap.tables.sheet import listed
lazy from glassgap.tables.spreadsheet import write_csv


@click.command()
@click.argument("model_uri")
@click.argument("file", type=FILE)
@click.option("--id", "ids", metavar="COLUMNS", multiple=True, help="Print these columns first.")
@settings_options("encoding", "missing")
def predict(model_uri: str, file: Path, ids: tuple[str, ...], **options: Any) -> None:
    """Print a CSV with the prediction, probability, reason and points for each record of FILE.

    Blank cells, and levels that the model does not know, are counted on standard error.
    """
    model = load_model(model_uri)
    rows = read_for(model, file, Settings(**options), ids, labelled=False)
    answers = model.answers(rows.cells, categorical=True)
    if taken := [name for name in rows.ids if name in answers]:
        raise InputError(f"--id names {listed(taken)}, as the answers do. Rename that column.")
    for line in (*rows.notices, *rows.warnings()):
        click.echo(line, err=True)
    write_csv(rows.ids.join(answers), sys.stdout)

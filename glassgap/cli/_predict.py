"""``glassgap predict``."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from glassgap.cli.options import FILE


@click.command()
@click.argument("model_uri")
@click.argument("file", type=FILE)
def predict(model_uri: str, file: Path) -> None:
    """Print a CSV with the prediction, probability and reason for each record of FILE."""
    from glassgap.run.loading import load_model
    from glassgap.tables.files import read_rows
    from glassgap.tables.spreadsheet import write_csv

    model = load_model(model_uri)
    write_csv(model.predict(read_rows(file, model.columns)), sys.stdout)

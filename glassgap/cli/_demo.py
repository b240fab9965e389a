"""``glassgap demo``."""

import shlex
from pathlib import Path

import click

from glassgap.errors import InputError
lazy from glassgap.tables.demo import NOTICE, TARGET, made_up_loans
lazy from glassgap.tables.spreadsheet import create, write_csv


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def demo(file: Path) -> None:
    """Write the made-up loans of `glassgap run demo-loans` to FILE, a new CSV."""
    if file.suffix.lower() != ".csv":
        raise InputError(f"The demo is written as CSV, so name a file such as {file.stem}.csv.")
    loans = made_up_loans()
    with create(file) as written:
        write_csv(loans, written)
    command = shlex.join(["glassgap", "run", str(file), "--target", TARGET])
    click.echo(f"Wrote {len(loans):,} rows to {file}. {NOTICE}\nNext: {command}")

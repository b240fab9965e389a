"""``glassgap inspect``."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from glassgap.cli.options import FILE, settings_options
from glassgap.errors import InputError
from glassgap.settings import Settings
lazy from glassgap.tables.files import dataset_name, load_sheet, profile_columns
lazy from glassgap.tables.prepare import prepare
lazy from glassgap.tables.profile import columns_template, format_profile, profile_json
lazy from glassgap.tables.spreadsheet import create
lazy from glassgap.tables.target import RareClassError


@click.command()
@click.argument("file", type=FILE)
@settings_options(reading_only=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option(
    "--write-columns",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.yaml",
    help="Write a columns file to start from.",
)
def inspect(file: Path, as_json: bool, write_columns: Path | None, **options: Any) -> None:
    """Show how each column of FILE is read, and which would be used."""
    settings = Settings(**options)
    sheet, refusal = load_sheet(file, settings), None
    try:
        profile = prepare(sheet, dataset_name(file), settings).profile
    except InputError as error:
        profile = profile_columns(sheet, settings)
        # Which class to predict is what a look at the table should help to settle.
        if settings.target is None or isinstance(error, RareClassError):
            profile = replace(profile, notices=(*profile.notices, str(error)))
        else:
            refusal = error
    click.echo(profile_json(profile) if as_json else format_profile(profile))
    for notice in profile.notices if as_json else ():
        click.echo(notice, err=True)
    if write_columns:
        with create(write_columns) as written:
            written.write(columns_template(profile))
        click.echo(f"Wrote {write_columns}. Edit it, and name it in --columns.", err=True)
    if refusal:
        raise refusal

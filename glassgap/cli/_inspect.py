"""``glassgap inspect``."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from glassgap.cli.options import FILE, settings_options
from glassgap.settings import Settings


@click.command()
@click.argument("file", type=FILE)
@settings_options(reading_only=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def inspect(file: Path, as_json: bool, **options: Any) -> None:
    """Show how each column of FILE is read, and which would be used."""
    from glassgap.tables.files import load_file
    from glassgap.tables.profile import format_profile, profile_json

    account = load_file(file, Settings(**options)).profile
    click.echo(profile_json(account) if as_json else format_profile(account))
    for notice in account.notices if as_json else ():
        click.echo(notice, err=True)

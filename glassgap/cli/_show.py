"""``glassgap show``."""

from __future__ import annotations

from typing import Any

import click


@click.command()
@click.argument("model_uri")
@click.option(
    "--format", "form", type=click.Choice(["text", "json", "sql", "python"]), default="text"
)
def show(model_uri: str, form: str) -> None:
    """Print a model, or export it as code with no dependencies."""
    from glassgap.readable import to_json, to_python, to_sql
    from glassgap.run.loading import load_model

    writers: dict[str, Any] = {"text": str, "json": to_json, "sql": to_sql, "python": to_python}
    click.echo(writers[form](load_model(model_uri)).rstrip("\n"))

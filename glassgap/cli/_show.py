"""``glassgap show``."""

import click

lazy from glassgap.readable import to_json, to_pmml, to_python, to_sql
lazy from glassgap.run.loading import load_model


@click.command()
@click.argument("model_uri")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "sql", "python", "pmml"]),
    default="text",
    show_default=True,
)
@click.option(
    "--dialect",
    metavar="NAME",
    help="The SQL of sqlite, duckdb, postgres, tsql, bigquery, snowflake, spark or databricks. "
    "Without it, the query runs in SQLite and DuckDB.",
)
@click.option(
    "--id",
    "ids",
    metavar="COLUMNS",
    multiple=True,
    help="Columns that the SQL carries through, separated by commas.",
)
def show(model_uri: str, form: str, dialect: str | None, ids: tuple[str, ...]) -> None:
    """Print a model, or export it."""
    if form != "sql" and (dialect or ids):
        raise click.UsageError(f"{'--dialect' if dialect else '--id'} needs --format sql.")

    model = load_model(model_uri)
    if form == "sql":
        names = [name.strip() for listed in ids for name in listed.split(",")]
        text = to_sql(model, dialect, list(filter(None, names)))
    elif form == "text":
        text = str(model)
    else:
        text = {"json": to_json, "python": to_python, "pmml": to_pmml}[form](model)
    # As bytes, so that neither the locale nor the platform's line ends change a name in an export.
    click.echo(text.rstrip("\n").encode())

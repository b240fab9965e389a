"""``glassgap register``."""

from __future__ import annotations

from typing import Any

import click

from glassgap.cli.options import study_options, text_option


def _seed(_: click.Context, parameter: click.Parameter, value: str | None) -> int | None:
    # `mlflow run` passes an empty value for an option that was not given.
    return click.INT.convert(value, parameter, None) if value else None


@click.command()
@click.argument("dataset")
@click.option("--name", required=True, help="The registered model's name.")
@click.option(
    "--role",
    type=click.Choice(["recommended", "surrogate", "white_box"]),
    default="recommended",
    help="Whose winner to ship.",
)
@text_option("--entry", "NAME", "Ship this small entry of the recipe instead.")
@click.option("--seed", metavar="N", callback=_seed, help="The run with this seed.")
@study_options
def register(dataset: str, name: str, role: str, entry: str | None, **where: Any) -> None:
    """Register DATASET's recommended model under the alias "champion", and print its URI.

    DATASET is a name, which means its latest run, or a file, which is matched by its content.
    """
    from glassgap import tracking

    done = tracking.register(dataset, name, role, entry=entry, **where)
    findings, shipped, recommended = done.findings, done.record.entry, done.findings.recommended
    if recommended is None or recommended.entry == shipped:
        why = "It is the recommended model."
    else:
        asked = "the entry" if entry else f"the best {role.replace('_', ' ')}"
        why = f"It is {asked}, as you asked for. The recommended model is {recommended.entry}."
    click.echo(
        f"Registered {shipped} from {findings.dataset} (study {findings.study}, seed "
        f"{findings.seed}) as version {done.version} of {name}.\n"
        f"{why}\n{done.tags.get('verdict', '')} {done.tags.get('warning', '')}",
        err=True,
    )
    click.echo(done.uri)

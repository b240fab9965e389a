"""``glassgap register``."""

from __future__ import annotations

from typing import Any

import click

from glassgap.cli.options import study_options


@click.command()
@click.argument("dataset")
@click.option("--name", required=True, help="The registered model's name.")
@click.option("--role", type=click.Choice(["surrogate", "white_box"]), default="surrogate")
@study_options
def register(dataset: str, name: str, role: Any, study: str | None, experiment: str | None) -> None:
    """Register DATASET's best surrogate or white box under the alias "champion"; print its URI."""
    from glassgap import tracking

    tags = tracking.register(dataset, name, role, study=study, experiment=experiment)
    verdict = "; ".join(tags[key] for key in ("verdict", "warning") if key in tags)
    click.echo(
        f"Registered {tags['entry']} of study {tags['study']} as version {tags['version']}. "
        f"Verdict: {verdict or 'none, for lack of a black box'}.",
        err=True,
    )
    click.echo(tags["uri"])

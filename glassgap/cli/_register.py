"""``glassgap register``."""

from typing import Any

import click

from glassgap.cli.options import study_options, text_option
lazy from glassgap import tracking
lazy from glassgap.readable.wording import printable
lazy from glassgap.report.cautions import cautions
lazy from glassgap.report.phrases import paragraph
lazy from glassgap.report.reasons import why_chosen
lazy from glassgap.report.verdict import verdict_sentence


def _seed(_: click.Context, __: click.Parameter, value: str | None) -> int | None:
    # `mlflow run` passes an empty value for an option that was not given.
    if value and not value.isdecimal():
        raise click.BadParameter(f"{value!r} is not a whole number.")
    return int(value) if value else None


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
    done = tracking.register(dataset, name, role, entry=entry, **where)
    findings, shipped, recommended = done.findings, done.record.entry, done.findings.recommended
    if recommended is None or recommended.entry == shipped:
        why = why_chosen(findings)
    else:
        asked = "the entry" if entry else f"the best {role.replace('_', ' ')}"
        why = f"It is {asked}, as you asked for. The recommended model is {recommended.entry}."
    source = printable(done.tags.get("file", findings.dataset))
    click.echo(
        f"Registered {shipped} from {source} (study {findings.study}, seed {findings.seed}) "
        f"as version {done.version} of {name}.",
        err=True,
    )
    explains = (
        [f"It explains {printable(done.tags['explains'])}."] if "explains" in done.tags else []
    )
    for text in (
        " ".join([why, *explains]),
        verdict_sentence(findings, shipped),
        *cautions(findings),
    ):
        click.echo(f"\n{paragraph(text)}", err=True)
    click.echo(done.uri)

"""The command line. It parses and prints; each command imports only what it needs."""

from __future__ import annotations

import signal
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from glassgap import __version__
from glassgap.cli_options import (
    plain_errors,
    report_options,
    study_options,
    table_options,
    text_option,
)
from glassgap.options import METRICS, TableOptions
from glassgap.process import collect_seldom

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        collect_seldom()
        with plain_errors():
            return super().invoke(ctx)


@click.group(
    cls=_Commands, context_settings={"show_default": True, "help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="glassgap")
def main() -> None:
    """Find what a readable model costs against the best black box, and ship the best one.

    Runs go to MLFLOW_TRACKING_URI, else to mlflow.db in the working directory.
    """


@main.command()
@click.argument("dataset")
@click.option("--recipe", default="default", help="default, paper, quick, league or a YAML file.")
@click.option(
    "--metric", type=click.Choice(METRICS), default="f1", help="What models are judged by."
)
@click.option("--seed", default=0, help="Decides the holdout, the folds and every model.")
@click.option("--max-size", default=7, help="The most leaves, rules or terms of a small model.")
@click.option("--tolerance", default=0.02, help="The largest gap that is good enough.")
@click.option("--repeats", default=1, help="Repeat everything on this many splits.")
@table_options
@click.option("--jobs", type=click.IntRange(0), default=0, help="Workers; 0 is one a core.")
@text_option("--scheduler", "ADDRESS", "Run the tasks on this Dask cluster.")
@text_option("--experiment", "NAME", "The MLflow experiment.  [default: glassgap]")
def run(
    dataset: str,
    recipe: str,
    seed: int,
    jobs: int,
    scheduler: str | None,
    experiment: str | None,
    **options: Any,
) -> None:
    """Run a study on DATASET: demo, all, PMLB names joined by commas, or a file.

    Running the same command again skips what has finished. The exit status is 1 if a model failed.
    """
    _stop_on_signals()
    from glassgap.data.account import format_account
    from glassgap.data.sources import resolve
    from glassgap.study.definition import Study

    table = TableOptions(**{field.name: options.pop(field.name) for field in fields(TableOptions)})
    study = Study.load(recipe, table=table, **options)
    sources = resolve(dataset, table, label_one=study.follows_paper)
    if table.target is not None:
        click.echo(format_account(sources[0].load().account) + "\n", err=True)

    from glassgap.pipeline import run_study
    from glassgap.report.console import dataset_summary, study_summary

    done = run_study(
        study, sources, seed=seed, jobs=jobs, scheduler=scheduler, experiment=experiment
    )
    if done.findings:
        alone = len(sources) == 1
        click.echo(dataset_summary(done.findings[0]) if alone else study_summary(done.findings))
    if done.failures:
        click.echo("\n".join(["", "Failed:", *(f"  {line}" for line in done.failures)]))
    click.echo(
        f"\nStudy {study.id} is in the MLflow experiment {done.experiment!r}. "
        "Next: `mlflow ui`, `glassgap report` or `glassgap register`.",
        err=True,
    )
    sys.exit(bool(done.failures))


@main.command()
@study_options
def results(study: str | None, experiment: str | None) -> None:
    """Print a CSV with a row for each model of a study."""
    from glassgap.spreadsheet import write_csv
    from glassgap.tracking import load_study

    loaded = load_study(study, experiment)
    write_csv(loaded.runs.assign(study=loaded.study), sys.stdout)


@main.command()
@report_options
@text_option("--dataset", "NAME", "Write the validator's page of this dataset alone.")
def report(
    study: str | None, experiment: str | None, dataset: str | None, out: Path, **view: Any
) -> None:
    """Write report.html, summary.json, figures and tables.

    A study of one dataset gets the validator's page. A study of several gets the analysis, with
    each dataset's own page under datasets/.
    """
    from glassgap.report.build import write_dataset_report, write_report
    from glassgap.stats.view import View
    from glassgap.tracking import load_findings

    if dataset:
        click.echo(write_dataset_report(load_findings(dataset, study, experiment), out))
    else:
        click.echo(write_report(out, study, experiment, View(**view)))


@main.command()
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


@main.command()
@click.argument("model_uri")
@click.option(
    "--format", "form", type=click.Choice(["text", "json", "sql", "python"]), default="text"
)
def show(model_uri: str, form: str) -> None:
    """Print a model, or export it as code with no dependencies."""
    from glassgap.models import load_model
    from glassgap.readable import to_json, to_python, to_sql

    writers: dict[str, Any] = {"text": str, "json": to_json, "sql": to_sql, "python": to_python}
    click.echo(writers[form](load_model(model_uri)).rstrip("\n"))


@main.command()
@click.argument("model_uri")
@click.argument("file", type=FILE)
def predict(model_uri: str, file: Path) -> None:
    """Print a CSV with the prediction, probability and reason for each record of FILE."""
    from glassgap.data.files import read_rows
    from glassgap.models import load_model
    from glassgap.spreadsheet import write_csv

    model = load_model(model_uri)
    write_csv(model.predict(read_rows(file, model.columns)), sys.stdout)


@main.command()
@click.argument("file", type=FILE)
@table_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def inspect(file: Path, as_json: bool, **options: Any) -> None:
    """Show how each column of FILE is read, and which would be used."""
    from glassgap.data.account import account_json, format_account
    from glassgap.data.files import load_file

    account = load_file(file, TableOptions(**options)).account
    click.echo(account_json(account) if as_json else format_account(account))
    for notice in account.notices if as_json else ():
        click.echo(notice, err=True)


def _stop_on_signals() -> None:
    """Stop once, and then close the runs in peace: `mlflow run` follows Ctrl-C with SIGTERM."""
    signals = (signal.SIGINT, signal.SIGTERM)

    def stop(number: int, _: object) -> None:
        for each in signals:
            signal.signal(each, signal.SIG_IGN)
        click.echo("\nStopping. Run the same command again to carry on.", err=True)
        sys.exit(128 + number)

    for each in signals:
        signal.signal(each, stop)

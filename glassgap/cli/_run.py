"""``glassgap run``."""

import os
import signal
import sys
from typing import Any

import click

from glassgap.cli.options import settings_options
from glassgap.run.process import WORKER_ENVIRONMENT
from glassgap.settings import Settings
lazy from glassgap.report.console import dataset_summary, study_summary
lazy from glassgap.run.inputs import plan_study, takes_label_one
lazy from glassgap.run.pipeline import run_study
lazy from glassgap.run.workers import start_workers
lazy from glassgap.study.definition import Study
lazy from glassgap.tables.profile import format_profile
lazy from glassgap.tables.sources import resolve


@click.command()
@click.argument("dataset")
@settings_options()
def run(dataset: str, **options: Any) -> None:
    """Run a study on DATASET: a file, demo-loans, demo, all, PMLB names, or an indexed folder.

    Running the same command again skips what has finished. The exit status is 1 if a model failed.
    """
    settings = Settings(**options)
    _stop_on_signals()
    os.environ.update(WORKER_ENVIRONMENT)
    # This process is still small and quiet, so workers can be forked with all that it has imported.
    with start_workers(Study.load(settings), fork=True) as workers:
        sources = resolve(dataset, settings, label_one=takes_label_one(settings))
        study, load = plan_study(settings, sources)
        if len(sources) == 1 and settings.reading_options not in ([], ["positive"]):
            click.echo(format_profile(load(sources[0]).table.profile, brief=True) + "\n", err=True)

        done = run_study(study, sources, load, workers)
    if done.findings:
        alone = len(sources) == 1
        click.echo(dataset_summary(done.findings[0]) if alone else study_summary(done.findings))
    if done.failures:
        click.echo("\n".join(["", "Failed:", *(f"  {line}" for line in done.failures)]))
    click.echo(
        f"\nStudy {study.id} is in the MLflow experiment {done.experiment!r}. "
        "Next: `glassgap report`, `glassgap register` or `mlflow ui`.",
        err=True,
    )
    sys.exit(bool(done.failures))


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

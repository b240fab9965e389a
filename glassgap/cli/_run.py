"""``glassgap run``."""

from __future__ import annotations

import signal
import sys
from typing import Any

import click

from glassgap.cli.options import settings_options
from glassgap.settings import Settings


@click.command()
@click.argument("dataset")
@settings_options()
def run(dataset: str, **options: Any) -> None:
    """Run a study on DATASET: demo, all, PMLB names joined by commas, or a file.

    Running the same command again skips what has finished. The exit status is 1 if a model failed.
    """
    _stop_on_signals()
    from glassgap.study.definition import Study
    from glassgap.tables.profile import format_profile
    from glassgap.tables.sources import resolve

    table = Settings(**options)
    seed, jobs, scheduler, experiment = table.seed, table.jobs, table.scheduler, table.experiment
    chosen = {name: getattr(table, name) for name in ("max_size", "tolerance", "repeats")}
    reading = Settings(**{name: getattr(table, name) for name in table.reading_options})
    study = Study.load(
        table.recipe or "default", table=reading, metric=table.metric or "f1", **chosen
    )
    sources = resolve(dataset, table, label_one=study.follows_paper)
    if table.target is not None:
        click.echo(format_profile(sources[0].load().profile) + "\n", err=True)

    from glassgap.report.console import dataset_summary, study_summary
    from glassgap.run.pipeline import run_study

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

"""Real studies on a real store, with their tasks run in this process to spare the start-up."""

import sqlite3
from contextlib import closing

import mlflow
from click.testing import CliRunner

from glassgap.cli import main
from glassgap.run.inputs import plan_study
from glassgap.run.pipeline import run_study
from glassgap.run.workers import Workers
from glassgap.settings import Settings
from glassgap.tables.sources import resolve
from glassgap.tracking import layout
from tests import faulty
from tests.support import write_recipe

SMALL = [
    faulty.entry("bayes"),
    {"model": "tree", "role": "white_box", "trials": 1},
    {"model": "tree", "role": "surrogate", "trials": 1, "max_size": 2},
]


class OneThread(Workers):
    def __init__(self, *_):
        super().__init__(1, 60)

    def _run(self, fn, args, kwargs):
        return fn(*args, **kwargs)

    def _close(self):
        pass


def recipe(folder, entries=SMALL, spaces=faulty.SPACES, **settings):
    settings = {"folds": 2, "judged_on": "holdout", "repeat_rows": 0} | settings
    return write_recipe(folder, entries, spaces, **settings)


def run(file, recipe, target="default", **options):
    """Do what `glassgap run FILE` does, and return the findings."""
    settings = Settings(target=target, recipe=recipe, **options)
    sources = resolve(str(file), settings)
    study, load = plan_study(settings, sources)
    return run_study(study, sources, load, OneThread()).findings[0]


def call(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def runs(kind):
    client = mlflow.MlflowClient()
    experiments = [experiment.experiment_id for experiment in client.search_experiments()]
    return client.search_runs(experiments, f"tags.`{layout.KIND}` = '{kind}'")


def version_tags(name):
    return mlflow.MlflowClient().get_model_version_by_alias(name, "champion").tags


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def dump(database):
    with closing(sqlite3.connect(database)) as connection:
        return "\n".join(connection.iterdump())

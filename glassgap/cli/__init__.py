"""The command line. It parses and prints; each command imports only what it needs."""

import io
import sys
from typing import Any

import click

from glassgap import __version__
from glassgap.cli._demo import demo
from glassgap.cli._evaluate import evaluate
from glassgap.cli._inspect import inspect
from glassgap.cli._predict import predict
from glassgap.cli._register import register
from glassgap.cli._report import report
from glassgap.cli._results import results
from glassgap.cli._run import run
from glassgap.cli._show import show
from glassgap.cli.options import plain_errors
from glassgap.run.process import collect_seldom


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        collect_seldom()
        # Redirected output would otherwise be in the locale's encoding, which cannot hold all text.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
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


for command in (run, results, report, register, show, predict, evaluate, inspect, demo):
    main.add_command(command)

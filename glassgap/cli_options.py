"""Options and error handling that the commands and the analysis scripts share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from glassgap.errors import GlassgapError
from glassgap.options import METRICS

Decorator = Callable[[Any], Any]


def text_option(name: str, metavar: str, help: str, *, multiple: bool = False) -> Decorator:
    """Make an option where an empty value means none, since ``mlflow run`` passes them all."""

    def given(_: click.Context, __: click.Parameter, value: Any) -> Any:
        return tuple(filter(None, value)) if multiple else value or None

    return click.option(name, metavar=metavar, help=help, multiple=multiple, callback=given)


def _together(*options: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


table_options = _together(
    text_option("--target", "COLUMN", "The column to predict; a file needs it."),
    text_option("--positive", "LABEL", "The positive class.  [default: the rarer]"),
    text_option("--drop", "COLUMNS", "Leave these columns out.", multiple=True),
    text_option("--keep", "COLUMNS", "Use these columns despite a warning.", multiple=True),
    text_option("--group", "COLUMN", "Keep the rows of a group on one side of every split."),
    text_option("--time", "COLUMN", "Learn from earlier rows and test on later ones."),
    text_option(
        "--special", "CODES", "Numbers that are codes: [COLUMN:]CODE[=NAME],...", multiple=True
    ),
)

study_options = _together(
    text_option("--study", "ID", "The study to read.  [default: the latest]"),
    text_option("--experiment", "NAME", "Look only in this MLflow experiment."),
)

report_options = _together(
    study_options,
    click.option(
        "--metric",
        type=click.Choice([*METRICS, ""]),
        metavar=f"[{'|'.join(METRICS)}]",
        callback=lambda _, __, value: value or None,
        help="The score to report on.  [default: the study's own]",
    ),
    click.option(
        "--winners",
        type=click.Choice(["validation", "test"]),
        default="validation",
        help="What chooses the best models. The paper used test, which is optimistic.",
    ),
    click.option(
        "--families-once",
        type=bool,
        is_flag=False,
        flag_value=True,
        default=False,
        metavar="",
        help="Count duplicate datasets once.",
    ),
    click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        default="report",
        help="The folder to write to.",
    ),
)


@contextmanager
def plain_errors() -> Iterator[None]:
    """End with a message and status 2, not a traceback, on anything that the user can mend."""
    try:
        yield
    except BrokenPipeError:
        raise  # click ends quietly when a reader such as `head` has had enough.
    except Exception as error:
        from glassgap.readable import ModelError  # Imports pandas, which `--help` must not.

        if not isinstance(error, GlassgapError | ModelError | OSError):
            raise
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)

"""Options and error handling that the commands and the analysis scripts share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

import click

from glassgap.errors import GlassgapError
from glassgap.settings import METRICS, Settings, flag
lazy from glassgap.readable import ModelError

Decorator = Callable[[Any], Any]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def text_option(name: str, metavar: str, help: str) -> Decorator:
    """Make an option where an empty value means none, since ``mlflow run`` passes them all."""

    def given(_: click.Context, __: click.Parameter, value: Any) -> Any:
        return value or None

    return click.option(name, metavar=metavar, help=help, callback=given)


def _together(*options: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return apply


def settings_options(*names: str, reading_only: bool = False) -> Decorator:
    """Make the options of :class:`Settings`: all, the named ones, or those on reading a table."""

    def option(setting: Field[Any]) -> Decorator:
        several, is_flag = setting.default == (), setting.default is False
        return click.option(
            flag(setting.name),
            metavar="" if is_flag else setting.metadata["metavar"],
            help=setting.metadata["help"],
            type=str,
            multiple=several,
            default=None if several or is_flag else setting.default,
            **({"is_flag": False, "flag_value": "true"} if is_flag else {}),  # type: ignore[arg-type]
        )

    return _together(
        *(
            option(setting)
            for setting in fields(Settings)
            if (not names or setting.name in names)
            and (setting.metadata["reading"] or not reading_only)
        )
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
        if not isinstance(error, GlassgapError | ModelError | OSError):
            raise
        click.echo(f"Error: {error}", err=True)
        sys.exit(2)

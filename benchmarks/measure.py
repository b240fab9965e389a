"""Run a command as a user would, and measure it together with the processes that it starts."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click
import pandas as pd
import psutil

from benchmarks.tables import TARGET, borrowers

ROOT = Path(__file__).parents[1]
GLASSGAP = (sys.executable, "-m", "glassgap")


@dataclass(frozen=True)
class Cost:
    """Seconds, the peak gigabytes of all processes together, and what was printed."""

    wall: float
    cpu: float
    memory: float
    output: str


def environment(folder: Path, checkout: Path = ROOT) -> dict[str, str]:
    """Give a command a checkout, and a tracking store of its own in ``folder``."""
    return os.environ | {
        "PYTHONPATH": str(checkout),
        "MLFLOW_TRACKING_URI": f"sqlite:///{folder / 'mlflow.db'}",
        "MLFLOW_DISABLE_TELEMETRY": "true",
    }


def measure(folder: Path, *command: object, checkout: Path = ROOT) -> Cost:
    """Run a command in ``folder``, and stop the benchmark if it fails."""
    cpu, started, peak = _children_cpu(), time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        process = psutil.Popen(
            list(map(str, command)),
            cwd=folder,
            env=environment(folder, checkout),
            stdout=output,
            stderr=errors,
        )
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                # Forked workers share pages, which the proportional set size counts once.
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
                process.wait(min(0.5 + (time.perf_counter() - started) / 50, 3))
        wall = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise click.ClickException(
                f"{command} failed:\n{(errors.read() + output.read())[-2000:]}"
            )
        return Cost(wall, _children_cpu() - cpu, peak / 1e9, output.read())


def warm_up(checkout: Path = ROOT) -> None:
    """Run small studies, so that numba's compilation is cached before anything is measured."""
    with tempfile.TemporaryDirectory() as folder:
        borrowers(1000).to_csv(Path(folder, "table.csv"), index=False)
        for data in (["demo"], ["table.csv", "--target", TARGET]):
            measure(Path(folder), *GLASSGAP, "run", *data, checkout=checkout)


def show(title: str, table: pd.DataFrame | pd.Series, digits: int = 3) -> None:
    click.echo(f"{title}\n{table.round(digits).to_string()}\n")


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime

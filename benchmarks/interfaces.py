"""Time each way in, on a small and a large file: ``python -m benchmarks.interfaces``."""

import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import numpy as np
import pandas as pd
import psutil
import requests
from requests.adapters import HTTPAdapter, Retry

from benchmarks.measure import GLASSGAP, environment, measure, show, warm_up
from benchmarks.tables import TARGET, borrowers
from glassgap import load_model

URI = "models:/benchmark@champion"
COMMANDS = {
    "--help": "--help",
    "inspect, 1,000 rows": f"inspect small.csv --target {TARGET}",
    "inspect, 1,000,000 rows": f"inspect large.csv --target {TARGET}",
    "run, 1,000 rows": f"run small.csv --target {TARGET}",
    "run again": f"run small.csv --target {TARGET}",
    "results": "results",
    "report": "report",
    "register": "register small --name benchmark",
    "predict, 1,000 rows": f"predict {URI} small.csv",
    "predict, 1,000,000 rows": f"predict {URI} large.csv",
    "evaluate, 1,000 rows": f"evaluate {URI} small.csv",
    "evaluate, 1,000,000 rows": f"evaluate {URI} large.csv",
    **{
        f"show --format {form}": f"show {URI} --format {form}" for form in ("sql", "python", "pmml")
    },
    "run --test, 1,000 and 1,000,000 rows": f"run small.csv --target {TARGET} --test large.csv",
    "run --champion, 1,000 rows": f"run small.csv --target {TARGET} --champion {URI}",
}
COMPARE = f"""
import time, glassgap, pandas
for seed in (1, 2):
    started = time.perf_counter()
    glassgap.compare(pandas.read_csv("small.csv"), "{TARGET}", seed=seed)
    print(time.perf_counter() - started)
"""


@click.command()
def main() -> None:
    """Print wall seconds. Commands include Python's start, and write their output to a file."""
    warm_up()
    large = borrowers(1_001_000)
    small, large = large[:1000], large[1000:]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small.to_csv(folder / "small.csv", index=False)
        large.to_csv(folder / "large.csv", index=False)
        seconds = {
            label: measure(folder, *GLASSGAP, *command.split()).wall
            for label, command in COMMANDS.items()
        }
        calls = map(float, measure(folder, sys.executable, "-c", COMPARE).output.split())
        seconds["compare, 1,000 rows"], seconds["compare again, on another seed"] = calls
        file = folder / "model.json"
        file.write_text(measure(folder, *GLASSGAP, "show", URI, "--format=json").output)
        model, started = load_model(file), time.perf_counter()
        model.predict(large)
        seconds["Model.predict, 1,000,000 rows"] = time.perf_counter() - started
        with _served(folder) as url:
            for rows in (1, 10_000):
                seconds[f"served, batch of {rows:,}"] = _latency(
                    url, large[:rows].drop(columns=TARGET)
                )
    show("Wall seconds", pd.Series(seconds))


@contextmanager
def _served(folder: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"-m {URI} --env-manager local --host 127.0.0.1 --port {port}".split()
    server = psutil.Popen(
        ["mlflow", "models", "serve", *options],
        env=environment(folder),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        with requests.Session() as session:
            session.mount("http://", HTTPAdapter(max_retries=Retry(8, backoff_factor=0.5)))
            session.get(f"http://127.0.0.1:{port}/ping", timeout=60).raise_for_status()
        yield f"http://127.0.0.1:{port}/invocations"
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()


def _latency(url: str, rows: pd.DataFrame) -> float:
    body = f'{{"dataframe_split": {rows.to_json(orient="split", index=False)}}}'
    replies = [
        requests.post(url, body, headers={"Content-Type": "application/json"}, timeout=60)
        for _ in range(9)
    ]
    for reply in replies:
        reply.raise_for_status()
    return float(np.median([reply.elapsed.total_seconds() for reply in replies]))


if __name__ == "__main__":
    main()

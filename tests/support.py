"""Ways to run glassgap in tests: in this process, or as a user does."""

import io
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest
import requests
import yaml

from glassgap.run import offline
from glassgap.settings import Settings
from glassgap.study.recipe import load_recipe
from glassgap.tables.prepare import prepare
from glassgap.tables.sources import Source

ROOT = Path(__file__).parents[1]

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}

TINY = [
    {"model": "svm", "role": "black_box", "trials": 2},
    {"model": "tree", "role": "white_box", "trials": 2},
    {"model": "logistic", "role": "white_box", "trials": 1},
    {"model": "tree", "role": "surrogate", "trials": 1},
]


def write_recipe(folder, entries=TINY, spaces=None, **settings):
    for name, space in (spaces or {}).items():
        (folder / "search_spaces").mkdir(exist_ok=True)
        text = yaml.safe_dump({"format_version": 1, **space})
        (folder / "search_spaces" / f"{name}.yaml").write_text(text)
    path = folder / "recipe.yaml"
    recipe = {"format_version": 2, "synthetic_rows": 300, "entries": entries, **settings}
    path.write_text(yaml.safe_dump(recipe))
    return str(path)


def every_model(folder, recipe, **settings):
    """A built-in recipe, with fewer trials."""
    loaded = load_recipe(recipe)[0].model_dump(exclude_unset=True)
    entries = [e | {"trials": min(e.get("trials", 2), 2)} for e in loaded.pop("entries")]
    cheaper = {"repeat_rows": 0, "synthetic_rows": min(loaded.get("synthetic_rows", 0), 300)}
    return write_recipe(folder, entries, **loaded | cheaper | settings)


def contest(frame, recipe, target="default", layout=None, **options):
    """Run a whole contest in this process, if need be on the folds of another."""
    with pytest.MonkeyPatch.context() as patch:
        if layout:
            patch.setattr("glassgap.run.contest.lay_out", lambda *_, **__: layout)
        finished = offline.contest(frame, target=target, recipe=recipe, **options)
    list(finished.run())
    return finished


def training_side(record):
    """All of a record that selection decides."""
    kept = {k: v for k, v in record.metrics.items() if k.startswith(("cv_", "size", "cutoff"))}
    return record.entry, record.params, record.readable, record.teacher, kept


def findings(frame, recipe, target="default", **options):
    return contest(frame, recipe, target, **options).findings()


def environment(**extra):
    scripts = str(Path(sys.executable).parent)
    path = os.pathsep.join([scripts, os.environ["PATH"]])
    return os.environ | {"PYTHONPATH": str(ROOT), "PATH": path} | extra


def command(*arguments):
    return [sys.executable, "-m", "glassgap", *map(str, arguments)]


def glassgap(*arguments, status=0, **options):
    done = subprocess.run(
        command(*arguments),
        env=environment(),
        capture_output=True,
        text=True,
        timeout=280,
        **options,
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def csv(text):
    return pd.read_csv(io.StringIO(text), keep_default_na=False, na_values=[""])


def comparable(runs):
    """Drop what differs between two equal studies."""
    return runs.drop(columns=["run_id", "cpu_seconds"])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return result


def answers(url):
    with suppress(requests.ConnectionError):
        return requests.get(url, timeout=30).ok
    return False


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for each in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                each.kill()
    process.wait()


@contextmanager
def background(arguments, **options):
    process = subprocess.Popen(arguments, **({"env": environment()} | options))
    try:
        yield process
    finally:
        if process.poll() is None:
            kill_tree(process)


def source(name, frame):
    table = prepare(frame, name, Settings(target="default"))
    return Source(name, frame.size, lambda: table)

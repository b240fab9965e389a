"""Kills, a full disk and rivals, against the real command and a real store."""

import random
import resource
import signal
import subprocess
import time

import psutil
import pytest

from glassgap import compare
from glassgap.tracking import load_study
from tests import faulty
from tests.made_up import loans
from tests.support import QUIET, TINY, background, command, glassgap, until, write_recipe

TIME_LIMIT = 25


def test_kills_at_random_moments_lose_and_repeat_nothing(job):
    dice, finished = random.Random(0), {}
    for _ in range(3):
        before = len(job.fits())
        with background(command(*job.arguments), **QUIET) as process:
            enough = before + job.all_fits * dice.uniform(0.4, 0.7)
            until(lambda: len(job.fits()) > enough or process.poll() is not None)  # noqa: B023
            time.sleep(dice.uniform(0, 0.5))
            workers = psutil.Process(process.pid).children() if process.poll() is None else []
            process.kill()
        alive = psutil.wait_procs(workers, timeout=10)[1]
        assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
        runs = load_study().runs.query("status == 'FINISHED'")
        for run in runs.itertuples():
            finished.setdefault(run.entry, run.run_id)
    assert finished
    glassgap(*job.arguments)
    job.assert_whole()
    runs = load_study().runs.set_index("entry")
    for entry, run_id in finished.items():
        assert runs.loc[entry, "run_id"] == run_id


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_closes_its_runs_and_a_rerun_carries_on(job, number):
    with background(command(*job.arguments), stderr=subprocess.PIPE, text=True) as process:
        until(lambda: len(job.fits()) > job.all_fits / 3)
        process.send_signal(number)
        assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number
    statuses, _ = job.statuses()
    assert "KILLED" in statuses.values() and "RUNNING" not in statuses.values()
    glassgap(*job.arguments)
    job.assert_whole()


def test_commands_that_share_a_new_store_do_not_collide(job, workdir):
    (workdir / "mlflow.db").unlink()
    same, other = (
        command(*job.arguments),
        command(*job.arguments, "--metric", "accuracy", "--jobs", 1),
    )
    with (
        background(same, **QUIET) as a,
        background(same, **QUIET) as b,
        background(other, **QUIET) as c,
    ):
        assert [process.wait(240) for process in (a, b, c)] == [0, 0, 0]
    statuses, count = job.statuses()
    assert set(statuses.values()) == {"FINISHED"} and count == 2 * job.runs


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux limits another process's writes")
def test_a_full_disk_is_named_and_a_rerun_carries_on(job, workdir):
    with background(command(*job.arguments), stderr=subprocess.PIPE, text=True) as process:
        until(lambda: len(job.fits()) > job.all_fits / 3)
        # From now on the driver's writes fail, as on a full disk.
        psutil.Process(process.pid).rlimit(resource.RLIMIT_FSIZE, (2000, resource.RLIM_INFINITY))
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 2
    assert "Error: The tracking store" in errors and "disk I/O error" in errors
    assert "Traceback" not in errors
    glassgap(*job.arguments)
    job.assert_whole()


def test_a_failed_model_sets_the_exit_status_and_is_named(job, workdir):
    recipe = write_recipe(workdir, [faulty.entry("broken", fault="raise"), *TINY], faulty.SPACES)
    done = glassgap(*job.arguments, "--recipe", recipe, status=1)
    assert "loans / broken: RuntimeError: this model is broken" in done.stdout
    glassgap("report")
    assert "this model is broken" in (workdir / "report/report.html").read_text()


def test_a_model_that_raises_dies_or_hangs_fails_alone_and_is_tried_again(workdir):
    entries = [
        faulty.entry("raises", fault="raise", once=str(workdir / "raised")),
        faulty.entry("dies_once", fault="die", once=str(workdir / "died")),
        faulty.entry("dies", fault="die"),
        faulty.entry("hangs", fault="hang", once=str(workdir / "hung")),
        *TINY[1:],
    ]
    recipe = write_recipe(workdir, entries, faulty.SPACES, folds=3, time_limit=TIME_LIMIT)

    def failures():
        return compare(loans(150), "default", recipe=recipe, jobs=2).findings.failures

    notes = {record.entry: record.note for record in failures()}
    runs = load_study().runs.set_index("entry")
    assert set(runs.index[runs["status"] == "FAILED"]) == {"raises", "dies", "hangs"}
    for entry, cause in (("raises", "model is broken"), ("dies", "died"), ("hangs", "time limit")):
        assert cause in runs.loc[entry, "note"]
        assert notes[entry] == runs.loc[entry, "note"]
    assert runs.loc["tree_surrogate", "teacher"] == "dies_once"

    assert len(failures()) == 1
    again = load_study().runs.set_index("entry")
    assert len(again) == 7 and list(again.index[again["status"] != "FINISHED"]) == ["dies"]
    assert again.loc["tree", "run_id"] == runs.loc["tree", "run_id"]
    assert again.loc["tree_surrogate", "teacher"] == "raises"
    assert again["best"].sum() == 3

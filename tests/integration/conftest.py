import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import mlflow
import psycopg2
import pytest

from glassgap.tracking import load_findings, load_study
from tests import faulty
from tests.made_up import loans
from tests.support import (
    QUIET,
    TINY,
    background,
    comparable,
    free_port,
    glassgap,
    until,
    write_recipe,
)


class Job:
    """A cross-fitted study with a champion, whose black boxes take a while and count their fits."""

    #: The parent, the champion, three slow black boxes and the tiny recipe's entries.
    runs = 5 + len(TINY)

    def __init__(self, folder):
        self.trace = folder / "trace"
        slow = [
            faulty.entry(f"bayes{i}", trace=str(self.trace), label=f"bayes{i}", pause=0.1)
            for i in range(3)
        ]
        recipe = write_recipe(folder, [*slow, *TINY], faulty.SPACES, folds=3)
        frame = loans(200)
        frame["score"] = (0.1 + 0.7 * frame["debt ratio"] + frame["age"] / 1000).round(3)
        frame.to_csv(folder / "loans.csv", index=False)
        self.arguments = ["run", folder / "loans.csv", "--target", "default", "--recipe", recipe]
        self.arguments += ["--champion", "score", "--jobs", 2]

    def fits(self):
        return self.trace.read_text().split() if self.trace.exists() else []

    def statuses(self):
        client = mlflow.MlflowClient()
        runs = client.search_runs(
            [experiment.experiment_id for experiment in client.search_experiments()]
        )
        return {run.info.run_name: run.info.status for run in runs}, len(runs)

    def assert_whole(self):
        """The store holds exactly what an undisturbed study leaves."""
        statuses, count = self.statuses()
        assert set(statuses.values()) == {"FINISHED"} and count == len(statuses) == self.runs
        assert comparable(load_study().runs).equals(self.expected)
        assert load_findings("loans").verdicts == self.verdicts


@pytest.fixture(scope="session")
def shared_job(new_store, tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("job"))
    with new_store(tmp_path_factory.mktemp("undisturbed")):
        glassgap(*job.arguments)
        job.expected, job.all_fits = comparable(load_study().runs), len(job.fits())
        findings = load_findings("loans")
        assert findings.design.kind == "cross_fit" and findings.winners["black_box"] == "champion"
        job.verdicts = findings.verdicts
    return job


@pytest.fixture
def job(shared_job, workdir):
    shared_job.trace.unlink(missing_ok=True)
    return shared_job


@pytest.fixture(scope="session")
def postgres():
    found = [
        *Path("/usr/lib/postgresql").glob("*/bin/initdb"),
        *filter(None, [shutil.which("initdb")]),
    ]
    assert found, "These tests need PostgreSQL's initdb and postgres; .ci/run installs them."
    programs, port = Path(found[0]).parent, free_port()
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        as_user = {"user": user, "cwd": folder, **QUIET}
        subprocess.run(
            [programs / "initdb", "-D", folder, "-U", "glassgap", "-N", "-E", "UTF8"],
            check=True,
            **as_user,
        )
        server = [
            programs / "postgres",
            "-D",
            folder,
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            folder,
            "-F",
        ]
        uri = f"postgresql://glassgap@127.0.0.1:{port}/postgres"

        def ready():
            try:
                psycopg2.connect(uri).close()
            except psycopg2.OperationalError:
                return False
            return True

        with background(server, **as_user) as process:
            until(ready)
            yield uri.replace("postgresql", "postgresql+psycopg2")
            process.send_signal(2)
            process.wait(30)

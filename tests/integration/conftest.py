import mlflow
import pytest

from glassgap.tracking import load_study
from tests import faulty
from tests.made_up import loans
from tests.support import TINY, comparable, glassgap, write_recipe


class Job:
    """A study whose black boxes take a while and count their fits."""

    def __init__(self, folder):
        self.trace = folder / "trace"
        slow = [
            faulty.entry(f"bayes{i}", trace=str(self.trace), label=f"bayes{i}", pause=0.1)
            for i in range(4)
        ]
        recipe = write_recipe(folder, [*slow, *TINY], faulty.SPACES)
        loans(200).to_csv(folder / "loans.csv", index=False)
        self.arguments = ["run", folder / "loans.csv", "--target", "default", "--recipe", recipe]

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
        assert set(statuses.values()) == {"FINISHED"} and count == len(statuses) == 9
        assert comparable(load_study().runs).equals(self.expected)


@pytest.fixture(scope="session")
def shared_job(new_store, tmp_path_factory):
    job = Job(tmp_path_factory.mktemp("job"))
    with new_store(tmp_path_factory.mktemp("undisturbed")):
        glassgap(*job.arguments)
        job.expected = comparable(load_study().runs)
    return job


@pytest.fixture
def job(shared_job, workdir):
    shared_job.trace.unlink(missing_ok=True)
    return shared_job

"""A real Dask scheduler and workers on loopback."""

from contextlib import ExitStack

from distributed import Client

from tests.support import QUIET, background, command, free_port, glassgap, until


def test_a_cluster_gives_the_same_results_although_a_worker_is_killed(job):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(background(["dask", "scheduler", "--port", str(port), *local], **QUIET))
        worker = ["dask", "worker", address, "--nthreads", "1", "--no-nanny", *local]
        workers = [stack.enter_context(background(worker, **QUIET)) for _ in range(2)]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        study = stack.enter_context(background(command(*job.arguments, "--scheduler", address)))
        until(lambda: len(set(job.fits())) >= 2)
        workers[0].kill()
        assert study.wait(180) == 0
    job.assert_whole()


def test_a_scheduler_that_is_not_there_is_named(job):
    done = glassgap(*job.arguments, "--scheduler", f"tcp://127.0.0.1:{free_port()}", status=2)
    assert "Cannot reach the Dask scheduler" in done.stderr

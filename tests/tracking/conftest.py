import pytest

from tests.tracking.studies import OneThread


@pytest.fixture(autouse=True)
def tasks_in_this_process(monkeypatch):
    monkeypatch.setattr("glassgap.api.start_workers", OneThread)

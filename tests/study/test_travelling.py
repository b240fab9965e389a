"""Tasks are pickled by a background thread, while the driver goes on using the same objects."""

import io
import pickle
from concurrent.futures import Future
from functools import cached_property

from glassgap.run import offline
from glassgap.run.workers import Inline
from tests.made_up import loans
from tests.support import TINY, write_recipe


class Interrupted(pickle.Pickler):
    """Between any two objects, does what another thread may do: it fills or empties a cache."""

    def __init__(self):
        super().__init__(io.BytesIO())
        self.caches = []

    def reducer_override(self, value):
        for owner, name in self.caches:
            if name in vars(owner):
                del vars(owner)[name]
            else:
                getattr(owner, name)
        self.caches += [
            (value, name)
            for kind in type(value).__mro__
            for name, member in vars(kind).items()
            if isinstance(member, cached_property) and kind.__module__.startswith("glassgap")
        ]
        return NotImplemented


def test_a_task_can_be_pickled_while_the_driver_fills_its_caches(tmp_path, monkeypatch):
    sent = []

    def submit(self, fn, /, *args):
        sent.append(args)
        done = Future()
        done.set_result(fn(*args))
        return done

    monkeypatch.setattr(Inline, "submit", submit)
    offline.contest(loans(), target="default", recipe=write_recipe(tmp_path)).findings()
    assert len(sent) >= len(TINY)
    for arguments in sent:
        pickler = Interrupted()
        pickler.dump(arguments)
        assert pickler.caches

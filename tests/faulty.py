"""Classifiers that misbehave, or that leave a trace, for recipes in tests."""

import os
import signal
import time
from pathlib import Path

from sklearn.naive_bayes import GaussianNB


class Faulty(GaussianNB):
    """Naive Bayes, except for ``fault``. With ``once``, only while that file does not exist."""

    def __init__(self, fault=None, once=None, trace=None, pause=0.0, label=None):
        super().__init__()
        self.fault, self.once, self.trace, self.pause, self.label = fault, once, trace, pause, label

    def fit(self, X, y):
        if self.trace:
            with Path(self.trace).open("a") as file:
                file.write(f"{self.label}\n")
        time.sleep(self.pause)
        if self.fault and not (self.once and Path(self.once).exists()):
            if self.once:
                Path(self.once).touch()
            if self.fault == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            if self.fault == "hang":
                time.sleep(600)
            raise RuntimeError("this model is broken")
        return super().fit(X, y)


SPACES = {"faulty": {"estimator": "tests.faulty.Faulty"}}


def entry(name, role="black_box", **fixed):
    return {"name": name, "model": "faulty", "role": role, "fixed": fixed}

import itertools
import random

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from glassgap.study.properties import dataset_properties

PAPER = {"f1v", "l1", "l2", "l3", "n3", "n4", "f3", "joint_ent", "can_cor"}
RATIOS = {"eq_num_attr", "ns_ratio"}


def shifted(rows, columns, classes=2):
    labels = np.arange(rows) % classes
    matrix = np.random.default_rng(0).normal(size=(rows, columns))
    matrix[:, -1] += 2 * labels
    return matrix, labels


@pytest.mark.parametrize("shape", [(40, 1, 2), (120, 3, 4), (3000, 130, 2)])
def test_the_papers_measures_are_there_and_sizes_describe_the_whole(shape):
    found = dataset_properties(*shifted(*shape), seed=0)
    assert found.keys() >= PAPER | RATIOS
    assert np.isfinite(list(found.values())).all()
    assert (found["nr_inst"], found["nr_attr"], found["nr_class"]) == shape
    assert found["l2"] < 0.25


def test_measures_agree_with_their_definitions():
    matrix, labels = shifted(400, 3)
    found = dataset_properties(matrix, labels, seed=0)
    direction = np.linalg.lstsq(matrix - matrix.mean(axis=0), labels)[0]
    a, b = (matrix[labels == k] @ direction for k in (0, 1))
    fisher = (a.mean() - b.mean()) ** 2 / ((a.var(ddof=1) + b.var(ddof=1)) / 2)
    assert found["f1v"] == pytest.approx(1 / (1 + fisher))
    scaled = matrix / np.ptp(matrix, axis=0)
    nearest = cdist(scaled, scaled, "cityblock").argsort(axis=1)[:, 1]
    assert found["n3"] == pytest.approx(np.mean(labels[nearest] != labels))


def test_ratios_are_left_out_without_information():
    matrix = np.array(list(itertools.product([0.0, 1.0], repeat=5)))
    found = dataset_properties(matrix, matrix.sum(axis=1).astype(int) % 2, seed=0)
    assert found.keys() & (PAPER | RATIOS) == PAPER


def test_constant_columns_leave_only_the_sizes():
    found = dataset_properties(np.ones((20, 2)), np.arange(20) % 2, seed=0)
    assert found["nr_attr"] == 2
    assert not found.keys() & PAPER


def test_results_repeat_and_global_generators_are_untouched():
    def states():
        return random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002

    before = states()
    first, second = (dataset_properties(*shifted(80, 3), seed=np.int64(3)) for _ in range(2))
    assert first == second
    assert states() == before

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from glassgap.encoding.scaling import INPUTS, Scaler
from glassgap.encoding.training_set import TrainingSet
from glassgap.learners.forest import ForestClassifier
from glassgap.learners.svm import KernelSVC
from glassgap.learners.trepan import TrepanClassifier
from glassgap.readable import Cells


def data(classes=2, noise=0.1):
    X, y = make_classification(
        900, 8, n_informative=5, n_classes=classes, flip_y=noise, random_state=0
    )
    return X[:400], y[:400], X[400:]


@pytest.mark.parametrize("classes", [2, 3])
def test_the_svm_agrees_with_libsvms_own_kernel(classes):
    X, y, fresh = data(classes)
    ours = KernelSVC(C=3, gamma=0.1, relative=False).fit(X, y)
    stock = SVC(C=3, gamma=0.1, break_ties=True).fit(X, y)
    assert (ours.predict(fresh) == stock.predict(fresh)).mean() > 0.995


def test_the_forest_stops_within_its_tolerance_of_a_large_one():
    X, y, fresh = data()
    ours = ForestClassifier(tolerance=0.002).fit(X, y)
    large = RandomForestClassifier(500, random_state=1).fit(X, y)
    assert ((ours.predict_proba(fresh) - large.predict_proba(fresh))[:, 1] ** 2).mean() < 0.003
    easy = ForestClassifier(tolerance=0.002).fit(X[:, :1], X[:, 0] > 0)
    assert len(easy.trees_) < len(ours.trees_) < 200


@pytest.mark.parametrize("inputs", INPUTS)
def test_every_scaling_is_finite_with_constant_columns_and_far_out_rows(inputs):
    random = np.random.default_rng(0)
    matrix = np.c_[random.random(50), np.ones(50), random.integers(3, size=50)]
    scaled = Scaler.fit(inputs, matrix).transform(np.vstack([matrix, [1e200, -5, 7]]))
    assert np.isfinite(scaled.astype(np.float32)).all()
    assert len(np.unique(scaled[:50].round(9), axis=0)) == 50


def test_trepan_asks_its_teacher_about_fresh_rows_inside_each_node():
    random = np.random.default_rng(0)
    cells = Cells.from_frame(pd.DataFrame(random.random((60, 2)), columns=["a", "b"]))
    asked = []

    def teacher(rows):
        asked.append(rows.values)
        return ((rows["a"] > 0.6) & (rows["b"] > 0.4)).astype(int)

    plain = TrainingSet.of(cells, teacher(cells), (0, 1))
    asked.clear()
    train = TrainingSet(cells, plain.labels, plain.weights, (0, 1), plain.encoder, teacher)
    tree = TrepanClassifier(n_queries=200).learn(train)
    assert tree.size == 3
    assert [len(rows) for rows in asked] == [200, 200]
    assert asked[0][:, 0].min() < 0.6 < asked[1][:, 0].min()

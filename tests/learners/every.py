"""The learners that the contract tests run over."""

import pytest

from glassgap import LookaheadTreeClassifier, PointsTableClassifier, ScorecardClassifier
from glassgap.learners.additive.logistic import LogisticClassifier
from glassgap.learners.additive.rulefit import RuleFitClassifier
from glassgap.learners.cart import CartClassifier
from glassgap.learners.forest import ForestClassifier
from glassgap.learners.ripper import RipperClassifier
from glassgap.learners.trepan import TrepanClassifier

READABLE = [
    PointsTableClassifier(),
    CartClassifier(),
    LookaheadTreeClassifier(),
    ScorecardClassifier(),
    LogisticClassifier(),
    RuleFitClassifier(n_trees=8),
    RipperClassifier(n_thresholds=8),
    TrepanClassifier(teacher=ForestClassifier(max_trees=8), n_queries=100),
]


def each(learners):
    return pytest.mark.parametrize("learner", learners, ids=lambda learner: type(learner).__name__)

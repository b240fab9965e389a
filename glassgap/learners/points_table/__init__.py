"""The points table's learner: prebin, fit a smooth reference, select variables, then bin them."""

from glassgap.learners.points_table.classifier import PointsTableClassifier

__all__ = ["PointsTableClassifier"]

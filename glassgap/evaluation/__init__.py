"""Scores, intervals, diagnostics and drift of given predictors. Nothing here fits a model."""

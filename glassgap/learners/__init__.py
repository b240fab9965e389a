"""scikit-learn estimators, one algorithm a file."""

"""A model as Python, SQL or PMML. Serving needs none of this, so a logged model has no copy."""

"""Files, PMLB sets and DataFrames, read and guarded, to a table with its schema."""

"""Statistics across datasets. Gaps, intervals, rank tests and regression: tables in, tables out."""

"""Raw columns to matrices and bins, and tests on those back to conditions."""

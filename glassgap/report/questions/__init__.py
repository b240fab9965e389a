"""One module per question. Each turns a study's scores into a section of the report."""
